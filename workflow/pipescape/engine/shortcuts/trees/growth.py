"""A compiled, depth-first tree grower with scikit-learn's random stream and arithmetic.

Rows are sorted by presorted ranks, cuts are screened with running sums, and only those near the
best get the exact formula. Sums of fractions depend on the order of equal values, so that order is
replayed where asked; a `wary` tree goes without, and gives up where rounding might decide.
"""

import math
from typing import Any

import numpy as np
from numpy import ndarray as Array

from pipescape.engine.shortcuts.trees.compiling import inlined, inner, int64, kernel, uint32, uint64
from pipescape.engine.shortcuts.trees.layout import ENTROPY, GINI, LANES, SAME_VALUE, SQUARED_ERROR
from pipescape.engine.shortcuts.trees.primitives import count_below, larger, trailing_zeros

EPSILON = np.finfo(float).eps
FRACTIONS = (np.arange(4096) + 0.5) / 4096
LOG_ERRORS = np.log2(1 + FRACTIONS) - FRACTIONS - 1023
PENALTIES = np.array([-np.inf, 0.0])


@inlined
def _xorshift(state: int) -> int:
    state ^= (state << 13) & 0xFFFFFFFF
    state ^= state >> 17
    return state ^ (state << 5) & 0xFFFFFFFF


