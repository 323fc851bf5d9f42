"""Random walks over valid pipelines, and the neighbourhoods of their steps.

Every draw comes from a stream named after its walk, or its walk and step, so a longer walk or a
larger neighbourhood extends a smaller one, however the work is divided.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice

import numpy as np

from pipescape.grammar.mutation import PATIENCE, neighbours
from pipescape.grammar.ranked import Mutator
from pipescape.grammar.space import Space, stream
from pipescape.grammar.symbols import Pipeline

INVALID_PER_STEP = 5
INVALID_PER_NEIGHBOUR = 10


def walk(
    space: Space, number: int, length: int, seed: int, is_valid: Callable[[Pipeline], bool]
) -> Iterator[Pipeline]:
    """`length` valid pipelines, each a mutation of the last; fewer if too many are invalid."""
    random = stream((seed, "walk", number))
    candidates = space.draws((seed, "start", number))
    invalid = steps = 0
    while steps < length and invalid < INVALID_PER_STEP * length:
        if (candidate := next(candidates, None)) is None:
            return
        if is_valid(candidate):
            yield candidate
            steps += 1
            candidates = neighbours(candidate, random)
        else:
            invalid += 1


def neighbourhoods(
    steps: Sequence[tuple[int, int, Pipeline]],
    size: int,
    seed: int,
    are_valid: Callable[[list[str]], Sequence[bool]],
) -> list[list[str]]:
    """`size` valid neighbours for each (walk, step, pipeline); fewer if too many are invalid.

    Each round draws just what is still lacking, for all steps at once, so that the engine gets
    large batches and evaluates exactly what drawing one by one would.
    """
    draws = [neighbours(origin, stream((seed, "neighbours", *at))) for *at, origin in steps]
    found: list[list[str]] = [[] for _ in steps]
    tolerated = [INVALID_PER_NEIGHBOUR * size] * len(steps)
    while True:
        drawn = [
            (row, str(neighbour))
            for row, source in enumerate(draws)
            for neighbour in islice(source, min(size - len(found[row]), tolerated[row]))
        ]
        if not drawn:
            return found
        for (row, text), valid in zip(drawn, are_valid([text for _, text in drawn]), strict=True):
            if valid:
                found[row].append(text)
            else:
                tolerated[row] -= 1


def ranked_walk(
    space: Space, number: int, length: int, size: int, seed: int, ids: np.ndarray, valid: np.ndarray
) -> tuple[list[Pipeline], np.ndarray, np.ndarray]:
    """A walk on an enumerated space: its pipelines, their ranks, and their neighbours' ranks."""
    rank = space.root.rank
    steps = list(walk(space, number, length, seed, lambda pipeline: valid[rank(pipeline)]))
    path = np.array(list(map(rank, steps)), int)
    return steps, path, ranked_neighbourhoods(space, path, size, (seed, number), ids, valid)


def ranked_neighbourhoods(
    space: Space,
    path: np.ndarray,
    size: int,
    seed: tuple[int, int],
    ids: np.ndarray,
    valid: np.ndarray,
) -> np.ndarray:
    """`neighbourhoods` for one walk, where `ids` and `valid` are known for every rank.

    `path` and the result hold ranks: one row a step, filled up with -1.
    """
    mutator = Mutator(space.root, path)
    found = np.full((len(path), size), -1)
    kept, invalid, repeats = np.zeros((3, len(path)), int)
    for draw in count():
        open_ = (kept < size) & (invalid < INVALID_PER_NEIGHBOUR * size) & (repeats < PATIENCE)
        rows = np.flatnonzero(open_)
        if not len(rows):
            break
        uniforms = np.random.default_rng((*seed, draw)).random((rows[-1] + 1, 2))
        drawn = mutator.mutate(rows, uniforms[rows])
        other = ids[drawn] != ids[path[rows]]
        repeats[rows] = np.where(other, 0, repeats[rows] + 1)
        invalid[rows] += other & ~valid[drawn]
        good = other & valid[drawn]
        found[rows[good], kept[rows[good]]] = drawn[good]
        kept[rows] += good
    return found
