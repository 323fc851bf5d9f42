"""Measure a landscape from a user's own table of pipelines and scores."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt

from pipescape.analysis.evidence import Evidence
from pipescape.analysis.reading import fold_noise
from pipescape.analysis.registry import analyse
from pipescape.engine.results import pipeline_id
from pipescape.errors import UserError, suggestion
from pipescape.grammar.space import Space
from pipescape.grammar.symbols import Interval, Pipeline, symbols_below
from pipescape.landscape.landscape import Landscape, Sample, Walk
from pipescape.landscape.samples import draw_sample
from pipescape.landscape.tables import TABLES
from pipescape.landscape.walks import ranked_walk
from pipescape.settings import Settings

MOST_DERIVATIONS = 50
"""A space with more derivations than this for each row of a table is taken to exceed the table."""


class Options(Settings):
    tolerance: NonNegativeFloat | Literal["sd"] = "sd"
    samples: NonNegativeInt = 5
    sample_size: PositiveInt = 200
    walks: NonNegativeInt = 10
    walk_length: PositiveInt = 200
    neighbours: NonNegativeInt = 10
    seed: NonNegativeInt = 0


def measure(
    table: pd.DataFrame, space: Space, fitness: str | None = None, **options: Any
) -> dict[str, pd.DataFrame]:
    """A study's tables for one landscape, by name; `estimates` has every metric with its interval.

    `table` has a column `pipeline` and the column named by `fitness` (default: `fitness`, else
    `test`, or `validation` if that is empty), which is maximized, and NaN for an invalid pipeline.
    If it covers the space, metrics are exact, and samples and walks are looked up in it. Otherwise
    it counts as one random sample, and metrics that need walks are null. Nothing is fitted or
    written. The other keywords are `tolerance`, `samples`, `sample_size`, `walks`, `walk_length`,
    `neighbours` and `seed`.

    >>> from pipescape import load_space
    >>> space = load_space("tiny", n_features=4)
    >>> table = pd.DataFrame({"pipeline": list(space), "fitness": [len(str(p)) for p in space]})
    >>> measure(table, space)["estimates"].set_index("metric").basis["local_optima"]
    'exact'
    """
    evidence = table_evidence(table, space, fitness, Options.checked(options))
    thesis = {name: make(evidence.landscape) for name, make in TABLES.items() if name != "metrics"}
    tables = thesis | analyse(evidence)
    tables["metrics"] = pd.concat([evidence.replicates, tables["metrics"]], ignore_index=True)
    return tables


def table_evidence(
    table: pd.DataFrame, space: Space, fitness: str | None, options: Options
) -> Evidence:
    column = fitness or ("fitness" if "fitness" in table or "test" not in table else "test")
    if not fitness and column == "test" and "validation" in table and table.test.isna().all():
        column = "validation"
    texts, row_texts = _texts(_checked(table, column), space)
    table = table.assign(pipeline=row_texts, id=list(map(pipeline_id, row_texts)))
    if (conflicts := table.groupby("pipeline")[column].nunique(dropna=False) > 1).any():
        raise UserError(f"{conflicts.idxmax()} has several scores. Average them, or keep one.")
    evaluations = table.drop_duplicates("id").sort_values("id", ignore_index=True)
    scores = evaluations[column].to_numpy(float, na_value=np.nan)
    tolerance = None if options.tolerance == "sd" else options.tolerance
    landscape = Landscape(space, evaluations, scores, [], [], None, tolerance)
    draws: list[Pipeline] = []
    if texts and (rows := pd.Index(evaluations.pipeline).get_indexer(texts)).min() >= 0:
        _check_gridded(space)
        landscape = looked_up(replace(landscape, row_of_rank=rows), options)
    else:
        shuffled = np.random.default_rng(options.seed).permutation(sorted(row_texts))
        draws = list(map(space.parse, shuffled.tolist()))
        landscape = replace(landscape, samples=[_sample(landscape, draws)])
    folds = evaluations.get(f"fold_{column}", [None] * len(scores))
    noise = fold_noise(pa.array(folds, pa.list_(pa.float64()), from_pandas=True))

    def texts_of(rows: np.ndarray) -> list[str]:
        return evaluations.pipeline.iloc[rows].tolist()

    return Evidence(landscape, TABLES["metrics"](landscape), noise, texts_of, draws, [])


def looked_up(landscape: Landscape, options: Options) -> Landscape:
    """An enumerated landscape, in order of id, with the samples and walks of a study."""
    size, seed = options.sample_size, options.seed
    drawn = (draw_sample(landscape.space, number, size, seed) for number in range(options.samples))
    return replace(
        landscape,
        samples=[_sample(landscape, pipelines) for pipelines in drawn],
        walks=[_walk(landscape, options, number) for number in range(options.walks)],
    )


def _checked(table: Any, column: str) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame) or not len(table):
        raise UserError("The table must be a pandas DataFrame with a row for each pipeline.")
    for name in ("pipeline", column):
        if name not in table:
            names = list(map(str, table.columns))
            hint = suggestion(name, names) or f" Its columns are {', '.join(names)}."
            raise UserError(f"The table has no column {name}.{hint}")
    for name in table.columns.intersection([column, "validation", "test", "cpu_seconds"]):
        values = table[name]
        if not pd.api.types.is_numeric_dtype(values) or np.isinf(values.astype(float)).any():
            raise UserError(f"The column {name} must hold finite numbers, and NaN where invalid.")
    return table


def _texts(table: pd.DataFrame, space: Space) -> tuple[list[str], list[str]]:
    """The space's texts, if the table may cover it; and the table's, as the space spells them."""
    texts = list(map(str, space)) if space.size <= MOST_DERIVATIONS * len(table) else []
    known = set(texts)
    return texts, [str(p if str(p) in known else space.parse(p)) for p in table.pipeline]


def _check_gridded(space: Space) -> None:
    for symbol in symbols_below(space.root):
        if (
            isinstance(symbol, Interval)
            and symbol.size > 1
            and not (symbol.integer or symbol.gridded)
        ):
            raise UserError(
                f"The table covers the grid of <{symbol.name}>, but the space draws values between "
                "its points. Load the space with gridded=True."
            )


def _sample(landscape: Landscape, pipelines: list[Pipeline]) -> Sample:
    ids = [pipeline_id(pipeline.text) for pipeline in pipelines]
    fitness = landscape.fitness[np.searchsorted(landscape.evaluations.id, ids)]
    return Sample.of(landscape.space, pipelines, fitness)


def _walk(landscape: Landscape, options: Options, number: int) -> Walk:
    space, rows, seed = landscape.space, landscape.row_of_rank, options.seed
    assert rows is not None
    ids, valid = landscape.evaluations.id.to_numpy()[rows], ~np.isnan(landscape.fitness)[rows]
    length, size = options.walk_length, options.neighbours
    _, path, around = ranked_walk(space, number, length, size, seed, ids, valid)
    return Walk(rows[path], np.where(around >= 0, rows[around], -1), landscape.fitness)
