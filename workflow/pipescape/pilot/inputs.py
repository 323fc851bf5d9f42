"""A study's datasets and spaces, in memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pipescape.config import SpaceSpec, Study, load_study
from pipescape.data.load import load_dataset
from pipescape.data.split import assign_folds, rare_classes
from pipescape.data.summary import describe
from pipescape.engine.fitting.task import Task
from pipescape.errors import UserError
from pipescape.grammar.space import Space
from pipescape.study.checks import check_study
from pipescape.study.spaces import expand
from pipescape.study.startup import allow_local_modules


@dataclass(frozen=True)
class Inputs:
    """One dataset with each of the study's spaces."""

    name: str
    description: str
    task: Task
    spaces: list[tuple[SpaceSpec, Space]]


def checked_study(path: Path | None, **changes: object) -> Study:
    study = load_study(path).model_copy(update=changes)
    allow_local_modules(study, [path] if path else [])
    check_study(study)
    return study


def study_inputs(study: Study) -> Iterator[Inputs]:
    evaluation, geometry = study.evaluation, study.geometry.model_dump()
    for spec in study.datasets:
        dataset = load_dataset(spec, openml_server=study.openml_server)
        X, y = (
            np.ascontiguousarray(dataset.table.iloc[:, :-1]),
            dataset.table.iloc[:, -1].to_numpy(),
        )
        try:
            folds = assign_folds(y, groups=dataset.groups, **study.split(spec.name))
        except UserError as error:
            raise UserError(f"Dataset {spec.name}: {error}") from None
        lines = describe(spec.name, dataset.summary), rare_classes(y, folds)
        shape = dataset.summary["features"], dataset.summary["missing_values"]
        yield Inputs(
            spec.name,
            "\n  ".join(filter(None, lines)),
            Task.from_folds(X, y, folds, evaluation.metric, study.seed),
            [
                (each, expand(each.model_dump() | geometry, *shape, **geometry))
                for each in study.spaces
            ],
        )
