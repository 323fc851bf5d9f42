"""Whether pipelines that do well on one dataset do well on another."""

from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from pipescape.analysis.estimates import (
    EXACT,
    SAMPLES,
    Estimate,
    Observations,
    estimates_table,
    of_correlation,
)
from pipescape.analysis.evidence import SAMPLE_BLOCKS, Evidence
from pipescape.analysis.weighted import spearman
from pipescape.engine.results import pipeline_id
from pipescape.grammar.imputation import RESERVED
from pipescape.grammar.space import Space
from pipescape.grammar.symbols import symbols_below
from pipescape.landscape.overview import TextsOf
from pipescape.steps.text import ARROW, split_steps

TEXTS_AT_ONCE = 500_000


def scores(evidence: Evidence) -> pd.DataFrame:
    """Each valid pipeline of the population once, with its chance or its number of draws."""
    landscape, units = evidence.landscape, evidence.valid.units
    weight = np.bincount(units.row, units.weight, len(landscape.fitness)).astype(float)
    columns = {"id": landscape.evaluations.id, "weight": weight, "fitness": landscape.fitness}
    return without_imputers(pd.DataFrame(columns)[weight > 0], landscape.space, evidence.texts_of)


def without_imputers(table: pd.DataFrame, space: Space, texts_of: TextsOf) -> pd.DataFrame:
    """Pipelines as they are on complete data, each with the mean fitness over its imputers.

    Otherwise a dataset with missing values would share no pipeline with one that has none.
    """
    rules = [s for s in symbols_below(space.root) if s.name == RESERVED and s.size <= TEXTS_AT_ONCE]
    imputers = {step for rule in rules for each in rule for step in split_steps(str(each))}
    if not imputers or table.empty:
        return table
    ids = [
        pipeline_id(ARROW.join(step for step in split_steps(text) if step not in imputers))
        for start in range(0, len(table), TEXTS_AT_ONCE)
        for text in texts_of(table.index[start : start + TEXTS_AT_ONCE].to_numpy())
    ]
    sums = (
        table.assign(id=ids, fitness=table.fitness * table.weight)
        .groupby("id", as_index=False)
        .sum()
    )
    return sums.assign(fitness=sums.fitness / sums.weight)


def transfer(
    checksums: dict[str, str],
    enumerated: dict[tuple[str, str], bool],
    read: Callable[[str, str], pd.DataFrame],
) -> pd.DataFrame:
    """`checksums` is by dataset, `enumerated` by landscape, and `read` gives its `scores`."""

    def rows() -> Iterator[tuple]:
        for space in dict.fromkeys(space for _, space in enumerated):
            datasets = [name for name in checksums if (name, space) in enumerated]
            for one, other in combinations(datasets, 2):
                both = read(one, space).merge(read(other, space), on="id")
                same = checksums[one] == checksums[other]
                whole = enumerated[one, space], enumerated[other, space]
                yield one, space, other, same, len(both), *_agreement(both, *whole)

    names = dict.fromkeys(["dataset", "space", "other"], "str")
    return estimates_table(rows(), **names, same_data=bool, shared=int)


def _agreement(both: pd.DataFrame, whole_x: bool, whole_y: bool) -> Estimate:
    """A pipeline's draws are independent, so they are dealt into blocks one by one.

    Against an enumerated landscape, which has every pipeline, all of the other's draws count.
    """
    enumerated = whole_x and whole_y
    weights = both[["weight_x", "weight_y"]].to_numpy()
    weight = weights[:, [enumerated or not whole_x, enumerated or not whole_y]].min(axis=1)
    pairs = np.c_[both.fitness_x, both.fitness_y, weight if enumerated else np.ones(len(weight))]
    if not enumerated:
        pairs = np.random.default_rng(0).permutation(pairs.repeat(weight.astype(int), axis=0))
    blocks = np.arange(len(pairs)) % SAMPLE_BLOCKS
    shared = Observations(pairs, blocks, EXACT if enumerated else SAMPLES)
    return shared.estimate(lambda units: spearman(*units.T), of_correlation)
