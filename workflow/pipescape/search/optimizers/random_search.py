"""Random search."""

from collections.abc import Sequence

from pipescape.grammar.symbols import Pipeline
from pipescape.search.optimizer import Optimizer

BATCH = 20


class RandomSearch(Optimizer):
    """Top-down draws, with replacement."""

    def ask(self) -> list[Pipeline]:
        return [self.draw() for _ in range(BATCH)]

    def tell(self, pipelines: Sequence[Pipeline], scores: Sequence[float]) -> None:
        """Scores change nothing."""
