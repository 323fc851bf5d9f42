"""Shallow regression trees over all features, grown without any sort or random number.

The random stream and rounding only choose between cuts of equal merit. Where those divide the
training rows alike, the leaves are certain, and only some held-out rows may have several.
"""

from typing import Any

import numpy as np
from numpy import ndarray as Array

from pipescape.engine.shortcuts.trees.compiling import inner, int64, kernel, uint64
from pipescape.engine.shortcuts.trees.layout import SAME_VALUE

EPSILON = np.finfo(float).eps


@inner
def _enter(rivals: Array, count: int, gain: float, best: float, noise: float) -> int:
    """Where in `rivals` a cut near the best goes. A clearly better one starts the list anew."""
    return 0 if gain > best + noise else min(count, len(rivals) - 1)


@inner
def _dense_rivals(
    order: Array,
    start: int,
    end: int,
    values: Array,
    y: Array,
    scales: Array,
    noise: float,
    rivals: Array,
) -> int:
    """List the best cuts as (feature, threshold, gain). `y` is centred on the node's mean."""
    best, count = -1.0, int64(0)
    for feature in range(len(order)):
        rows, column, gathered = order[feature, start:end], values[feature], 0.0
        for p in range(len(rows) - 1):
            gathered += y[rows[p]]
            gain = gathered * gathered * scales[p]
            if gain >= best - noise and scales[p]:
                low, high = column[rows[p]], column[rows[p + 1]]
                if high > low + SAME_VALUE:
                    at = _enter(rivals, count, gain, best, noise)
                    rivals[at, 0], rivals[at, 1], rivals[at, 2] = (
                        feature,
                        low / 2.0 + high / 2.0,
                        gain,
                    )
                    best, count = max(best, gain), at + 1
    return count


@inner
def _sparse_rivals(
    rows: Array,
    starts: Array,
    ones: Array,
    y: Array,
    scales: Array,
    noise: float,
    rivals: Array,
    sums: Array,
) -> int:
    """The same for indicators, whose row `r` has its ones in `ones[starts[r] : starts[r + 1]]`."""
    for row in rows:
        amount = complex(y[row], 1.0)
        for feature in ones[starts[row] : starts[row + 1]]:
            sums[uint64(feature)] += amount
    best, count = -1.0, int64(0)
    for feature in range(len(sums)):
        gathered, size, sums[feature] = sums[feature].real, int64(sums[feature].imag), 0
        scale = scales[uint64(size - 1 if size else len(rows) - 1)]
        gain = gathered * gathered * scale
        if gain >= best - noise and scale:
            at = _enter(rivals, count, gain, best, noise)
            rivals[at, 0], rivals[at, 1], rivals[at, 2] = feature, 0.5, gain
            best, count = max(best, gain), at + 1
    return count


@inner
def _side(values: Array, bits: Array, feature: int, threshold: float, row: int) -> int:
    if len(bits):
        return bits[uint64(feature), row >> 6] >> (row & 63) & 1
    return int64(values[uint64(feature), row] > threshold)


@kernel
def grow_shallow(
    columns: Any, y: Array, rules: Any, work: Any, leaves: Array, reach: Array
) -> bool:
    """Give each row a leaf, node `k` having children `2k` and `2k + 1`; or give up.

    `reach` gets a bit for each leaf where a held-out row may end.
    """
    values, bits, rivals, centred, inside = (
        columns.values,
        columns.bits,
        work.rivals,
        work.centred,
        work.inside,
    )
    for row in range(len(leaves)):
        leaves[row], reach[row] = 1, 2
    work.starts[1] = 0
    for depth in range(rules.max_depth):
        order, deeper = work.orders[depth & 1] if depth else columns.order, work.orders[~depth & 1]
        for node in range(1 << depth, 2 << depth):
            size, mean, squares, spread = 0, 0.0, 0.0, 0.0
            for row in range(len(y)):
                inside[uint64(size)], size = row, size + (leaves[row] == node)
            if size < rules.min_split:
                continue
            rows, start = inside[:size], work.starts[node]
            for row in rows:
                mean, squares = mean + y[row] / size, squares + y[row] * y[row]
            for p in range(size):
                centred[rows[p]] = y[rows[p]] - mean
                spread += centred[rows[p]] * centred[rows[p]]
                allowed = min(p + 1, size - p - 1) >= rules.min_leaf
                work.scales[p] = size / ((p + 1) * (size - p - 1)) if allowed else 0.0

            # scikit-learn derives a node's impurity from its parent's sums, with their rounding.
            work.noises[node] = noise = 4 * EPSILON * (16 + size) * squares
            inherited = noise + work.noises[node >> 1]
            if spread < size * EPSILON - inherited:
                continue
            if len(bits):
                count = _sparse_rivals(
                    rows,
                    work.row_starts,
                    work.ones,
                    centred,
                    work.scales,
                    8 * noise,
                    rivals,
                    work.sums,
                )
            else:
                count = _dense_rivals(
                    order, start, start + size, values, centred, work.scales, 8 * noise, rivals
                )
            if not count:
                continue
            if (
                spread <= size * EPSILON + inherited
                or rivals[0, 2] <= 8 * inherited
                or count == len(rivals)
            ):
                return False

            everyone = size
            for row in range(len(y), len(leaves)):
                inside[uint64(everyone)], everyone = row, everyone + (reach[row] >> node & 1)
            for rival in range(count):
                feature, threshold = int64(rivals[rival, 0]), rivals[rival, 1]
                flip = _side(values, bits, feature, threshold, rows[0])
                flip = flip ^ leaves[rows[0]] & 1 if rival else 0
                for row in inside[:everyone]:
                    child = 2 * node + (_side(values, bits, feature, threshold, row) ^ flip)
                    reach[row] = reach[row] & ~(1 << node) | 1 << child
                    leaves[row] = child if leaves[row] == node else leaves[row]
            middle = start
            for row in rows:
                if reach[row] != 1 << leaves[row]:
                    return False
                middle += ~leaves[row] & 1
            work.starts[2 * node], work.starts[2 * node + 1] = start, middle
            for feature in range(len(order) if depth + 1 < rules.max_depth else 0):
                low, high, target = start, middle, deeper[feature]
                for row in order[feature, start : start + size]:
                    side = leaves[row] & 1
                    target[uint64(low + (high - low) * side)] = row
                    low, high = low + 1 - side, high + side
    return True
