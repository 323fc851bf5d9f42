"""Evaluate pipelines with a custom task's own code, under the engine's limits."""

import math
import random
from collections.abc import Sequence

import numpy as np

from pipescape.engine.custom import CustomTask
from pipescape.engine.fitting.evaluator import failure
from pipescape.engine.fitting.step import Step
from pipescape.engine.guard import Guard
from pipescape.engine.results import Fit, Result, timed_out
from pipescape.steps.calls import Call, to_calls


class CustomEvaluator:
    """Stands in for Evaluator. The task shares work itself, so there are no fits to pass on."""

    def __init__(self, task: CustomTask, guard: Guard) -> None:
        task.prepare()
        self.task = task
        self.guard = guard
        self.fits: dict[bytes, Fit] = {}
        self.news: dict[bytes, Fit] = {}

    def step(self, text: str) -> Step:
        return Step(to_calls(text)[0], text.encode(), native=False)

    def evaluate(self, prefix: Sequence[Step], members: Sequence[Step]) -> list[Result]:
        return [self._score([step.estimator for step in (*prefix, last)]) for last in members]

    def _score(self, steps: list[Call]) -> Result:
        np.random.seed(self.task.seed)
        random.seed(self.task.seed)
        self.task.borrowed_seconds = 0.0
        with self.guard.watching(0.0):
            try:
                result = _scored(self.task.score(steps))
            except Exception as error:
                result = Result(*failure(error, 0.0)[:2])
            seconds = self.guard.elapsed() + self.task.borrowed_seconds
        if seconds > self.guard.timeout:
            return timed_out(self.guard.timeout)
        return result._replace(cpu_seconds=seconds)


def _scored(answer: float | tuple[float, float]) -> Result:
    scores = tuple(map(float, answer if isinstance(answer, tuple) else (answer,)))
    if not all(map(math.isfinite, scores)):
        raise ValueError("the score is not a finite number")
    validation, test = scores if len(scores) > 1 else (*scores, math.nan)
    return Result("ok", None, validation, test, 0.0, (validation,), (test,))
