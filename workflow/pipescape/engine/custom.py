"""The interface for problems that are not a table: Python code that scores a pipeline."""

import pickle
import time
import traceback
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import cloudpickle
import joblib

from pipescape.engine.fitting.seeding import seeded
from pipescape.engine.fitting.store import STORE
from pipescape.engine.versions import code_digest
from pipescape.errors import UserError
from pipescape.files import file_digest, files_at
from pipescape.steps.calls import Call

T = TypeVar("T")


class CustomTask:
    """Subclass it, and define `score`. It is pickled into workers: load data in `prepare`."""

    borrowed_seconds = 0.0
    """What the values that `shared` did not have to compute once cost."""

    def __init__(self, path: Path | None = None, seed: int = 0, **settings: Any) -> None:
        self.path = None if path is None else Path(path)
        self.seed = seed
        self.settings = settings

    def files(self) -> Iterable[Path]:
        """The files that scores depend on: by default `path`, or all that are under it."""
        return [] if self.path is None else files_at(self.path)

    def check(self, names: set[str]) -> None:
        """Raise UserError if the data, or a library that the named calls need, is missing."""

    def prepare(self) -> None:
        """Load what all pipelines need. Runs once in a process, outside the time limit."""

    def score(self, steps: Sequence[Call]) -> float | tuple[float, float]:
        """The validation score, higher being better, or that and a test score.

        An exception makes the pipeline invalid, and a UserError stops the study.
        """
        raise UserError(f"{type(self).__name__} must define score(self, steps).")

    def export(self, steps: Sequence[Call], folder: Path) -> None:
        """Write whatever is worth keeping of the study's best pipeline into `folder`."""

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        """A copy of what `compute` returns, kept for later pipelines while memory allows."""
        if known := STORE.get((self, key)):
            self.borrowed_seconds += known[1]
            return pickle.loads(known[0])
        started = time.thread_time() + self.borrowed_seconds
        with seeded(self.seed):
            value = compute()
        seconds = time.thread_time() + self.borrowed_seconds - started
        STORE.put((self, key), (memoryview(pickle.dumps(value, protocol=5)), seconds))
        return value

    @property
    def fingerprint(self) -> str:
        """A digest of the code, the attributes and the files' content, wherever the files lie."""
        code = [code_digest(parent.__module__) for parent in type(self).__mro__]
        attributes = {name: value for name, value in vars(self).items() if name != "path"}
        with answering_for(type(self), "files"):
            files = [(self._place_of(Path(file)), file_digest(file)) for file in self.files()]
        return joblib.hash((cloudpickle.dumps(type(self)), code, attributes, sorted(files)))

    def _place_of(self, file: Path) -> str:
        inside = self.path and file.is_relative_to(self.path)
        return str(file.relative_to(self.path)) if self.path and inside else file.name

    def __reduce__(self) -> tuple:
        """A class from a script or a notebook travels whole, since workers cannot import it."""
        return _blank, (cloudpickle.dumps(type(self)),), self.__getstate__()


def _blank(cls: bytes) -> CustomTask:
    return object.__new__(pickle.loads(cls))


@contextmanager
def answering_for(task: type, method: str) -> Iterator[None]:
    """Turn an exception in a task's own code into a message that says where it arose."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        frames = [at for at in traceback.extract_tb(error.__traceback__) if at.filename != __file__]
        lines = [*traceback.format_list(frames), *traceback.format_exception_only(error)]
        raise UserError(f"{task.__name__}.{method} failed.\n{''.join(lines).rstrip()}") from error


def check_task(task: CustomTask, names: set[str]) -> None:
    with answering_for(type(task), "check"):
        task.check(names)


def prepare_task(task: CustomTask) -> None:
    with answering_for(type(task), "prepare"), seeded(task.seed):
        task.prepare()
