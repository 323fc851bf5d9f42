"""Read a landscape back from its folder of results."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from pipescape.errors import UserError
from pipescape.grammar.space import Space
from pipescape.landscape.landscape import Landscape, Sample, Walk
from pipescape.landscape.samples import draw_sample
from pipescape.study.spaces import read_space

SCALARS = ["id", "status", "error", "validation", "test", "cpu_seconds", "predictions"]


def read_evaluations(path: str | Path) -> pd.DataFrame:
    """All but the texts and the lists, which take most of the room."""
    file = pq.ParquetFile(path, read_dictionary=["status", "error"])
    return file.read(SCALARS, use_threads=False).to_pandas()


def read_texts(path: str | Path, rows: np.ndarray) -> list[str]:
    """The texts of some rows, given in ascending order."""
    texts: list[str] = []
    start = 0
    for batch in pq.ParquetFile(path).iter_batches(columns=["pipeline"], use_threads=False):
        if len(texts) == len(rows):
            break
        texts += batch[0].take(rows[(start <= rows) & (rows < start + len(batch))] - start).tolist()
        start += len(batch)
    return texts


def read_landscape(files: Any, samples: dict, walks: dict, measures: dict) -> Landscape:
    """`files` has the paths `space`, `evaluations`, `samples`, `walks`, `neighbours` and, if the
    space is enumerated, `ranks`. The dictionaries are the workflow's parameters of those names.
    """
    space = read_space(files.space, **measures["geometry"])
    evaluations = read_evaluations(files.evaluations)
    fitness = evaluations[fitness_column(evaluations, measures["fitness"])].to_numpy()
    rows_of = partial(_rows_of, pd.Index(evaluations.id))
    ranks = getattr(files, "ranks", None)
    sampled = rows_of(pq.read_table(files.samples, columns=["id"]))
    return Landscape(
        space,
        evaluations,
        fitness,
        [
            _sample(space, number, samples["seed"], fitness[rows])
            for number, rows in enumerate(sampled.reshape(samples["count"], samples["size"]))
        ],
        _walks(files, walks, rows_of, fitness),
        rows_by_rank(evaluations, ranks) if ranks else None,
        None if measures["tolerance"] == "sd" else measures["tolerance"],
    )


def fitness_column(rows: pd.DataFrame, wanted: str) -> str:
    """`wanted`, unless that is a test score which the task does not give."""
    return "validation" if rows[wanted][rows.validation.notna()].hasnans else wanted


def rows_by_rank(evaluations: pd.DataFrame, ranks: str | Path) -> np.ndarray:
    return _rows_of(pd.Index(evaluations.id), pq.read_table(ranks, columns=["id"]))


def _rows_of(ids: pd.Index, table: pa.Table) -> np.ndarray:
    rows = ids.get_indexer(table["id"].to_numpy()).astype(np.int32)
    if (rows < 0).any():
        raise UserError("The landscape's files disagree. Delete its folder and run again.")
    return rows


def _sample(space: Space, number: int, seed: int, fitness: np.ndarray) -> Sample:
    """Drawing the trees again is a hundred times faster than parsing their texts."""
    return Sample.of(space, draw_sample(space, number, len(fitness), seed), fitness)


def _walks(files: Any, settings: dict, rows_of: Any, fitness: np.ndarray) -> list[Walk]:
    walks = []
    for number in range(settings["count"]):
        own = [("walk", "=", number)]
        path = rows_of(pq.read_table(files.walks, columns=["id"], filters=own))
        around = pq.read_table(files.neighbours, columns=["step", "id"], filters=own)
        step = around["step"].to_numpy()
        neighbours = np.full((len(path), settings["neighbours"]), -1, np.int32)
        neighbours[step, np.arange(len(step)) - np.searchsorted(step, step)] = rows_of(around)
        walks.append(Walk(path, neighbours, fitness))
    return walks
