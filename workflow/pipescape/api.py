"""Evaluate pipelines from Python."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from pipescape.data.frames import as_arrays
from pipescape.data.split import assign_folds
from pipescape.engine.engine import Engine
from pipescape.engine.fitting.task import Task
from pipescape.engine.results import results_table
from pipescape.engine.settings import Evaluation
from pipescape.errors import UserError
from pipescape.grammar.symbols import Pipeline
from pipescape.progress import bar

MAX_PIPELINES = 2_000_000


def evaluate(
    pipelines: Iterable[Pipeline | str] | Pipeline | str,
    X: Any,
    y: Any,
    seed: int = 0,
    *,
    groups: Any = None,
    n_jobs: int = 1,
    cache: str | os.PathLike[str] | None = None,
    progress: bool = True,
    **evaluation: Any,
) -> pd.DataFrame:
    """One row for each distinct pipeline, in order of first appearance, as in evaluations.parquet.

    The other keywords are those under the config's `evaluation`. `n_jobs=-1` uses every core.
    Nothing is written unless `cache` names a folder.

    >>> from sklearn.datasets import load_iris
    >>> evaluate(["StandardScaler() -> GaussianNB()"], *load_iris(return_X_y=True)).status.item()
    'ok'
    """
    settings = Evaluation.checked(evaluation)
    texts = _distinct_texts([pipelines] if isinstance(pipelines, str | Pipeline) else pipelines)
    X, y = as_arrays(X, y)
    folds = assign_folds(
        y, test_fraction=settings.test_fraction, folds=settings.folds, seed=seed, groups=groups
    )
    task = Task.from_folds(X, y, folds, settings.metric, seed)
    folder = None if cache is None else Path(cache)
    with (
        Engine(task, settings, folder, worker_count(n_jobs)) as engine,
        bar(len(texts), enabled=progress) as shown,
    ):
        return results_table(texts, engine.evaluate(texts, shown.update)).to_pandas()


def worker_count(n_jobs: int) -> int:
    return n_jobs if n_jobs > 0 else max((os.cpu_count() or 1) + 1 + n_jobs, 1)


def _distinct_texts(pipelines: Iterable[Pipeline | str]) -> list[str]:
    if getattr(pipelines, "size", 0) > MAX_PIPELINES:
        raise UserError(
            f"evaluate takes {MAX_PIPELINES:,} pipelines at most. Pass a sample, or run a study."
        )
    return list(dict.fromkeys(map(str, pipelines)))
