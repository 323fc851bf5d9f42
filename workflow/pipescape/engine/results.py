"""What evaluating a pipeline gives, as a record and as a table."""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import xxhash

from pipescape.errors import UserError

if TYPE_CHECKING:
    import pyarrow as pa

REFUSED = "refused"
"""The status by which a worker passes on a custom task's UserError. It is never stored."""


class Fit(NamedTuple):
    """One classifier on one fold."""

    validation: float
    test: float
    predictions: int
    seconds: float


class Result(NamedTuple):
    """One pipeline on all folds. `status` is ok, error, timeout or memory."""

    status: str
    error: str | None
    validation: float = math.nan
    test: float = math.nan
    cpu_seconds: float = 0.0
    fold_validation: Sequence[float] = ()
    fold_test: Sequence[float] = ()
    step_seconds: Sequence[float] = ()
    predictions: int = 0

    @property
    def ok(self) -> bool:
        return self.status == "ok"


def timed_out(limit: float) -> Result:
    return Result("timeout", "passed the time limit", cpu_seconds=limit)


def refuse_unbuildable(results: Iterable[Result]) -> None:
    """A fault of the grammar or the environment must not pass for an invalid pipeline."""
    for error in {result.error or "" for result in results}:
        kind, _, message = error.partition(": ")
        if kind == UserError.__name__:
            raise UserError(f"A step cannot be built: {message}")


def pipeline_id(text: str) -> int:
    """A signed 64-bit hash, which every table tool can hold and join on."""
    return int.from_bytes(xxhash.xxh3_64_digest(text.encode()), signed=True)


def results_table(texts: Sequence[str], results: Sequence[Result]) -> "pa.Table":
    """Rows as in evaluations.parquet."""
    import pyarrow as pa  # Workers have no use for it, and it would count against their memory.

    number, numbers = pa.float64(), pa.list_(pa.float64())
    types = [pa.string()] * 2 + [number] * 3 + [numbers] * 3 + [pa.int64()]
    columns = list(zip(*results, strict=True)) or [()] * len(types)
    arrays = [
        pa.array(list(map(pipeline_id, texts)), pa.int64()),
        pa.array(texts, pa.string()),
        *(pa.array(c, kind, from_pandas=True) for c, kind in zip(columns, types, strict=True)),
    ]
    return pa.table(arrays, names=["id", "pipeline", *Result._fields])


def table_results(table: "pa.Table") -> list[Result]:
    scores = {"validation", "test"}
    columns = (
        (table[name].fill_null(math.nan) if name in scores else table[name]).to_pylist()
        for name in Result._fields
    )
    return list(map(Result, *columns))
