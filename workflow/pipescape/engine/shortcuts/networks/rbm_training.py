"""Persistent contrastive divergence, with the arithmetic and random stream of `BernoulliRBM`."""

from typing import NamedTuple

import numpy as np
from numba import types

from pipescape.engine.shortcuts.networks.compiling import (
    MATRIX,
    STRIDED,
    VECTOR,
    kernel,
    padded,
    padded_copy,
    traced,
)
from pipescape.engine.shortcuts.networks.lanes import LANES, Array, Value, steps
from pipescape.engine.shortcuts.networks.logistic import (
    POWERS,
    apply_expit,
    draw,
    draw_from_logits,
)
from pipescape.engine.shortcuts.networks.products import CHAINED, column_sums, find_order, product
from pipescape.engine.shortcuts.networks.twister import BLOCK, WORDS, next_block, take_over


class State(NamedTuple):
    """All that one epoch hands to the next."""

    weights: np.ndarray
    """One row a visible unit, one column a hidden unit."""
    hidden_bias: np.ndarray
    visible_bias: np.ndarray
    particles: np.ndarray
    """The hidden units of the persistent chains, one row a chain."""
    words: np.ndarray
    unused_uniforms: np.ndarray


def initial_state(visible: int, hidden: int, batch_size: int, seed: int) -> State:
    random = np.random.RandomState(seed)
    weights = random.normal(0, 0.01, (hidden, visible)).T
    particles = np.zeros((batch_size, hidden))
    return State(weights, np.zeros(hidden), np.zeros(visible), particles, *take_over(random))


def batch_sums(X: np.ndarray, batch_size: int) -> np.ndarray:
    tops = range(0, len(X), batch_size)
    return padded_copy(np.array([X[top : top + batch_size].sum(axis=0) for top in tops]))


def train(state: State, X: np.ndarray, sums: np.ndarray, rate: float, epochs: int) -> State:
    """The state after more epochs on `X`, whose `batch_sums` are given."""
    weights, hidden_bias, visible_bias, particles = map(padded_copy, state[:4])
    (batch_size, hidden), visible = particles.shape, len(weights)
    words = np.tile(state.words, 2)
    uniforms = padded(batch_size * (visible + hidden) + BLOCK)
    uniforms[: len(state.unused_uniforms)] = state.unused_uniforms
    dreams, activity = padded(batch_size, visible), padded(batch_size, hidden)
    orders = [
        (find_order(batch, weights), find_order(batch.T, activity[: len(batch)]))
        for batch in (X[:batch_size], X[(len(sums) - 1) * batch_size :])
    ]
    orders.append((find_order(dreams, weights), find_order(activity.T, dreams)))
    start, stop = _run_epochs(
        *(X, sums, rate, epochs, np.array(orders)),
        *(weights, padded_copy(weights.T), hidden_bias, visible_bias, particles),
        *(words, uniforms, len(state.unused_uniforms)),
        *(dreams, activity, padded(visible, hidden), padded(hidden, visible)),
        *(padded(hidden), padded(hidden), padded(visible), padded(max(visible, hidden))),
    )
    unused = uniforms[start:stop].copy()
    return State(weights, hidden_bias, visible_bias, particles, words[:WORDS].copy(), unused)


@kernel(
    *(STRIDED, MATRIX, types.float64, types.int64, types.int64[:, ::1]),
    *(MATRIX, MATRIX, VECTOR, VECTOR, MATRIX),
    *(types.uint32[::1], VECTOR, types.int64),
    *[MATRIX] * 4,
    *[VECTOR] * 4,
)
def _run_epochs(
    X: np.ndarray,
    sums: np.ndarray,
    rate: float,
    epochs: int,
    orders: np.ndarray,
    weights: np.ndarray,
    transposed: np.ndarray,
    hidden_bias: np.ndarray,
    visible_bias: np.ndarray,
    particles: np.ndarray,
    words: np.ndarray,
    uniforms: np.ndarray,
    stop: int,
    dreams: np.ndarray,
    activity: np.ndarray,
    positive: np.ndarray,
    negative: np.ndarray,
    positive_sums: np.ndarray,
    negative_sums: np.ndarray,
    dream_sums: np.ndarray,
    zeros: np.ndarray,
) -> tuple[int, int]:
    """Train in place, and return where the unused uniform numbers start and stop.

    `dreams` are the visible units that the chains draw. `orders` has a row each for a full batch,
    the last batch and the dreams, with the orders of the product by the weights and of the
    correlation. The arguments after `stop` are room to work in.
    """
    batch_size, start = len(particles), 0
    draws = dreams.size + particles.size
    for _ in range(epochs):
        for number in range(len(sums)):
            if stop - start < draws:
                stop -= start
                shift(uniforms[:stop], uniforms[start:])
                start = 0
                while stop < draws:
                    next_block(words, uniforms[stop:])
                    stop += BLOCK

            batch = X[number * batch_size : (number + 1) * batch_size]
            kind = 1 if number == len(sums) - 1 else 0
            response = activity[: len(batch)]
            product(batch, weights, hidden_bias, response, orders[kind, 0])
            # Only draws depend on this product, so its last bit does not matter.
            product(particles, transposed, visible_bias, dreams, CHAINED)
            apply_expit(response, POWERS)
            draw_from_logits(dreams, uniforms[start:], POWERS)
            product(batch.T, response, zeros, positive, orders[kind, 1])
            column_sums(response, positive_sums)

            product(dreams, weights, hidden_bias, activity, orders[2, 0])
            column_sums(dreams, dream_sums)
            apply_expit(activity, POWERS)
            product(activity.T, dreams, zeros, negative, orders[2, 1])
            column_sums(activity, negative_sums)
            draw(activity, uniforms[start + dreams.size :], particles)
            start += draws

            step = rate / len(batch)
            descend(weights, transposed, positive, negative, step)
            nudge(hidden_bias, positive_sums, negative_sums, step)
            nudge(visible_bias, sums[number], dream_sums, step)
    return start, stop


@traced
def shift(target: Array, source: Array) -> None:
    """Copy forward, a vector at a time and then an item at a time, as the two may overlap."""
    whole = target.size & -LANES
    for i in steps(whole):
        target[i] = source[i]
    for i in steps(target.size, 1, start=whole):
        target.set_item(i, source.item(i))


@traced
def descend(
    weights: Array, transposed: Array, positive: Array, negative: Array, step: Value
) -> None:
    visible, hidden = weights.shape
    for unit in steps(hidden, 1):
        for feature in steps(visible, 1):
            at, across = feature * hidden + unit, unit * visible + feature
            weight = weights.item(at) + step * (positive.item(at) - negative.item(across))
            weights.set_item(at, weight)
            transposed.set_item(across, weight)


@traced
def nudge(bias: Array, positive: Array, negative: Array, step: Value) -> None:
    for i in steps(bias.size):
        bias[i] += (positive[i] - negative[i]) * step
