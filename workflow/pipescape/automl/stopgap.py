"""A model made at once and in this process, for when no candidate ends in time."""

import time
from typing import NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline

from pipescape.automl.validation import interleaved
from pipescape.steps.build import to_sklearn

TREES = 200
CELLS_A_SECOND = 2_000_000
"""A sample is used where one tree on the whole table would take too long."""


class Stopgap(NamedTuple):
    text: str
    model: Pipeline
    rows: int
    whole_seconds: float
    """What all its trees on every row would cost: a yardstick of this table on this machine."""


def stopgap(X: np.ndarray, y: np.ndarray, seconds: float, seed: int) -> Stopgap:
    """Extra trees, as many as `seconds` allow."""
    deadline = time.monotonic() + seconds
    most = max(int(seconds * CELLS_A_SECOND / max(X.shape[1], 50)), 2 * (y.max() + 1))
    rows = interleaved(np.arange(len(y)), y, np.random.default_rng(seed))[:most]
    text = "SimpleImputer(keep_empty_features=True) -> ExtraTreesClassifier(n_estimators={})"
    model = to_sklearn(text.format(1), seed)
    filled = model[0].fit_transform(X[rows])
    forest = model[1].set_params(warm_start=True)
    cpu, count, more = time.thread_time(), 0, 1
    while more > 0:
        started = time.monotonic()
        count += more
        forest.set_params(n_estimators=count).fit(filled, y[rows])
        now = time.monotonic()
        more = min(int((deadline - now) * more / (now - started)), 3 * count, TREES - count)
    whole = (time.thread_time() - cpu) * TREES / count * len(y) / len(rows)
    return Stopgap(text.format(count), model, len(rows), whole)
