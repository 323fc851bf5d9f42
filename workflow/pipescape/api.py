"""Evaluate pipelines from Python."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from pipescape.data.frames import as_inputs
from pipescape.data.split import assign_folds
from pipescape.engine.custom import CustomTask, check_task
from pipescape.engine.engine import Engine
from pipescape.engine.fitting.task import Task
from pipescape.engine.results import results_table
from pipescape.engine.settings import DEFAULT_METRICS, Evaluation, Limits
from pipescape.errors import UserError
from pipescape.grammar.symbols import Pipeline
from pipescape.progress import bar
from pipescape.steps.calls import called_names

MAX_PIPELINES = 2_000_000


def evaluate(
    pipelines: Iterable[Pipeline | str] | Pipeline | str,
    X: Any = None,
    y: Any = None,
    seed: int = 0,
    *,
    task: str | CustomTask = "classification",
    groups: Any = None,
    n_jobs: int = 1,
    cache: str | os.PathLike[str] | None = None,
    progress: bool = True,
    **evaluation: Any,
) -> pd.DataFrame:
    """One row for each distinct pipeline, in order of first appearance, as in evaluations.parquet.

    `X` is a table, a sparse matrix or a sequence of texts. `task` may also be "regression", or an
    instance of a CustomTask, which has its own data and seed.
    The other keywords are those under the config's `evaluation`. `n_jobs=-1` uses every core.
    Nothing is written unless `cache` names a folder.

    >>> from sklearn.datasets import load_iris
    >>> evaluate(["StandardScaler() -> GaussianNB()"], *load_iris(return_X_y=True)).status.item()
    'ok'
    """
    texts = _distinct_texts([pipelines] if isinstance(pipelines, str | Pipeline) else pipelines)
    problem: Task | CustomTask
    if isinstance(task, CustomTask):
        if seed or any(given is not None for given in (X, y, groups)):
            raise UserError("A custom task has its own data and seed. Give them to its class.")
        problem, limits = task, Limits.checked(evaluation)
        check_task(task, called_names(texts))
    elif isinstance(task, str) and task in DEFAULT_METRICS:
        limits = settings = Evaluation.checked({"metric": DEFAULT_METRICS[task]} | evaluation)
        problem = _split_task(X, y, groups, task == "regression", settings, seed)
    else:
        raise UserError(
            f"task is {task!r}. Give 'classification', 'regression' or an instance of a CustomTask."
        )
    folder = None if cache is None else Path(cache)
    with (
        Engine(problem, limits, folder, worker_count(n_jobs)) as engine,
        bar(len(texts), enabled=progress) as shown,
    ):
        results = engine.evaluate(texts, shown.update)
    if isinstance(problem, Task) and not any(result.ok for result in results):
        _refuse_misfits(texts, problem)
    return results_table(texts, results).to_pandas()


def _split_task(
    X: Any, y: Any, groups: Any, regression: bool, settings: Evaluation, seed: int
) -> Task:
    X, y = as_inputs(X, y, regression=regression)
    shares = settings.model_dump(include={"test_fraction", "folds"})
    folds = assign_folds(y, seed=seed, groups=groups, stratified=not regression, **shares)
    return Task.from_folds(X, y, folds, settings.metric, seed, regression)


def _refuse_misfits(texts: list[str], task: Task) -> None:
    """On a table to classify, each row's own error says enough."""
    text = task.X.ndim == 1
    if text or task.regression:
        from pipescape.steps.suiting import misfit

        if reason := misfit(texts, text=text, regression=task.regression):
            raise UserError(f"The batch does not suit the data: {reason}.")


def worker_count(n_jobs: int) -> int:
    return n_jobs if n_jobs > 0 else max((os.cpu_count() or 1) + 1 + n_jobs, 1)


def _distinct_texts(pipelines: Iterable[Pipeline | str]) -> list[str]:
    if getattr(pipelines, "size", 0) > MAX_PIPELINES:
        raise UserError(
            f"evaluate takes {MAX_PIPELINES:,} pipelines at most. Pass a sample, or run a study."
        )
    return list(dict.fromkeys(map(str, pipelines)))
