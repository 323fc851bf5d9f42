"""The mutation of `mutation.py` on arrays of ranks, for spaces small enough to enumerate.

A rank is linear in the rank of each subtree, so redrawing a subtree moves it by a multiple of that
subtree's stride. No tree or text is built.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from pipescape.grammar.symbols import Choice, Interval, Symbol, symbols_below


class Site(NamedTuple):
    """One position in the trees of some pipelines: `rows` says which, `ranks` what they hold there.

    `path` lists the alternative and the child taken at each rule from the root down.
    """

    symbol: Symbol
    path: tuple[tuple[int, int], ...]
    stride: int
    rows: np.ndarray
    ranks: np.ndarray


def sites(root: Choice, ranks: np.ndarray) -> Iterator[Site]:
    """Every node that has more than one derivation, in the pipelines of these ranks."""
    pending = [Site(root, (), 1, np.arange(len(ranks)), ranks)]
    while pending:
        symbol, path, stride, rows, within = site = pending.pop()
        if symbol.size == 1 or not len(rows):
            continue
        yield site
        start = 0
        for index, alternative in enumerate(
            symbol.alternatives if isinstance(symbol, Choice) else ()
        ):
            taken = (start <= within) & (within < start + alternative.size)
            inner_rows, rest, step = rows[taken], within[taken] - start, stride
            for position, child in reversed(list(enumerate(alternative.children))):
                rest, inner = np.divmod(rest, child.size)
                pending.append(Site(child, (*path, (index, position)), step, inner_rows, inner))
                step *= child.size
            start += alternative.size


@cache
def chances(symbol: Symbol) -> np.ndarray:
    """The probability with which top-down sampling gives each rank. Ranges count as gridded."""
    if isinstance(symbol, Interval):
        if not (symbol.integer and symbol.log):
            return np.full(symbol.size, 1 / symbol.size)
        widths = np.diff(np.log(np.arange(symbol.low, symbol.high + 2)))
        return widths / widths.sum()
    parts = []
    for alternative in symbol.alternatives:
        joint: np.ndarray = np.full(1, 1 / len(symbol.alternatives))
        for child in alternative.children:
            joint = np.kron(joint, chances(child))
        parts.append(joint)
    return np.concatenate(parts)


class Mutator:
    """Draws mutations of many origins at once."""

    def __init__(self, root: Choice, origins: np.ndarray) -> None:
        symbols = {symbol: number for number, symbol in enumerate(symbols_below(root))}
        # Each symbol's cumulative chances, shifted by its number, so that one search serves all.
        self._cumulative = np.concatenate(
            [number + np.cumsum(chances(symbol)).clip(max=1) for symbol, number in symbols.items()]
        )
        self._sizes = np.array([symbol.size for symbol in symbols])
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._origins = origins
        found = [site for site in sites(root, origins) if site.symbol.weight]
        counts = np.zeros(len(origins), int)
        for site in found:
            counts[site.rows] += 1
        shape = len(origins), max(counts.max(initial=0), 1)
        weights = np.zeros(shape)
        self._symbol, self._stride, self._rank = np.zeros((3, *shape), np.int32)
        for site in found:
            counts[site.rows] -= 1
            cells = site.rows, counts[site.rows]
            weights[cells] = site.symbol.weight
            self._symbol[cells] = symbols[site.symbol]
            self._stride[cells], self._rank[cells] = site.stride, site.ranks
        self._weights = weights.cumsum(axis=1)

    def mutate(self, rows: np.ndarray, uniforms: np.ndarray) -> np.ndarray:
        """A mutation of each origin in `rows`, from two uniform numbers; it may be the origin."""
        weights = self._weights[rows]
        cells = rows, (weights > uniforms[:, :1] * weights[:, -1:]).argmax(axis=1)
        symbol = self._symbol[cells]
        drawn = np.searchsorted(self._cumulative, symbol + uniforms[:, 1], side="right")
        redrawn = (drawn - self._starts[symbol]).clip(0, self._sizes[symbol] - 1)
        return self._origins[rows] + (redrawn - self._rank[cells]) * self._stride[cells]
