"""The thesis' metrics, as formulas on arrays of fitness."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

SAME = 1e-12
"""Fitness values this close differ by rounding alone."""
FAIR_FDC_SAMPLE = 1000
"""FDC runs low in a smaller sample, where the best pipeline's own distance of 0 weighs much."""


class Undefined(ValueError):
    """A metric has no value here; the message says why."""


def attempt(metric: Callable[..., float], *arguments: Any) -> tuple[float, str | None]:
    """The value, or NaN and the reason that there is none."""
    try:
        return metric(*arguments), None
    except Undefined as reason:
        return np.nan, str(reason)


def tolerance(fitness: ArrayLike) -> float:
    """δ: the standard deviation of the fitness of the valid sampled pipelines."""
    fitness = np.asarray(fitness)
    if not len(fitness):
        raise Undefined("no valid pipeline was sampled, so δ is unknown")
    return float(fitness.std())


def is_neutral(difference: np.ndarray, delta: float) -> np.ndarray:
    return np.abs(difference) < max(delta, SAME)


def neutral_ratios(differences: np.ndarray, delta: float) -> np.ndarray:
    """Each step's share of neutral neighbours (Eq. 3.6), NaN if it has none.

    A row of `differences` holds a step's neighbours' fitness minus its own, filled up with NaN.
    """
    neighbours = (~np.isnan(differences)).sum(axis=1)
    neutral = is_neutral(differences, delta).sum(axis=1)
    return np.divide(neutral, neighbours, out=np.full(len(neutral), np.nan), where=neighbours > 0)


def neutrality(differences: np.ndarray, delta: float) -> float:
    """The mean neutral ratio over a walk's steps."""
    ratios = neutral_ratios(differences, delta)
    if np.isnan(ratios).all():
        raise Undefined("the walk has no step with a valid neighbour")
    return float(np.nanmean(ratios))


def autocorrelation(fitness: ArrayLike, lag: int = 1) -> float:
    """ρ(s) = Σ (fₜ − f̄)(fₜ₊ₛ − f̄) / Σ (fₜ − f̄)² along a walk (Eq. 2.5)."""
    deviation = _deviations(fitness, "fitness", least=lag + 2)
    return float(deviation[: len(deviation) - lag] @ deviation[lag:] / (deviation @ deviation))


def correlation_length(rho: float) -> float:
    """ℓ = −1 / ln |ρ(1)| (Eq. 2.6)."""
    if abs(rho) >= 1 - SAME:
        raise Undefined("successive steps are perfectly correlated")
    return float(-1 / np.log(abs(rho))) if rho else 0.0


def fdc(fitness: ArrayLike, distance: ArrayLike) -> float:
    """Pearson's correlation of fitness with the distance to the nearest best pipeline (Eq. 3.7)."""
    f, d = _deviations(fitness, "fitness", least=3), _deviations(distance, "distance", least=3)
    return float(f @ d / np.sqrt((f @ f) * (d @ d)))


def verdict(fdcs: ArrayLike) -> str | None:
    """Hard if the samples' interquartile range of FDC includes zero, else easy or misleading."""
    values = np.asarray(fdcs, float)
    if np.isnan(values).all():
        return None
    lower, upper = np.nanquantile(values, [0.25, 0.75])
    return "easy" if upper < 0 else "misleading" if lower > 0 else "hard"


def is_best(fitness: np.ndarray) -> np.ndarray:
    """NaN, the fitness of an invalid pipeline, is never best."""
    return fitness >= np.nanmax(fitness, initial=-np.inf) - SAME


def _deviations(values: ArrayLike, name: str, least: int) -> np.ndarray:
    values = np.asarray(values, float)
    if len(values) < least:
        raise Undefined(f"fewer than {least} valid pipelines")
    if np.ptp(values) <= SAME:
        raise Undefined(f"the {name} is constant")
    return values - values.mean()
