"""The parameters of rules: all that a step depends on, and nothing else.

Snakemake reruns a job when its parameters change. Files and imported code enter as digests of their
content, so an edit reruns what uses it, and a touched file or a comment in a grammar does not.
"""

import hashlib
import json
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import xxhash

from pipescape.config import Study
from pipescape.engine.versions import fitness_versions, foreign_code
from pipescape.errors import UserError, suggestion
from pipescape.grammar.load import grammar_path, read_grammar
from pipescape.grammar.spelling import is_dotted
from pipescape.grammar.syntax import Call, Word

Values = dict[str, Any]


class Parameters:
    """Each public method takes a job's wildcards."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self._grammars = {
            entry.name: read_grammar(grammar_path(entry.grammar)) for entry in study.spaces
        }
        self._file_digest = cache(_file_digest)
        self._grammar_digest = cache(lambda name: _digest(repr(self._grammars[name])))
        self._foreign_code = cache(self._find_foreign_code)
        for entry in study.datasets:
            if entry.path is not None and not Path(entry.path).is_file():
                nearby = map(str, Path(entry.path).parent.glob("*"))
                raise UserError(
                    f"Dataset {entry.name}: there is no file {entry.path}."
                    + suggestion(entry.path, nearby)
                )

    def dataset(self, wildcards: Any) -> Values:
        entry = self.study.dataset(wildcards.dataset)
        return {
            "spec": entry.model_dump(mode="json", exclude_defaults=True, exclude={"split_seed"}),
            "content": entry.path and self._file_digest(entry.path),
            "server": self.study.openml_server if entry.openml else "",
        }

    def split(self, wildcards: Any) -> Values:
        return self.study.split(wildcards.dataset)

    def space(self, wildcards: Any) -> Values:
        entry = self.study.space(wildcards.space)
        return {
            "grammar": entry.grammar,
            "content": self._grammar_digest(entry.name),
            "enumerate": entry.enumerate,
            "depth": self.study.geometry.depth,
        }

    def engine(self, wildcards: Any) -> Values:
        return {
            **self.study.evaluation.model_dump(include={"metric", "timeout_seconds", "memory_mb"}),
            "seed": self.study.seed,
            "versions": fitness_versions(),
            "foreign_code": self._foreign_code(wildcards.space),
        }

    def samples(self, wildcards: Any) -> Values:
        return self.study.samples.model_dump() | {"seed": self.study.seed}

    def paths(self, wildcards: Any) -> Values:
        weights = self.study.geometry.weights.model_dump()
        walks = self.study.walks.model_dump(exclude={"neighbours"})
        return walks | {"seed": self.study.seed, "weights": weights}

    def walks(self, wildcards: Any) -> Values:
        return self.paths(wildcards) | {"neighbours": self.study.walks.neighbours}

    def measures(self, wildcards: Any) -> Values:
        return self.study.landscape.model_dump() | {"geometry": self.study.geometry.model_dump()}

    def sharded_work(self, wildcards: Any) -> str:
        """A digest of everything that a landscape's shards depend on, but for their number."""
        stages = [self.dataset, self.split, self.space, self.engine]
        if not self.study.space(wildcards.space).enumerate:
            stages += [self.samples, self.walks]
        return _digest(repr([stage(wildcards) for stage in stages]))

    def shards(self, wildcards: Any, record: Path) -> int:
        """The shard count. Work that is finished keeps the count that it was done with."""
        with suppress(OSError, ValueError, KeyError):
            return json.loads(record.read_text())[self.sharded_work(wildcards)]
        return self.study.evaluation.shards

    def _find_foreign_code(self, space: str) -> list[int]:
        names = {
            item.name if isinstance(item, Call) else item.text
            for rule in self._grammars[space].rules.values()
            for item in rule.items()
            if isinstance(item, Call) or (isinstance(item, Word) and not item.quoted)
        }
        return sorted({foreign_code(f"{name}()") for name in filter(is_dotted, names)} - {0})


def _digest(text: str) -> str:
    return xxhash.xxh3_64_hexdigest(text.encode())


def _file_digest(path: str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()  # type: ignore[arg-type]
