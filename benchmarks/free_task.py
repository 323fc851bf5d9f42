"""A custom task for timing the interfaces."""

from collections.abc import Sequence

from pipescape import Call, CustomTask


class Length(CustomTask):
    """Costs nothing itself, so all that is timed is pipescape's."""

    def score(self, steps: Sequence[Call]) -> float:
        return sum(len(step.text) for step in steps)
