"""A landscape in one row, and its best pipelines."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from pipescape.grammar.space import format_size
from pipescape.landscape import metrics
from pipescape.landscape.frames import table
from pipescape.landscape.landscape import Landscape

TextsOf = Callable[[np.ndarray], list[str]]
"""Gives the texts of rows of the evaluations, which are too many to keep in memory."""


def overview(landscape: Landscape, values: pd.DataFrame, texts_of: TextsOf) -> pd.DataFrame:
    """`values` is the landscape's table of metrics."""
    evaluations, fitness = landscape.evaluations, landscape.fitness
    best_rows = np.flatnonzero(metrics.is_best(fitness))
    best = fitness[best_rows].max() if len(best_rows) else np.nan
    sampled = landscape.sampled_fitness
    errors = evaluations.error.value_counts().loc[lambda counts: counts > 0]
    preprocessors, classifiers = landscape.space.algorithms()
    cells = {
        "size": ("str", format_size(landscape.space.size)),
        "preprocessors": (int, preprocessors),
        "classifiers": (int, classifiers),
        "enumerated": (bool, landscape.row_of_rank is not None),
        "evaluated": (int, len(evaluations)),
        "invalid_share": (float, (evaluations.status != "ok").mean()),
        "limit_share": (float, evaluations.status.isin(["timeout", "memory"]).mean()),
        "commonest_error": ("str", min(errors.index[errors == errors.max()], default=None)),
        "best_fitness": (float, best),
        "best_pipeline": ("str", min(texts_of(best_rows), key=len, default=None)),
        "best_count": (int, len(best_rows)),
        "best_count_rounded": (int, (fitness.round(3) == np.round(best, 3)).sum()),
        "sample_best": (float, sampled.max() if len(sampled) else np.nan),
        "verdict": ("str", metrics.verdict(values.value[values.metric == "fdc"])),
        "verdict_global": ("str", metrics.verdict(values.value[values.metric == "fdc_global"])),
    }
    types, row = zip(*cells.values(), strict=True)
    return table([row], **dict(zip(cells, types, strict=True)))


def optima(landscape: Landscape, texts_of: TextsOf) -> pd.DataFrame:
    """The global optima of an enumerated space."""
    enumerated = landscape.row_of_rank is not None
    rows = np.flatnonzero(metrics.is_best(landscape.fitness) & enumerated)
    columns = landscape.evaluations.id.to_numpy()[rows], texts_of(rows), landscape.fitness[rows]
    return table(zip(*columns, strict=True), id="int64", pipeline="str", fitness=float)
