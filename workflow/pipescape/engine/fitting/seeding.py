"""The study's seed, for the randomness that no `random_state` reaches."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

BIT_GENERATORS: Any = np.random.bit_generator


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed the global generators for a while, so that draws inside and outside are independent."""
    numpy_state, python_state = np.random.get_state(), random.getstate()
    np.random.seed(seed)
    random.seed(int(seed))
    try:
        with seeded_entropy(seed):
            yield
    finally:
        np.random.set_state(numpy_state)
        random.setstate(python_state)


@contextmanager
def seeded_entropy(seed: int) -> Iterator[None]:
    """Let NumPy generators that are given no seed draw one from ours, and not from the system.

    SciPy's ARPACK restarts from such a generator when asked for more vectors than a matrix's rank.
    """
    system = BIT_GENERATORS.randbits
    BIT_GENERATORS.randbits = random.Random(int(seed)).getrandbits
    try:
        yield
    finally:
        BIT_GENERATORS.randbits = system
