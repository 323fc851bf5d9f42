"""Finite neighbourhoods, as blocks of rows of the evaluations.

A block is two matrices, origins and targets. Each origin neighbours all the targets in its row.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from math import prod

import numpy as np

from pipescape.analysis.groups import groups
from pipescape.grammar.symbols import Choice, Symbol
from pipescape.landscape.landscape import Walk

Block = tuple[np.ndarray, np.ndarray]
Child = tuple[Symbol, int]
"""A symbol, and which of its uses in an alternative is meant."""
Derivations = tuple[list[Child], np.ndarray]
"""An alternative's children, and its ranks with one axis for each."""


def one_change(root: Choice, row_of_rank: np.ndarray) -> Iterator[Block]:
    """Pipelines in which one node takes another alternative or value.

    Children that both alternatives have keep their subtrees; new children take any.
    """
    for site, ranks in groups(root):
        rows = row_of_rank[ranks].astype(np.int32)
        if not isinstance(site.symbol, Choice):
            yield rows, rows
            continue
        kinds = _by_children(site.symbol)
        for alike in kinds:
            if len(alike) > 1:
                members = _arranged(rows, alike, alike[0][0])
                yield members, members
        for one, other in combinations(kinds, 2):
            shared = [child for child in one[0][0] if child in other[0][0]]
            left, right = _arranged(rows, one, shared), _arranged(rows, other, shared)
            yield from ((left, right), (right, left))


def observed(walks: list[Walk]) -> Iterator[Block]:
    """The mutations that were drawn, in both directions."""
    for walk in walks:
        steps = walk.rows[:, None]
        around = np.c_[walk.neighbours, np.r_[walk.rows[1:], walk.rows[-1:]]]
        around = np.where(around >= 0, around, steps)
        yield from ((steps, around), (around, steps))


def _by_children(symbol: Choice) -> list[list[Derivations]]:
    kinds = defaultdict(list)
    start = 0
    for alternative in symbol.alternatives:
        uses: Counter[Symbol] = Counter()
        children = []
        for child in alternative.children:
            uses[child] += 1
            children += [(child, uses[child])] * (child.size > 1)
        ranks = start + np.arange(alternative.size).reshape([child.size for child, _ in children])
        kinds[frozenset(children)].append((children, ranks))
        start += alternative.size
    return list(kinds.values())


def _arranged(rows: np.ndarray, alternatives: list[Derivations], held: list[Child]) -> np.ndarray:
    """A row for each rest of the tree and each setting of the `held` children."""
    settings = prod(child.size for child, _ in held)
    columns = np.hstack(
        [
            np.moveaxis(ranks, list(map(children.index, held)), range(len(held))).reshape(
                settings, -1
            )
            for children, ranks in alternatives
        ]
    )
    return rows[:, columns].reshape(-1, columns.shape[1])
