"""Successive halving: screen many pipelines cheaply, and evaluate the best few in full."""

from collections.abc import Sequence
from typing import Any

from pydantic import Field

from pipescape.grammar.space import Space
from pipescape.grammar.symbols import Pipeline
from pipescape.search.optimizer import Optimizer, best_of, unseen
from pipescape.settings import Settings


class Halving(Optimizer):
    """Each bracket draws pipelines, and promotes one in `factor` to `factor` times the fidelity.

    The first bracket has one rung and each later one a rung more, up to `rungs`, so that even a
    short run has a full score. Without fidelities, every bracket has one: a random search that
    avoids repeats.
    """

    class Options(Settings):
        factor: int = Field(3, ge=2, le=10)
        rungs: int = Field(3, ge=1, le=5)

    def __init__(self, space: Space, seed: int, **settings: Any) -> None:
        super().__init__(space, seed, **settings)
        self._finished: set[Pipeline] = set()
        self._promoted: list[Pipeline] = []
        self._brackets = 0
        self._rungs_left = 0

    def ask(self) -> list[Pipeline]:
        batch = self._promoted or self._new_bracket()
        self.fidelity = 1 / self.options.factor**self._rungs_left
        return batch

    def tell(self, pipelines: Sequence[Pipeline], scores: Sequence[float]) -> None:
        if self._rungs_left:
            self._rungs_left -= 1
            self._promoted = best_of(pipelines, scores, self.options.factor**self._rungs_left)
        else:
            self._finished.update(pipelines)
            self._promoted = []

    def _new_bracket(self) -> list[Pipeline]:
        self._rungs_left = min(self._brackets, self.options.rungs - 1) if self.has_fidelities else 0
        self._brackets += 1
        size = self.options.factor**self._rungs_left
        return list(dict.fromkeys(unseen(self.draw, self._finished) for _ in range(size)))
