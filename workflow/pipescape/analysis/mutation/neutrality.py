"""Neutrality, and how much of it is artificial."""

from collections.abc import Callable

import numpy as np

from pipescape.analysis.estimates import Estimate, Observations, Results, of_share
from pipescape.analysis.evidence import Evidence
from pipescape.analysis.mutation.moves import average
from pipescape.landscape.metrics import Undefined


def analyse(evidence: Evidence) -> Results:
    """The three parts add up to the neutrality: the exact one if the space is enumerated."""

    def share(moves: Observations, part: Callable[[Evidence, np.recarray], float]) -> Estimate:
        return moves.estimate(lambda units: np.clip(part(evidence, units), 0, 1), of_share)

    results: Results = {"neutrality": share(evidence.walked, neutral)}
    if evidence.enumerated:
        results["neutrality_exact"] = share(evidence.moves, neutral)
    for part in (identical, noise, rest):
        results[f"neutrality_{part.__name__}"] = share(evidence.moves, part)
    return results


def neutral(evidence: Evidence, moves: np.recarray) -> float:
    evidence.tolerance()
    return average(moves, "neutral")


def identical(evidence: Evidence, moves: np.recarray) -> float:
    if "predictions" not in evidence.landscape.evaluations:
        raise Undefined("the table has no column `predictions`")
    return average(moves, "identical")


def noise(evidence: Evidence, moves: np.recarray) -> float:
    return _quiet(evidence, moves) - identical(evidence, moves)


def rest(evidence: Evidence, moves: np.recarray) -> float:
    return neutral(evidence, moves) - _quiet(evidence, moves)


def _quiet(evidence: Evidence, moves: np.recarray) -> float:
    evidence.tolerance()
    share = average(moves, "quiet")
    if np.isnan(evidence.noise).all():
        raise Undefined("the scores of the folds are unknown")
    return share
