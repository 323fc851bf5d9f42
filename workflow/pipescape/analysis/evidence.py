"""All that the analyses of one landscape may use, with the parts that several of them share."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pipescape.analysis import weighted
from pipescape.analysis.estimates import EXACT, SAMPLES, Observations
from pipescape.analysis.mutation.exact import Stationary, stationary
from pipescape.analysis.mutation.walked import walked_moves
from pipescape.engine.results import pipeline_id
from pipescape.grammar.ranked import chances
from pipescape.grammar.symbols import Pipeline
from pipescape.landscape.landscape import Landscape
from pipescape.landscape.metrics import Undefined, attempt
from pipescape.landscape.overview import TextsOf

SAMPLE_BLOCKS = 20


@dataclass(frozen=True)
class Evidence:
    """Beside the landscape:

    `replicates` is its table of the thesis' metrics, and `noise` the standard deviation of each
    evaluation's fold scores. Unless the space is enumerated, `draws` holds the samples' pipelines,
    invalid ones too, and `paths` the first pipelines of each walk.
    """

    landscape: Landscape
    replicates: pd.DataFrame
    noise: np.ndarray
    texts_of: TextsOf
    draws: list[Pipeline]
    paths: list[list[Pipeline]]

    @property
    def enumerated(self) -> bool:
        return self.landscape.row_of_rank is not None

    @cached_property
    def _ids(self) -> pd.Index:
        return pd.Index(self.landscape.evaluations.id)

    def rows_of(self, pipelines: Iterable[Pipeline]) -> np.ndarray:
        """-1 for a pipeline that was not evaluated."""
        return self._ids.get_indexer(np.fromiter((pipeline_id(p.text) for p in pipelines), int))

    def column(self, name: str) -> np.ndarray:
        """Numbers from the evaluations; NaN if a user's table lacks them."""
        evaluations = self.landscape.evaluations
        return evaluations.reindex(columns=[name])[name].to_numpy(float)

    @cached_property
    def population(self) -> Observations:
        """Every rank with its chance of being sampled, or else every draw with a weight of 1."""
        rows, basis = self.landscape.row_of_rank, EXACT
        if rows is None:
            rows, basis = self.rows_of(self.draws), SAMPLES
        weights = chances(self.landscape.space.root) if self.enumerated else np.ones(len(rows))
        columns = [rows, weights, self.landscape.fitness[rows]]
        units = np.rec.fromarrays(
            columns, dtype=[("row", int), ("weight", float), ("fitness", float)]
        )
        return Observations(units, np.arange(len(rows)) % SAMPLE_BLOCKS, basis, len(rows))

    @cached_property
    def valid(self) -> Observations:
        return self.population.where(~np.isnan(self.population.units.fitness))

    def tolerance(self) -> float:
        """The study's δ. An enumerated space without samples uses what they would estimate."""
        try:
            return self.landscape.tolerance()
        except Undefined:
            if not self.enumerated:
                raise
            return spread(self.valid.units)

    @cached_property
    def stationary(self) -> Stationary:
        return stationary(self.landscape, attempt(self.tolerance)[0], self.noise)

    @cached_property
    def walked(self) -> Observations:
        return walked_moves(self.landscape, attempt(self.tolerance)[0], self.noise)

    @property
    def moves(self) -> Observations:
        """The best knowledge of what mutations do."""
        return self.stationary.moves if self.enumerated else self.walked


def spread(units: np.recarray) -> float:
    """The standard deviation of fitness."""
    centre = weighted.mean(units.fitness, units.weight)
    return np.sqrt(weighted.mean((units.fitness - centre) ** 2, units.weight))
