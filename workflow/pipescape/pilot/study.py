"""The cost of a study's landscapes: their evaluations, and the jobs that carry them."""

import os
from collections.abc import Iterator
from dataclasses import replace

from pipescape.config import SpaceSpec, Study
from pipescape.engine.engine import Engine
from pipescape.pilot.cost import Estimate, Workload, estimate
from pipescape.pilot.inputs import Inputs

OTHER_JOBS = 4
"""A landscape's lighter jobs together cost about as much as starting this many shards."""


def estimates(study: Study, inputs: Inputs, seconds: float) -> Iterator[tuple[str, Estimate]]:
    for entry, space in inputs.spaces:
        with Engine(inputs.task, study.evaluation) as engine:
            cost = estimate(Workload(study, entry, space), engine, seconds)
        starting = (_shards(study, entry) + OTHER_JOBS) * _start_up_seconds(study, inputs)
        yield entry.name, replace(cost, cpu_seconds=cost.cpu_seconds + starting)


def _shards(study: Study, entry: SpaceSpec) -> int:
    shards, walks = study.evaluation.shards, study.walks
    if entry.enumerate:
        return shards
    stages = bool(study.samples.count) + bool(walks.count and walks.neighbours)
    return stages * shards + min(shards, walks.count)


def _start_up_seconds(study: Study, inputs: Inputs) -> float:
    """A job's imports take about as long as its worker's."""
    before = sum(os.times()[2:4])
    with Engine(replace(inputs.task, splits=inputs.task.splits[:1]), study.evaluation) as engine:
        engine.evaluate(["DummyClassifier()"])
    return 2 * (sum(os.times()[2:4]) - before)
