"""One dataset and space with all that was evaluated there, in the shapes that metrics need."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np
import pandas as pd

from pipescape.grammar.distance import Distances
from pipescape.grammar.space import Space
from pipescape.grammar.symbols import Pipeline
from pipescape.landscape import metrics


@dataclass(frozen=True)
class Walk:
    """`rows` are the steps' rows of the evaluations; `neighbours` likewise, filled up with -1."""

    rows: np.ndarray
    neighbours: np.ndarray
    landscape_fitness: np.ndarray

    @cached_property
    def fitness(self) -> np.ndarray:
        return self.landscape_fitness[self.rows]

    @cached_property
    def differences(self) -> np.ndarray:
        """Each neighbour's fitness minus its origin's; NaN where there is no neighbour."""
        around = np.where(self.neighbours >= 0, self.landscape_fitness[self.neighbours], np.nan)
        return around - self.fitness[:, None]


@dataclass(frozen=True)
class Sample:
    """`pipelines` and `fitness` cover the valid draws, repeats included."""

    size: int
    pipelines: list[Pipeline]
    fitness: np.ndarray
    distances: Distances

    @classmethod
    def of(cls, space: Space, draws: list[Pipeline], fitness: np.ndarray) -> Self:
        """From all draws, with NaN as the fitness of an invalid one."""
        valid = ~np.isnan(fitness)
        pipelines = list(compress(draws, valid))
        return cls(len(draws), pipelines, fitness[valid], Distances(pipelines, space.geometry))

    def best(self) -> set[Pipeline]:
        return {self.pipelines[row] for row in np.flatnonzero(metrics.is_best(self.fitness))}


@dataclass(frozen=True)
class Landscape:
    """`fitness` has one value a row of `evaluations`: NaN where the pipeline is invalid.

    `row_of_rank` is set if the space is enumerated, and gives the row of every derivation.
    """

    space: Space
    evaluations: pd.DataFrame
    fitness: np.ndarray
    samples: list[Sample]
    walks: list[Walk]
    row_of_rank: np.ndarray | None = None
    fixed_tolerance: float | None = None

    @cached_property
    def sampled_fitness(self) -> np.ndarray:
        return np.concatenate([np.empty(0), *(sample.fitness for sample in self.samples)])

    def tolerance(self) -> float:
        if self.fixed_tolerance is not None:
            return self.fixed_tolerance
        if not self.samples:
            raise metrics.Undefined("δ needs samples, or a number as landscape.tolerance")
        return metrics.tolerance(self.sampled_fitness)

    @cached_property
    def global_optima(self) -> list[Pipeline]:
        assert self.row_of_rank is not None
        ranks = np.flatnonzero(metrics.is_best(self.fitness)[self.row_of_rank])
        return [self.space.root.unrank(rank) for rank in ranks.tolist()]
