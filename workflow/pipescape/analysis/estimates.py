"""Values with 95% intervals. Correlated observations share a block; blocks are independent."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import betaincinv, ndtri, stdtrit

from pipescape.landscape.frames import table
from pipescape.landscape.metrics import SAME, Undefined

TAIL = 0.025
EXACT, SAMPLES, WALKS, OBSERVED = "exact", "samples", "walks", "observed"
"""The basis of a value. An observed one describes what was evaluated, and estimates nothing."""


class Estimate(NamedTuple):
    """`reason` says why the value or its interval is missing."""

    value: float
    low: float
    high: float
    basis: str
    reason: str | None = None


Results = dict[str, Estimate | pd.DataFrame]
"""What an analysis gives: metrics and tables, by name."""

Interval = Callable[[float, np.ndarray, float], tuple[float, float]]
"""From a value, its values with each block left out, and a cautious count of independent units."""


def exact(value: float) -> Estimate:
    return Estimate(float(value), float(value), float(value), EXACT)


def bare(value: float, basis: str, reason: str | Exception) -> Estimate:
    """A value, perhaps NaN, that has no interval."""
    return Estimate(float(value), np.nan, np.nan, basis, str(reason))


def estimates_table(rows: Iterable[tuple], **keys: Any) -> pd.DataFrame:
    """Each row holds its keys and then the fields of an estimate."""
    return table(rows, **keys, value=float, low=float, high=float, basis="str", reason="str")


def student(blocks: int) -> float:
    return float(stdtrit(blocks - 1, 1 - TAIL))


def fisher(correlations: ArrayLike, limit: float = 1 - SAME) -> np.ndarray:
    return np.arctanh(np.clip(correlations, -limit, limit))


def margin(left_out: np.ndarray) -> float:
    """The jackknife's standard error times Student's quantile."""
    return student(len(left_out)) * np.sqrt((len(left_out) - 1) * left_out.var())


def symmetric(value: float, left_out: np.ndarray, independent: float) -> tuple[float, float]:
    if (half := margin(left_out)) <= SAME:
        raise Undefined("the observations vary too little to give an interval")
    return value - half, value + half


def of_positive(value: float, left_out: np.ndarray, independent: float) -> tuple[float, float]:
    """Symmetric in the logarithm."""
    low, high = symmetric(np.log(max(value, SAME)), np.log(left_out.clip(SAME)), independent)
    return np.exp(low), np.exp(high)


def of_correlation(value: float, left_out: np.ndarray, independent: float) -> tuple[float, float]:
    """Symmetric in Fisher's z."""
    z = fisher([value, *left_out])
    low, high = symmetric(z[0], z[1:], independent)
    return np.tanh(low), np.tanh(high)


def of_share(value: float, left_out: np.ndarray, independent: float) -> tuple[float, float]:
    """A binomial interval, for as many independent trials as would be this precise."""
    if (half := margin(left_out)) > SAME:
        independent = value * (1 - value) * (ndtri(1 - TAIL) / half) ** 2
    return binomial(value * independent, independent)


def binomial(hits: float, trials: float) -> tuple[float, float]:
    """Clopper and Pearson's interval."""
    low = betaincinv(hits, trials - hits + 1, TAIL) if hits > 0 else 0.0
    return low, betaincinv(hits + 1, trials - hits, 1 - TAIL) if hits < trials else 1.0


class Observations(NamedTuple):
    """`blocks` has a number for each of the `units`, which may be a whole space."""

    units: Any
    blocks: np.ndarray
    basis: str
    independent: float = 0

    def where(self, chosen: np.ndarray) -> "Observations":
        share = chosen.sum() / max(len(chosen), 1)
        return Observations(
            self.units[chosen], self.blocks[chosen], self.basis, self.independent * share
        )

    def estimate(
        self, statistic: Callable[[Any], float], interval: Interval = symmetric
    ) -> Estimate:
        try:
            value = float(statistic(self.units))
        except Undefined as reason:
            return bare(np.nan, self.basis, reason)
        if self.basis == EXACT:
            return exact(value)
        too_few = bare(value, self.basis, f"the {self.basis} are too few or short for an interval")
        if len(blocks := np.unique(self.blocks)) < 2:
            return too_few
        try:
            left_out = np.array([statistic(self.units[self.blocks != each]) for each in blocks])
        except Undefined:
            return too_few
        try:
            return Estimate(value, *interval(value, left_out, self.independent), self.basis)
        except Undefined as reason:
            return bare(value, self.basis, reason)


def across_replicates(
    attempts: Sequence[Sequence] | np.ndarray, interval: Interval, basis: str = SAMPLES
) -> Estimate:
    """The mean over samples or walks. Each has a value, or NaN and the reason."""
    values = np.array([value for value, _ in attempts if not np.isnan(value)])
    if not len(values):
        return bare(np.nan, basis, attempts[0][1] if len(attempts) else f"there are no {basis}")
    return Observations(values, np.arange(len(values)), basis).estimate(np.mean, interval)
