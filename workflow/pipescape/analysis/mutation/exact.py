"""The endless walk on an enumerated space, from the mutation's own distribution.

Redrawing site s of x gives y with chance w(s) p(y at s) / M(x), where p is the top-down chance of a
subtree and M the sum of x's weights. So the flow p(x) Σ w(s) p(y at s) is the same from x to y as
back, and stays so when invalid pipelines and repeats of the origin are struck out. The walk is thus
reversible, and the time that it spends at x is proportional to the flow out of x.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pipescape.analysis.estimates import EXACT, Observations
from pipescape.analysis.groups import groups
from pipescape.analysis.mutation.moves import MOMENTS, ROLES, centred, prediction_codes, records
from pipescape.grammar.ranked import chances
from pipescape.landscape.landscape import Landscape
from pipescape.landscape.metrics import SAME

FLOWS = ("count", "change", "jump", "neutral", "quiet", "identical", "better", "worse")


class Stationary(NamedTuple):
    """`moves` has a record for each valid rank, and `by_role` is ROLES by MOMENTS."""

    moves: Observations
    by_role: np.ndarray


def stationary(landscape: Landscape, delta: float, noise: np.ndarray) -> Stationary:
    root, row_of_rank = landscape.space.root, landscape.row_of_rank
    assert row_of_rank is not None
    redraws = _Redraws(landscape, delta, noise)
    prior = chances(root) * redraws.valid[row_of_rank] * (redraws.valid.sum() > 1)
    flows = {name: np.zeros(root.size) for name in FLOWS}
    by_role = np.zeros((len(ROLES), len(MOMENTS)))
    for site, ranks in groups(root):
        if not site.symbol.weight:
            continue
        rows, scale = row_of_rank[ranks], site.symbol.weight * prior[ranks]
        flow = {name: scale * sums for name, sums in redraws.sums(rows, chances(site.symbol))}
        for name in FLOWS:
            flows[name][ranks] += flow[name]
        count, f = flow["count"], redraws.fitness[rows]
        moments = count, count * f, count * f**2, flow["jump"], flow["neutral"]
        by_role[ROLES.index(site.symbol.role)] += [each.sum() for each in moments]
    visited = flows["count"] > 0
    weight = flows.pop("count")[visited]
    means = {name: flows.pop(name)[visited] / weight for name in FLOWS[1:]}
    up, down = means["better"], means["worse"]
    fitness = landscape.fitness[row_of_rank[visited]]
    moves = records(
        weight=weight, fitness=fitness, rises=up, falls=down, rose=down, fell=up, **means
    )
    return Stationary(Observations(moves, np.zeros(len(moves), np.int8), EXACT), by_role)


class _Redraws:
    """Sums over the valid pipelines, other than the origin, that redrawing one site can give."""

    def __init__(self, landscape: Landscape, delta: float, noise: np.ndarray) -> None:
        self.valid = ~np.isnan(landscape.fitness)
        self.fitness = centred(landscape.fitness)
        self._ambiguous = len(self.valid) < landscape.space.size
        self._predictions = prediction_codes(landscape) + 1
        fitness = np.nan_to_num(landscape.fitness)
        values, self._position = np.unique(fitness, return_inverse=True)
        self._equal = _window(values, fitness, SAME)
        self._neutral = _window(values, fitness, np.fmax(delta, SAME))
        self._quiet = _window(values, fitness, np.fmax(np.minimum(delta, noise), SAME))

    def sums(self, rows: np.ndarray, chance: np.ndarray) -> list[tuple[str, np.ndarray]]:
        mass, f = chance * self.valid[rows], self.fitness[rows]
        total, first, second = ((mass * f**n).sum(axis=1, keepdims=True) for n in range(3))
        own = _mass_of_equals(rows, mass) if self._ambiguous else mass
        below = _mass_below(self._position[rows], mass)
        neutral, quiet = (
            below(stop[rows]) - below(start[rows]) - own
            for start, stop in (self._neutral, self._quiet)
        )
        masses = {
            "count": total - own,
            "jump": second - 2 * f * first + f**2 * total,
            "neutral": neutral,
            "quiet": quiet,
            "identical": _mass_of_equals(self._predictions[rows], mass) - own,
            "better": total - below(self._equal[1][rows]),
            "worse": below(self._equal[0][rows]),
        }
        return [("change", first - f * total), *((n, m.clip(0)) for n, m in masses.items())]


def _mass_below(codes: np.ndarray, mass: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """A function that gives, for a bound in each cell, its row's mass at lower codes."""
    order = np.argsort(codes, axis=1)
    row = np.arange(len(codes))[:, None]
    keys = ((row << 32) + np.take_along_axis(codes, order, axis=1)).ravel()
    sums = np.pad(np.take_along_axis(mass, order, axis=1).cumsum(axis=1), ((0, 0), (1, 0))).ravel()
    return lambda bounds: sums[np.searchsorted(keys, (row << 32) + bounds) + row]


def _mass_of_equals(codes: np.ndarray, mass: np.ndarray) -> np.ndarray:
    below = _mass_below(codes, mass)
    return below(codes + 1) - below(codes)


def _window(values: np.ndarray, fitness: np.ndarray, width: np.ndarray | float) -> list[np.ndarray]:
    """Where the sorted `values` that lie less than `width` from each fitness start and stop.

    Bisecting on the difference itself rounds as the walks' test of neutrality does.
    """
    ends = []
    for is_before, bound in ((np.less_equal, -width), (np.less, width)):
        end = np.zeros(len(fitness), np.int32)
        for bit in reversed(range(len(values).bit_length())):
            trial = np.minimum(end + (1 << bit), len(values))
            end = np.where(is_before(values[trial - 1] - fitness, bound), trial, end)
        ends.append(end)
    return ends
