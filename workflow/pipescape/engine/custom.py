"""The interface for problems that are not a table: Python code that scores a pipeline."""

import pickle
import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import xxhash

from pipescape.engine.fitting.store import STORE
from pipescape.engine.versions import foreign_code
from pipescape.steps.calls import Call

T = TypeVar("T")


class CustomTask:
    """Subclass it, and define `score`. It is pickled into workers: load data in `prepare`."""

    borrowed_seconds = 0.0
    """What the values that `shared` did not have to compute once cost."""

    def __init__(self, path: Path | None = None, seed: int = 0, **settings: Any) -> None:
        self.path = path
        self.seed = seed
        self.settings = settings

    def files(self) -> Iterable[Path]:
        """The files that scores depend on: by default `path`, or all that are under it."""
        if self.path is None:
            return []
        return sorted(file for file in (self.path, *self.path.rglob("*")) if file.is_file())

    def check(self, names: set[str]) -> None:
        """Raise UserError if the data, or a library that the named calls need, is missing."""

    def prepare(self) -> None:
        """Load what all pipelines need. Runs once in a process, outside the time limit."""

    def score(self, steps: Sequence[Call]) -> float | tuple[float, float]:
        """The validation score, higher being better, or that and a test score.

        An exception makes the pipeline invalid, and a UserError stops the study.
        """
        raise NotImplementedError(f"{type(self).__name__} must define score(self, steps).")

    def export(self, steps: Sequence[Call], folder: Path) -> None:
        """Write whatever is worth keeping of the study's best pipeline into `folder`."""

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        """A copy of what `compute` returns, kept for later pipelines while memory allows."""
        if known := STORE.get((self, key)):
            self.borrowed_seconds += known[1]
            return pickle.loads(known[0])
        started = time.thread_time() + self.borrowed_seconds
        value = compute()
        seconds = time.thread_time() + self.borrowed_seconds - started
        STORE.put((self, key), (memoryview(pickle.dumps(value, protocol=5)), seconds))
        return value

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the class' code, the seed, the settings and the files' content."""
        name = f"{type(self).__module__}.{type(self).__qualname__}"
        facts = name, foreign_code(f"{name}()"), self.seed, sorted(self.settings.items())
        digest = xxhash.xxh3_128(repr(facts).encode())
        for file in self.files():
            inside = self.path and file.is_relative_to(self.path)
            place = file.relative_to(self.path) if self.path and inside else file.name
            digest.update(str(place).encode() + xxhash.xxh3_128_digest(file.read_bytes()))
        return digest.hexdigest()
