"""Join shards' files into tables whose order does not depend on the sharding."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pyarrow.parquet as pq

from pipescape.engine.results import results_table
from pipescape.study.schemas import NEIGHBOURS, RANKS, WALKS

PLACES = {
    "ranks": ("rank", RANKS),
    "walks": ("walk, step", WALKS),
    "neighbours": ("walk, step", NEIGHBOURS),
}

# Of two verdicts on a pipeline near a limit the valid one wins, since a walk may stand on it.
DISTINCT_BY_ID = """
    WITH kept AS (
        SELECT min((status != 'ok', file_index, file_row_number)) AS first
        FROM read_parquet($files) GROUP BY id
    )
    SELECT shards.* FROM read_parquet($files) AS shards
    SEMI JOIN kept ON (file_index, file_row_number) = (first[2], first[3]) ORDER BY id
"""


def merge_evaluations(files: Sequence[str], output: str) -> None:
    """One row a distinct pipeline, in order of id."""
    if files:
        _write(DISTINCT_BY_ID, files, output)
    else:
        pq.write_table(results_table([], []), output)


def merge_sorted(files: Sequence[str], output: str, table: str) -> None:
    """All rows, by their place and then as each file has them."""
    order, schema = PLACES[table]
    if files:
        _write(f"FROM read_parquet($files) ORDER BY {order}, file_row_number", files, output)
    else:
        pq.write_table(schema.empty_table(), output)


def _write(query: str, files: Sequence[str], output: str) -> None:
    with TemporaryDirectory(dir=Path(output).parent, prefix=".merging") as spill:
        settings = {"threads": 1, "memory_limit": "1GB", "temp_directory": spill}
        with duckdb.connect(config=settings) as database:  # type: ignore[arg-type]
            database.execute("SET enable_progress_bar = false")
            database.execute(
                f"COPY ({query}) TO $output (FORMAT parquet, COMPRESSION zstd)",
                {"files": list(files), "output": output},
            )