@inner
def _heapsort(keys: Array, size: int) -> None:
    for step in range(size // 2 - 1, -size, -1):
        root, end = step, size
        if step < 0:
            root, end = 0, size + step
            keys[0], keys[end] = keys[end], keys[0]
        while 2 * root + 1 < end:
            child = 2 * root + 1
            child += child + 1 < end and keys[child] >> 32 < keys[child + 1] >> 32
            if keys[root] >> 32 >= keys[child] >> 32:
                break
            keys[root], keys[child], root = keys[child], keys[root], child


@inner
def _scramble(rows: Array, ranks: Array, keys: Array, pending: Array) -> None:
    """Make introsort's unstable moves, after which a stable sort gives its very order."""
    for p in range(len(rows)):
        keys[p] = int64(ranks[rows[p]]) << 32 | rows[p]
    pending[0], pending[1], pending[2], top = 0, len(rows), 2 * int(math.log2(len(rows))), 3
    while top:
        top -= 3
        start, end, budget = int64(pending[top]), int64(pending[top + 1]), int64(pending[top + 2])
        while end - start > 15 and budget:
            budget -= 1
            a, b, c = keys[start] >> 32, keys[(start + end) >> 1] >> 32, keys[end - 1] >> 32
            floor = (a + b + c - min(a, b, c) - max(a, b, c)) << 32
            low, at, high, key = start, start, end - 1, keys[start]
            for _ in range(end - start):
                less, more = (key - floor) >> 63, (floor + 0xFFFFFFFF - key) >> 63
                ahead, behind = keys[uint64(at + 1)], keys[uint64(high)]
                to = uint64(at + ((low - at) & less) + ((high - at) & more))
                keys[uint64(at)], keys[to] = keys[to], key
                key = ahead + ((behind - ahead) & more)
                low, at, high = low - less, at + 1 + more, high + more
            pending[top], pending[top + 1], pending[top + 2] = start, low, budget
            top, start = top + 3 * (low - start > 15), high + 1
        if end - start > 15:
            _heapsort(keys[start:], end - start)
    for p in range(len(rows)):
        rows[p] = keys[p] & 0xFFFFFFFF


@inlined
def _sort(rows: Array, ranks: Array, places: Array, taken: Array, marks: Array) -> None:
    """Sort stably and without branching on values: by counting a few rows, else on a bitmap."""
    size = len(rows)
    if size * size <= 1500 + 160 * len(marks) and size <= 256:
        for p in range(size):
            places[p], taken[p] = rows[p], ~(ranks[rows[p]] << 8 | p)
        for p in range(size):
            after = 0
            for start in range(0, size, LANES):
                after += count_below(taken, start, taken[p])
            rows[uint64(size - 1 - after + (-size) % LANES)] = places[p]
        for p in range(size):
            taken[p] = 0
        return
    for p in range(size):
        rank = ranks[rows[p]]
        slot = uint32(rank + taken[rank])
        places[slot], taken[rank] = rows[p], taken[rank] + 1
        marks[uint64(slot >> 6)] |= 1 << (slot & 63)
    at = 0
    for word in range(len(marks)):
        bits, marks[word] = marks[word], 0
        while bits:
            slot = uint32(64 * word + trailing_zeros(bits))
            rows[uint64(at)], taken[slot] = places[slot], 0
            at, bits = at + 1, bits & (bits - 1)


@inlined
def _ones_last(rows: Array, column: Array, members: Array, places: Array) -> int:
    """Move the rows that hold a one to the end, as the sparse splitter does; count the others."""
    cut = len(rows)
    for word in range(len(members)):
        bits = column[word] & members[word]
        while bits:
            row, cut, bits = uint32(64 * word + trailing_zeros(bits)), cut - 1, bits & (bits - 1)
            other, place = rows[uint64(cut)], places[row]
            rows[place], rows[uint64(cut)], places[other], places[row] = other, row, place, cut
    return cut


@inlined
def _partition(rows: Array, column: Array, threshold: float, keys: Array, exact: bool) -> int:
    """Move rows above the threshold last, in scikit-learn's order if `exact`; count the rest."""
    low = 0
    if not exact:
        for p in range(len(rows)):
            row, rows[p] = rows[p], rows[uint64(low)]
            rows[uint64(low)], low = row, low + (column[row] <= threshold)
        return low
    for p in range(len(rows)):
        keys[p] = int64(column[rows[p]] > threshold) << 63 | rows[p]
    high, key = len(rows) - 1, keys[0]
    for _ in range(len(rows)):
        more, ahead, behind = key >> 63, keys[uint64(low + 1)], keys[uint64(high)]
        rows[uint64(low + ((high - low) & more))] = key & 0xFFFFFFFF
        key, low, high = ahead + ((behind - ahead) & more), low + 1 + more, high + more
    return low


@inlined
def _x_log_x(x: float) -> float:
    """Within 6e-5 x of the truth: a float's bits are nearly its logarithm."""
    bits = np.float64(abs(x)).view(np.int64)
    return x * (bits * 0.5**52 + LOG_ERRORS[uint64(bits >> 40 & 4095)])


@inlined
def _screen(rows: Array, column: Array, targets: Any, total: Array, rules: Any, work: Any) -> float:
    """Score each cut roughly, up to a constant of the node; forbidden cuts get minus infinity."""
    left, terms, last, weight = work.left, work.right, len(work.left) - 1, total[-1]
    entropy, top, value = rules.criterion == ENTROPY, -np.inf, column[rows[0]]
    passed = gathered = squares = 0.0
    for label in range(len(left)):
        left[label], squares = 0.0, squares + total[label] * total[label]
        terms[label] = _x_log_x(total[label]) if entropy else 0.0
    for p in range(1, len(rows)):
        row, previous, value = rows[uint64(p - 1)], value, column[rows[uint64(p)]]
        label, amount = targets.labels[row], targets.amounts[row]
        passed += targets.weights[row]
        on_left, on_right = larger(passed, 1e-8 * weight), larger(weight - passed, 1e-7 * weight)
        if entropy:
            left[label] = has = left[label] + amount
            term = _x_log_x(has) + _x_log_x(total[label] - has)
            gathered, terms[label] = gathered + (term - terms[label]), term
            score = gathered - _x_log_x(on_left) - _x_log_x(on_right)
        elif last <= 1:
            gathered += amount * label if last else amount
            rest = total[uint64(last)] - gathered
            score = (gathered * gathered * on_right + rest * rest * on_left) / (on_left * on_right)
        else:
            both, left[label] = 2 * left[label] + amount, left[label] + amount
            gathered += amount * both
            squares -= amount * (2 * total[label] - both)
            score = (gathered * on_right + squares * on_left) / (on_left * on_right)
        allowed = (value > previous + SAME_VALUE) & (min(p, len(rows) - p) >= rules.min_leaf)
        work.scores[uint64(p)] = score = larger(score, -1e200) + PENALTIES[uint64(allowed)]
        top = larger(score, top)
    return top


@inlined
def _advance(
    rows: Array, at: int, to: int, targets: Any, total: Array, work: Any, on_left: float
) -> float:
    """Move the cut from `at` to `to`, summing from the nearer side; return the left weight."""
    forward, left = to - at <= len(rows) - to, work.left
    if at == 0 or not forward:
        on_left = 0.0 if forward else total[-1]
        for label in range(len(left)):
            left[label] = 0.0 if forward else total[label]
    p, step = (at, 1) if forward else (len(rows) - 1, -1)
    for _ in range(to - at if forward else len(rows) - to):
        row, p = rows[uint64(p)], p + step
        left[targets.labels[row]] += step * targets.amounts[row]
        on_left += step * targets.weights[row]
    return on_left


@inlined
def _impurity(sums: Array, weight: float, squares: float, criterion: int) -> float:
    if criterion == SQUARED_ERROR:
        return squares / weight - (sums[0] / weight) * (sums[0] / weight)
    result = 0.0
    for label in range(len(sums)):
        if criterion == GINI:
            result += sums[label] * sums[label]
        elif sums[label] > 0:
            result -= sums[label] / weight * (math.log(sums[label] / weight) / math.log(2.0))
    return 1.0 - result / (weight * weight) if criterion == GINI else result


@kernel
def grow(
    columns: Any, targets: Any, rules: Any, state: int, work: Any, nodes: Array, sums: Array
) -> int:
    """Fill `nodes` and their `sums` (by label, then in all); return their number, 0 to give up."""
    everyone, places, taken, marks, members, keys, scores, features, constants, left, right = work
    criterion, sparse, size, grand_total = rules.criterion, len(columns.bits) > 0, 0, 0.0
    for row in range(len(targets.weights)):
        everyone[size], size = row, size + (targets.weights[row] != 0)
        grand_total += targets.weights[row]
    for feature in range(len(features)):
        features[feature] = feature
    root, current, count, noise = nodes[0], 0, 1, 0.0
    root.start, root.end, root.depth, root.constants, root.next = 0, size, 0, 0, -1
    while current >= 0:
        node, total = nodes[current], sums[current]
        rows, node.child, current = everyone[node.start : node.end], 0, int64(node.next)
        size, weight, squares = len(rows), 0.0, 0.0
        total[:] = 0.0
        for p in range(size):
            amount = targets.amounts[rows[p]]
            total[targets.labels[rows[p]]] += amount
            weight, squares = weight + targets.weights[rows[p]], squares + amount * amount
        total[-1], scale = weight, squares if criterion == SQUARED_ERROR else weight
        tolerance = scale * (4e-9 * size + (3e-4 if criterion == ENTROPY else 1e-6))
        if node.depth == 0:
            node.impurity, noise = _impurity(total[:-1], weight, squares, criterion), 1e-10 * scale
        if node.depth >= rules.max_depth or size < rules.min_split:
            continue
        if targets.wary and abs(node.impurity - EPSILON) * weight <= noise:
            return 0
        if node.impurity <= EPSILON:
            continue
        crowded = not (sparse or rules.random) and 5 * size > len(targets.weights)
        if sparse or crowded:
            members[:] = 0
            for p in range(size):
                members[rows[p] >> 6] |= 1 << (rows[p] & 63)
                places[rows[p]] = p

        # Features are drawn without replacement; those known to be constant lie at the front.
        known, drawn, found, visited, undrawn = int64(node.constants), 0, 0, 0, len(features)
        best, second, bar, best_cut, feature, threshold = -np.inf, -np.inf, -1e300, int64(0), 0, 0.5
        while undrawn > known + found and visited < max(rules.max_features, found + drawn + 1):
            visited, state = visited + 1, _xorshift(state)
            pick = drawn + (state & 0x7FFFFFFF) % (undrawn - found - drawn)
            if pick < known:
                features[drawn], features[pick], drawn = features[pick], features[drawn], drawn + 1
                continue
            pick += found
            feature, first = int64(features[pick]), 0
            column = columns.values[0 if sparse else feature]
            if sparse:
                first = _ones_last(rows, columns.bits[feature], members, places)
                low, high = np.float32(first == 0), np.float32(first < size)
            elif rules.random:
                low = high = column[rows[0]]
                for p in range(size):
                    low, high = -larger(-low, -column[rows[p]]), larger(high, column[rows[p]])
            else:
                if crowded and not targets.replay[feature]:
                    for row in columns.order[feature]:
                        keys[uint64(first)] = row
                        first += members[row >> 6] >> (row & 63) & 1
                    for p in range(size):
                        rows[p] = keys[p]
                else:
                    if size > 15 and targets.replay[feature]:
                        _scramble(rows, columns.ranks[feature], keys, places)
                    _sort(rows, columns.ranks[feature], places, taken, marks)
                low, high = column[rows[0]], column[rows[size - 1]]
            constant = high <= low + SAME_VALUE
            found, undrawn = found + int64(constant), undrawn - (not constant)
            aside = known + found - 1 if constant else undrawn
            features[pick], features[aside] = features[aside], feature
            if constant:
                continue
            if rules.random:
                state = _xorshift(state)
            if rules.random and not sparse:
                threshold = (np.float64(high) - low) * (state & 0x7FFFFFFF) / 0x7FFFFFFF + low
                threshold = np.float64(low) if threshold == high else threshold
                first = _partition(rows, column, threshold, keys, targets.stepwise)
            if sparse or rules.random:
                last, scores[first] = first * (min(first, size - first) >= rules.min_leaf), 0.0
            else:
                top = _screen(rows, column, targets, total, rules, work)
                bar = larger(top - tolerance, bar) if weight > 1e-80 else bar  # Cubes underflow.
                first, last = 1, size - 1 if top >= bar else 0
            at, on_left = int64(0), 0.0
            for cut in range(first, last + 1):
                if scores[uint64(cut)] < (-1e300 if targets.stepwise else bar):
                    continue
                at, on_left = cut, _advance(rows, at, cut, targets, total, work, on_left)
                on_right = weight - on_left
                if scores[uint64(cut)] < bar or on_left < 0 or on_right < 0:
                    continue
                for label in range(len(left)):
                    right[label] = total[label] - left[label]
                if criterion == SQUARED_ERROR:
                    merit = left[0] * left[0] / on_left + right[0] * right[0] / on_right
                else:
                    merit = -on_right * _impurity(right, on_right, squares, criterion)
                    merit -= on_left * _impurity(left, on_left, squares, criterion)
                second = larger(best if merit > best else merit, second)
                if merit > best:
                    if not (sparse or rules.random):
                        threshold = column[rows[cut - 1]] / 2.0 + column[rows[cut]] / 2.0
                    best, best_cut, node.feature, node.threshold = merit, cut, feature, threshold
        for p in range(known + found):
            features[p] = constants[p] = constants[p] if p < known else features[p]
        if not best_cut:
            continue

        if sparse:
            _ones_last(rows, columns.bits[node.feature], members, places)
            for p in range(best_cut, size - 1):
                rows[p], rows[p + 1] = rows[p + 1], rows[p]
        elif not rules.random or feature != node.feature:
            _partition(rows, columns.values[node.feature], node.threshold, keys, targets.stepwise)
        on_left = _advance(rows, int64(0), best_cut, targets, total, work, 0.0)
        on_right, squares_left, one, two = weight - on_left, 0.0, nodes[count], nodes[count + 1]
        for p in range(best_cut if criterion == SQUARED_ERROR else 0):
            squares_left += targets.amounts[rows[p]] * targets.amounts[rows[p]]
        for label in range(len(left)):
            right[label] = total[label] - left[label]
        one.impurity = _impurity(left, on_left, squares_left, criterion)
        two.impurity = _impurity(right, on_right, squares - squares_left, criterion)
        gain = node.impurity - on_right / weight * two.impurity - on_left / weight * one.impurity
        if targets.wary and not (gain * weight > noise and best - second > noise):
            return 0
        if weight / grand_total * gain + EPSILON < 0:
            continue
        one.start, one.end, one.next = node.start, node.start + best_cut, count + 1
        two.start, two.end, two.next = one.end, node.end, current
        one.depth, one.constants = two.depth, two.constants = node.depth + 1, known + found
        node.child, current, count = count, count, count + 2
    return count
