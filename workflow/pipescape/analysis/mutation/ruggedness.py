"""Autocorrelation, correlation length and information content."""

import numpy as np
from scipy.special import entr

from pipescape.analysis import weighted
from pipescape.analysis.estimates import Estimate, Results, bare, fisher, margin, of_share, student
from pipescape.analysis.evidence import Evidence
from pipescape.analysis.mutation.moves import average
from pipescape.analysis.mutation.walked import SHORTEST_BLOCK
from pipescape.landscape import metrics
from pipescape.landscape.metrics import attempt


def analyse(evidence: Evidence) -> Results:
    results: Results = {}
    sources = {"": evidence.walked} | ({"_exact": evidence.moves} if evidence.enumerated else {})
    for suffix, moves in sources.items():
        rho = moves.estimate(autocorrelation, of_autocorrelation)
        results[f"autocorrelation{suffix}"] = rho
        results[f"correlation_length{suffix}"] = as_length(rho)
    results["information_content"] = evidence.moves.estimate(information_content, of_share)
    return results


def autocorrelation(moves: np.recarray) -> float:
    jump = average(moves, "jump")
    squares = weighted.deviations(moves.fitness, moves.weight) ** 2
    return lag_one(jump, weighted.mean(squares, moves.weight))


def lag_one(jump: float, variance: float) -> float:
    """ρ(1) = 1 − E (fₜ₊₁ − fₜ)² / 2σ²."""
    return max(1 - jump / (2 * variance), -1)


def of_autocorrelation(rho: float, left_out: np.ndarray, independent: float) -> tuple[float, float]:
    """In Fisher's z. A few blocks can agree by luck, so the error is at least that of a normal
    first-order autoregression, in which ρ has the variance (1 − ρ²) / steps.
    """
    z, steps = fisher([rho, *left_out]), independent * SHORTEST_BLOCK
    half = max(margin(z[1:]), student(len(left_out)) * np.cosh(z[0]) / np.sqrt(steps))
    return np.tanh(z[0] - half), np.tanh(z[0] + half)


def as_length(rho: Estimate) -> Estimate:
    """The correlation lengths of all the autocorrelations in an interval."""
    if np.isnan(rho.value):
        return rho
    value, reason = attempt(metrics.correlation_length, rho.value)
    if reason or rho.reason:
        return bare(value, rho.basis, reason or str(rho.reason))
    sizes = max(rho.low, -rho.high, 0), max(-rho.low, rho.high)
    low, high = (attempt(metrics.correlation_length, size)[0] for size in sizes)
    return Estimate(value, low, np.inf if np.isnan(high) else high, rho.basis)


def information_content(moves: np.recarray) -> float:
    """H = −Σ P(pq) log₆ P(pq), over successive steps p ≠ q among up, level and down."""
    inner = ~np.isnan(moves.rose + moves.rises)
    if not inner.any():
        raise metrics.Undefined("no walk has three valid pipelines")
    before, after = (
        np.array([up, (1 - up - down).clip(0), down])[:, inner]
        for up, down in ((moves.rose, moves.fell), (moves.rises, moves.falls))
    )
    pairs = (before * moves.weight[inner]) @ after.T / moves.weight[inner].sum()
    return entr(pairs[~np.eye(3, dtype=bool)]).sum() / np.log(6)
