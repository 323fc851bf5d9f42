"""The cached results of whole pipelines."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import pyarrow as pa

from pipescape.engine.cache.parts import Parts, read_part
from pipescape.engine.results import Result, results_table, table_results
from pipescape.engine.settings import Limits

PARTS_IN_MEMORY = 100
LIMIT_COLUMNS = ["timeout_seconds", "memory_mb"]


class Rows:
    """Only the keys of each part stay in memory; the rest is read when one of them is asked for."""

    def __init__(self, folder: Path, limits: Limits) -> None:
        self._parts = Parts(folder)
        self._limits = limits
        self._index: dict[Path, tuple[np.ndarray, np.ndarray]] = {}
        self._read = lru_cache(PARTS_IN_MEMORY)(
            lambda part: read_part(part, [*Result._fields, *LIMIT_COLUMNS])
        )

    def refresh(self) -> None:
        known, self._index = self._index, {}
        for part in self._parts.paths():
            if part in known:
                self._index[part] = known[part]
                continue
            table = read_part(part, ["key"])
            keys = np.empty(0, np.int64) if table is None else table["key"].to_numpy()
            order = np.argsort(keys).astype(np.int32)
            self._index[part] = keys[order], order

    def find(self, keys: Sequence[int]) -> dict[int, Result]:
        wanted = np.sort(np.array(keys, np.int64))
        found: dict[int, Result] = {}
        for part, (present, order) in self._index.items():
            places = np.searchsorted(present, wanted)
            hit = present.take(places, mode="clip") == wanted if len(present) else False
            if not np.any(hit):
                continue
            if (table := self._read(part)) is None:
                if part.exists():
                    continue
                self.refresh()
                return self.find(keys)
            rows = table.take(order[places[hit]])
            limits = (rows[name].to_pylist() for name in LIMIT_COLUMNS)
            for key, result, *then in zip(
                wanted[hit].tolist(), table_results(rows), *limits, strict=True
            ):
                # Of two answers, one that hit a limit wins: it is final until the limit rises.
                if self._holds(result, *then) and (key not in found or not result.ok):
                    found[key] = result
        return found

    def save(self, keys: Sequence[int], texts: Sequence[str], results: Sequence[Result]) -> None:
        table = results_table(texts, results).append_column("key", pa.array(keys, pa.int64()))
        for name in LIMIT_COLUMNS:
            limit = np.full(len(table), getattr(self._limits, name), np.float64)
            table = table.append_column(name, pa.array(limit))
        self._parts.append(table)

    def _holds(self, result: Result, timeout: float, memory_mb: float) -> bool:
        """Whether a result that was reached under other limits is also the result under ours."""
        now = self._limits
        if result.status == "timeout":
            return now.timeout_seconds <= timeout
        if result.status == "memory":
            return now.memory_mb <= memory_mb
        return result.cpu_seconds <= now.timeout_seconds and memory_mb <= now.memory_mb
