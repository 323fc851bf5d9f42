"""A custom task for timing the interfaces."""

from pipescape import Call, CustomTask


class Length(CustomTask):
    """Costs nothing itself, so all that is timed is pipescape's."""

    def score(self, steps: list[Call]) -> float:
        return sum(len(step.text) for step in steps)
