"""The share of the variance of fitness that each choice explains, alone and in pairs.

A choice is compared only among the pipelines that have it, so a hyperparameter gets no credit for
its algorithm. Samples are corrected for what chance alone would explain.
"""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from pipescape.analysis.choices.nodes import Column, columns
from pipescape.analysis.choices.options import options_table
from pipescape.analysis.estimates import EXACT, Estimate, Observations, Results, estimates_table
from pipescape.analysis.evidence import Evidence
from pipescape.analysis.mutation.moves import centred
from pipescape.landscape.metrics import SAME, Undefined, attempt

PAIRED_CHOICES, LISTED_PAIRS, MOST_CELLS = 24, 10, 2500

Explained = Callable[[np.ndarray, np.ndarray], tuple[float, int]]
"""From the weights and means of a table's cells, a sum of squares and its degrees of freedom."""


def analyse(evidence: Evidence) -> Results:
    choices = columns(evidence)
    valid = ~np.isnan(evidence.population.units.fitness)
    kept = {name: Column(options, codes[valid]) for name, (options, codes) in choices.items()}
    anova = Anova(evidence.valid)
    alone = [
        (name, anova.active(column), *anova.estimate(between, column))
        for name, column in kept.items()
    ]
    pairs = [
        (first, second, *anova.estimate(beyond_additive, kept[first], kept[second]))
        for first, second in _strongest_pairs(anova, kept)
    ]
    importance = estimates_table(alone, choice="str", active=float)
    return {
        "importance": importance.sort_values("value", ascending=False, kind="stable"),
        "interactions": estimates_table(pairs, choice="str", other="str"),
        "options": options_table(evidence, choices),
    }


def between(weights: np.ndarray, means: np.ndarray) -> tuple[float, int]:
    return weights @ (means - np.average(means, weights=weights)) ** 2, int((weights > 0).sum()) - 1


def beyond_additive(weights: np.ndarray, means: np.ndarray) -> tuple[float, int]:
    """What the best sum of a row effect and a column effect leaves unexplained."""
    row, column = cells = np.nonzero(weights)
    root = np.sqrt(weights[cells])
    design = np.c_[np.eye(len(weights))[row], np.eye(weights.shape[1])[column]] * root[:, None]
    effects, _, rank, _ = np.linalg.lstsq(design, means[cells] * root, rcond=1e-10)
    return ((design @ effects - means[cells] * root) ** 2).sum(), len(row) - int(rank)


class Anova:
    def __init__(self, valid: Observations) -> None:
        self.basis = valid.basis
        weight, fitness = np.array(valid.units.weight), centred(valid.units.fitness)
        self._terms = weight, weight * fitness, weight * fitness**2
        self._blocks = valid.blocks * (valid.basis != EXACT)
        self._count = self._blocks.max(initial=0) + 1
        self._totals = np.array([np.bincount(self._blocks, t, self._count) for t in self._terms]).T

    def active(self, column: Column) -> float:
        weight = self._terms[0]
        return weight[column.codes >= 0].sum() / weight.sum() if len(weight) else np.nan

    def room(self, column: Column) -> float:
        """The sum of squares where the choice is made, which bounds what it can explain."""
        return _squares(*(term[column.codes >= 0].sum() for term in self._terms))

    def value(self, explained: Explained, *chosen: Column) -> float:
        raw, luck = self._shares(explained, self._cells(chosen).sum(0), self._totals.sum(0))
        return raw - luck

    def estimate(self, explained: Explained, *chosen: Column) -> Estimate:
        """The interval is that of the share's root, whose error stays as the effect vanishes."""
        cells, blocks = self._cells(chosen), np.arange(self._count)

        def shares(used: np.ndarray) -> tuple[float, float]:
            return self._shares(explained, cells[used].sum(0), self._totals[used].sum(0))

        root = Observations(blocks, blocks, self.basis).estimate(lambda b: np.sqrt(shares(b)[0]))
        if np.isnan(root.value):
            return root
        raw, luck = shares(blocks)
        value, low, high = np.clip([raw - luck, max(root.low, 0) ** 2 - luck, root.high**2], 0, 1)
        return Estimate(value, low, high, root.basis, root.reason)

    def _cells(self, chosen: tuple[Column, ...]) -> np.ndarray:
        """Blocks by terms by the options of each choice."""
        active = np.flatnonzero(np.logical_and.reduce([each.codes >= 0 for each in chosen]))
        shape = self._count, *(len(each.options) for each in chosen)
        cell = np.ravel_multi_index(
            [self._blocks[active], *(c.codes[active] for c in chosen)], shape
        )
        sums = [np.bincount(cell, term[active], np.prod(shape)) for term in self._terms]
        return np.stack([each.reshape(shape) for each in sums], axis=1).astype(float)

    def _shares(
        self, explained: Explained, cells: np.ndarray, totals: np.ndarray
    ) -> tuple[float, float]:
        """The share of the variance that is explained, and what chance alone would explain."""
        weights, sums, squares = cells
        if not weights.any():
            raise Undefined("no valid pipeline makes this choice")
        if (total := _squares(*totals)) <= SAME * max(totals[2], SAME * totals[0]):
            raise Undefined("the fitness is constant")
        means = np.divide(sums, weights, out=np.zeros_like(sums), where=weights > 0)
        between_cells, freedom = explained(weights, means)
        if self.basis == EXACT:
            return between_cells / total, 0
        if not (spare := weights.sum() - (weights > 0).sum()):
            raise Undefined("too few valid pipelines make this choice")
        return between_cells / total, freedom * max(
            (squares - sums * means).sum(), 0
        ) / spare / total


def _squares(weight: float, total: float, squares: float) -> float:
    return squares - total**2 / weight if weight else 0.0


def _strongest_pairs(anova: Anova, choices: dict[str, Column]) -> list[tuple[str, str]]:
    roomiest = sorted(choices, key=lambda name: -anova.room(choices[name]))[:PAIRED_CHOICES]
    shares = {
        (first, second): attempt(anova.value, beyond_additive, choices[first], choices[second])[0]
        for first, second in combinations(sorted(roomiest), 2)
        if len(choices[first].options) * len(choices[second].options) <= MOST_CELLS
    }
    found = [pair for pair, share in shares.items() if share > SAME]
    return sorted(found, key=lambda pair: -shares[pair])[:LISTED_PAIRS]
