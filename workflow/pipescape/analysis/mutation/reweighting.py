"""Neutrality and correlation length under other mutation weights, with no new walk.

The flow between two pipelines is linear in the weights (see `exact.py`), so sums kept apart by role
need only be scaled. A walk's step is shared among the roles that could have made it.
"""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from math import log, prod

import numpy as np

from pipescape.analysis.estimates import (
    EXACT,
    WALKS,
    Estimate,
    Observations,
    of_share,
)
from pipescape.analysis.evidence import Evidence
from pipescape.analysis.mutation.moves import MOMENTS, ROLES, centred
from pipescape.analysis.mutation.ruggedness import as_length, lag_one, of_autocorrelation
from pipescape.analysis.mutation.walked import SHORTEST_BLOCK, walk_blocks
from pipescape.grammar.symbols import Choice, Pipeline
from pipescape.landscape.metrics import SAME, Undefined, attempt, is_neutral

FACTOR = 4


def under_other_weights(evidence: Evidence) -> Iterator[tuple[str, str, Estimate]]:
    """The variant, the metric and its estimate. A weight of 0 stays 0."""
    if evidence.enumerated:
        sums = Observations(evidence.stationary.by_role[None], np.zeros(1), EXACT)
    else:
        sums = _walked_sums(evidence)
    own = np.array([getattr(evidence.landscape.space.geometry.weights, role) for role in ROLES])
    divisor = np.where(own > 0, own, np.inf)
    scales = {"study": np.ones(len(own)), "equal": 1 / divisor, "reversed": own[::-1] / divisor}
    for role, alone in zip(ROLES, np.eye(len(own)), strict=True):
        scales[f"{role} × {FACTOR}"] = FACTOR**alone
        scales[f"{role} ÷ {FACTOR}"] = FACTOR**-alone
    for variant, scale in scales.items():
        yield variant, "neutrality", sums.estimate(partial(_neutrality, evidence, scale), of_share)
        rho = sums.estimate(partial(_autocorrelation, scale), of_autocorrelation)
        yield variant, "correlation_length", as_length(rho)


def _means(scale: np.ndarray, sums: np.ndarray) -> dict[str, float]:
    totals = scale @ sums.sum(axis=0)
    if not totals[0]:
        raise Undefined("no step between valid pipelines is known")
    return dict(zip(MOMENTS, totals / totals[0], strict=True))


def _neutrality(evidence: Evidence, scale: np.ndarray, sums: np.ndarray) -> float:
    evidence.tolerance()
    return min(_means(scale, sums)["neutral"], 1)


def _autocorrelation(scale: np.ndarray, sums: np.ndarray) -> float:
    means = _means(scale, sums)
    variance = means["squares"] - means["fitness"] ** 2
    if variance <= SAME * max(means["squares"], SAME):
        raise Undefined("the fitness is constant")
    return lag_one(means["jump"], variance)


def _walked_sums(evidence: Evidence) -> Observations:
    """ROLES by MOMENTS, for each block of steps."""
    steps = [pair for path in evidence.paths for pair in pairwise(path)]
    ends = evidence.rows_of(pipeline for pair in steps for pipeline in pair).reshape(-1, 2)
    fitness, f = evidence.landscape.fitness[ends], centred(evidence.landscape.fitness)[ends]
    change = fitness[:, 1] - fitness[:, 0]
    neutral = is_neutral(change, attempt(evidence.tolerance)[0])
    moments = np.c_[np.ones(len(f)), f.mean(axis=1), (f**2).mean(axis=1), change**2, neutral]
    roles = np.array([_sources(*pair)[0] for pair in steps]).reshape(-1, len(ROLES))
    roles /= roles.sum(axis=1, keepdims=True)
    blocks = walk_blocks([len(path) - 1 for path in evidence.paths if len(path) > 1])
    sums = [roles[blocks == each].T @ moments[blocks == each] for each in np.unique(blocks)]
    units = np.reshape(sums, (-1, len(ROLES), len(MOMENTS)))
    return Observations(units, np.arange(len(units)), WALKS, len(steps) / SHORTEST_BLOCK)


def _sources(before: Pipeline, after: Pipeline) -> tuple[np.ndarray, float]:
    """The relative chance, by role, that a redraw within this subtree made the change; and the
    chance that a redraw of the whole subtree restores all that lies outside the change.
    """
    roles, restored = np.zeros(len(ROLES)), 1.0
    if isinstance(after.symbol, Choice) and before.value == after.value:
        pairs = list(zip(before.children, after.children, strict=True))
        changed = [(old, new) for old, new in pairs if old != new]
        if len(changed) == 1:
            roles, restored = _sources(*changed[0])
            restored *= prod(_chance(new) for old, new in pairs if old == new)
            restored /= len(after.symbol.alternatives)
    roles[ROLES.index(after.symbol.role)] += after.symbol.weight * restored
    return roles, restored


def _chance(node: Pipeline) -> float:
    symbol = node.symbol
    if isinstance(symbol, Choice):
        return prod(map(_chance, node.children)) / len(symbol.alternatives)
    if symbol.integer and symbol.log:
        return log(1 + 1 / node.value) / log((symbol.high + 1) / symbol.low)
    return 1 / symbol.size if symbol.integer or symbol.gridded or symbol.size == 1 else 0
