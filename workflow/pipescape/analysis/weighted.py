"""Statistics of weighted values, so that one formula serves a sample and a whole space."""

import numpy as np

from pipescape.landscape.metrics import SAME, Undefined

ELITE = 0.1
"""The share of a space that counts as its best."""


def mean(values: np.ndarray, weights: np.ndarray, lack: str = "no pipeline is valid") -> float:
    """NaN values are left out; `lack` is the reason to give if no other remains."""
    known = ~np.isnan(values)
    if not known.any():
        raise Undefined(lack)
    return float(np.average(values[known], weights=weights[known]))


def deviations(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    centre = mean(values, weights)
    if np.ptp(values) <= SAME:
        raise Undefined("the fitness is constant")
    return values - centre


def levels(values: np.ndarray) -> np.ndarray:
    """Whole numbers in the values' order, equal if they differ by rounding alone; -1 for NaN."""
    distinct, position = np.unique(values, return_inverse=True)
    level = np.cumsum(np.diff(distinct, prepend=distinct[:1]) > SAME)
    return np.where(np.isnan(values), -1, level[position])


def quantile(values: np.ndarray, weights: np.ndarray, share: float) -> float:
    order = np.argsort(values)
    reached = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(reached, share * reached[-1] * (1 - SAME))]])


def is_elite(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The best tenth by weight, with all that ties with it. NaN is never among them."""
    known = ~np.isnan(values)
    if not known.any():
        return known
    return values >= -quantile(-values[known], weights[known], ELITE) - SAME


def spearman(a: np.ndarray, b: np.ndarray, weights: np.ndarray) -> float:
    """The correlation of mid-ranks, each value counting as often as its weight says."""
    if len(a) < 3:
        raise Undefined("fewer than 3 values can be compared")
    x, y = _centred_ranks(a, weights), _centred_ranks(b, weights)
    rho = weights @ (x * y) / np.sqrt((weights @ x**2) * (weights @ y**2))
    return float(np.clip(rho, -1, 1))


def _centred_ranks(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    level = levels(values)
    if not level.any():
        raise Undefined("one of the two rankings is a single tie")
    mass = np.bincount(level, weights)
    return (np.cumsum(mass) - mass / 2 - mass.sum() / 2)[level]
