"""The tables measured on each landscape. To add one, list its function in `TABLES`."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from pipescape.landscape import metrics
from pipescape.landscape.frames import table
from pipescape.landscape.landscape import Landscape, Walk
from pipescape.landscape.metrics import attempt
from pipescape.landscape.replicates import correlation_length, metric_values

LENGTHS = 10
NEIGHBOURHOOD_SIZES = 5
LAGS = 30
TOLERANCES = [n / 1000 for n in (0, 1, 2, 5, *range(10, 100, 10), *range(100, 1001, 50))]


def neutrality_by_tolerance(landscape: Landscape) -> pd.DataFrame:
    rows = (
        (number, delta, attempt(metrics.neutrality, walk.differences, delta)[0])
        for number, walk in enumerate(landscape.walks)
        for delta in np.multiply(TOLERANCES, _unit(landscape.fitness))
    )
    return table(rows, walk=int, tolerance=float, neutrality=float)


def neutrality_by_size(landscape: Landscape) -> pd.DataFrame:
    """Neutrality as shorter walks and smaller neighbourhoods would have given it."""
    delta, reason = attempt(landscape.tolerance)
    rows = (
        (
            number,
            length,
            size,
            attempt(metrics.neutrality, walk.differences[:length, :size], delta)[0],
        )
        for number, walk, length in _beginnings(landscape)
        for size in _fractions(walk.neighbours.shape[1], NEIGHBOURHOOD_SIZES)
        if not reason
    )
    return table(rows, walk=int, length=int, neighbours=int, neutrality=float)


def autocorrelation(landscape: Landscape) -> pd.DataFrame:
    rows = (
        (number, lag, attempt(metrics.autocorrelation, walk.fitness, lag)[0])
        for number, walk in enumerate(landscape.walks)
        for lag in range(min(LAGS, len(walk.rows) // 2) + 1)
    )
    return table(rows, walk=int, lag=int, autocorrelation=float)


def correlation_by_length(landscape: Landscape) -> pd.DataFrame:
    rows = (
        (number, length, attempt(correlation_length, landscape, _first(walk, length))[0])
        for number, walk, length in _beginnings(landscape)
    )
    return table(rows, walk=int, length=int, correlation_length=float)


def fitness_quantiles(landscape: Landscape) -> pd.DataFrame:
    """The distribution of the valid sampled pipelines' fitness, in 1,001 quantiles."""
    shares = np.linspace(0, 1, 1001)
    fitness = landscape.sampled_fitness
    rows = zip(shares, np.quantile(fitness, shares), strict=True) if len(fitness) else ()
    return table(rows, quantile=float, fitness=float)


TABLES: dict[str, Callable[[Landscape], pd.DataFrame]] = {
    "metrics": metric_values,
    "neutrality_by_tolerance": neutrality_by_tolerance,
    "neutrality_by_size": neutrality_by_size,
    "autocorrelation": autocorrelation,
    "correlation_by_length": correlation_by_length,
    "fitness_quantiles": fitness_quantiles,
}


def _unit(fitness: np.ndarray) -> float:
    """1 for scores from 0 to 1; else the power of ten above a typical score's size."""
    scores = fitness[np.abs(fitness) > 0]
    if ((scores > 0) & (scores <= 1)).all():
        return 1.0
    return 10 ** np.ceil(np.log10(np.median(np.abs(scores))))


def _first(walk: Walk, length: int) -> Walk:
    return Walk(walk.rows[:length], walk.neighbours[:length], walk.landscape_fitness)


def _beginnings(landscape: Landscape) -> Iterator[tuple[int, Walk, int]]:
    longest = max((len(walk.rows) for walk in landscape.walks), default=0)
    for number, walk in enumerate(landscape.walks):
        for length in _fractions(longest, LENGTHS):
            if length <= len(walk.rows):
                yield number, walk, length


def _fractions(whole: int, parts: int) -> list[int]:
    return sorted({-(-whole * part // parts) for part in range(1, parts + 1)} - {0})
