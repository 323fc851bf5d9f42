"""What the walks saw of mutations, cut into blocks for intervals."""

import numpy as np

from pipescape.analysis.estimates import WALKS, Observations
from pipescape.analysis.mutation.moves import FIELDS, prediction_codes, records
from pipescape.landscape.landscape import Landscape, Walk
from pipescape.landscape.metrics import SAME, is_neutral

BLOCKS = 10
SHORTEST_BLOCK = 25
"""In steps. A walk keeps a classifier for several, so short blocks are far from independent."""


def walked_moves(landscape: Landscape, delta: float, noise: np.ndarray) -> Observations:
    walks = [walk for walk in landscape.walks if len(walk.rows)]
    codes = prediction_codes(landscape)
    parts = [_moves(walk, delta, noise, codes) for walk in walks]
    moves = np.concatenate([records(**dict.fromkeys(FIELDS, np.empty(0))), *parts])
    blocks = walk_blocks([len(part) for part in parts])
    return Observations(moves.view(np.recarray), blocks, WALKS, len(moves) / SHORTEST_BLOCK)


def walk_blocks(lengths: list[int]) -> np.ndarray:
    """A block for each step. Walks are independent, so they are cut only if they are few."""
    blocks = [np.empty(0, int)]
    for number, length in enumerate(lengths):
        pieces = max(min(-(-BLOCKS // len(lengths)), length // SHORTEST_BLOCK), 1)
        blocks.append(number * BLOCKS + np.arange(length) * pieces // max(length, 1))
    return np.concatenate(blocks)


def _moves(walk: Walk, delta: float, noise: np.ndarray, codes: np.ndarray) -> np.recarray:
    differences, drawn = walk.differences, walk.neighbours >= 0
    counts = np.where(drawn.any(axis=1), drawn.sum(axis=1), np.nan)

    def mean(values: np.ndarray) -> np.ndarray:
        return np.where(drawn, values, 0).sum(axis=1) / counts

    neutral = is_neutral(differences, delta)
    step = np.diff(walk.fitness, append=np.nan)
    rises, falls = (np.where(np.isnan(step), np.nan, sign * step >= SAME) for sign in (1, -1))
    return records(
        weight=np.ones(len(step)),
        fitness=walk.fitness,
        change=mean(differences),
        neutral=mean(neutral),
        quiet=mean(neutral & (np.abs(differences) < np.fmax(noise[walk.rows, None], SAME))),
        identical=mean(codes[walk.neighbours] == codes[walk.rows, None]),
        better=mean(differences >= SAME),
        jump=step**2,
        rises=rises,
        falls=falls,
        rose=np.roll(rises, 1),
        fell=np.roll(falls, 1),
    )
