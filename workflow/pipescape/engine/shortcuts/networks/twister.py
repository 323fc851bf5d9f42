"""The uniform numbers of NumPy's `RandomState`, a block of the Mersenne Twister at a time."""

import numpy as np

from pipescape.engine.shortcuts.networks.compiling import traced
from pipescape.engine.shortcuts.networks.lanes import INTEGERS, LANES, Array, steps, where

WORDS = 624
BLOCK = WORDS // 2
"""Uniform numbers in a block: each takes two words."""


def take_over(random: np.random.RandomState) -> tuple[np.ndarray, np.ndarray]:
    """The words of a generator that has drawn only floats, and the rest of its current block."""
    state = random.get_state(legacy=False)["state"]
    return state["key"], random.random_sample((WORDS - state["pos"]) // 2)


@traced
def next_block(words: Array, uniforms: Array) -> None:
    """Advance the state and write its `BLOCK` numbers.

    `words` is twice as long as the state. New words go to both halves, so no index wraps around.
    """
    for i in steps(words.size // 2, 2 * LANES):
        joined = (words[i] & 0x80000000) | (words[i + 1] & 0x7FFFFFFF)
        word = words[i + 397] ^ (joined >> 1)
        words[i] = words[i + WORDS] = word = where((joined & 1) > 0, word ^ 0x9908B0DF, word)
        word ^= word >> 11
        word ^= (word << 7) & 0x9D2C5680
        word ^= (word << 15) & 0xEFC60000
        pair = (word ^ (word >> 18)).view(INTEGERS)
        uniforms[i >> 1] = (((pair & 0xFFFFFFE0) << 21) | (pair >> 38)).to_floats() * 2.0**-53
