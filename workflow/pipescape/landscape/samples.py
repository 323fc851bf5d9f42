"""Independent random samples of a space."""

from pipescape.grammar.space import Space
from pipescape.grammar.symbols import Pipeline


def draw_sample(space: Space, number: int, size: int, seed: int) -> list[Pipeline]:
    """Each sample has a stream of its own, so more or larger samples only add pipelines."""
    return space.sample(size, (seed, "sample", number))
