"""The linear support vector machine with an L1 penalty, by liblinear's steps on dense columns."""

from collections.abc import Hashable, Iterator, Sequence
from numbers import Integral

import numpy as np
from sklearn.svm import LinearSVC

from pipescape.engine.fitting.fold import Fold
from pipescape.engine.shortcuts.linear.descent import Draws, descend_squared_hinge, seed_of
from pipescape.engine.shortcuts.linear.scores import liblinear_labels, with_bias
from pipescape.engine.shortcuts.registry import Estimator, family

MAX_ITER = 10_000
"""The random numbers of a whole run are drawn ahead."""


def _kind(model: Estimator) -> Hashable | None:
    primal = (model.penalty, model.loss, model.multi_class) == ("l1", "squared_hinge", "ovr")
    usual = model.class_weight in (None, "balanced") and model.max_iter <= MAX_ITER
    seeded = isinstance(model.random_state, Integral)
    return () if primal and model.dual in (False, "auto") and usual and seeded else None


@family(LinearSVC, key=_kind)
def predict_l1_svc(members: Sequence[Estimator], fold: Fold) -> Iterator[tuple[int, np.ndarray]]:
    """Holds where `l1_svc_weights` does; a member with a close call is left out."""
    for position, model in enumerate(members):
        weights = l1_svc_weights(model, fold)
        if weights is not None and (labels := liblinear_labels(model, fold, weights)) is not None:
            yield position, labels


def l1_svc_weights(model: Estimator, fold: Fold) -> np.ndarray | None:
    """liblinear's to rounding error, bias last, for a seeded model and dense data; else None."""
    classes, y, counts = np.unique(fold.y, return_inverse=True, return_counts=True)
    if _kind(model) is None or not fold.dense or len(classes) < 2 or np.abs(fold.X).max() > 1e30:
        return None
    columns = np.ascontiguousarray(with_bias(model, fold.X).T)
    n_features, n_rows = columns.shape
    balance = n_rows / (len(counts) * counts) if model.class_weight else np.ones(len(counts))
    draws, binary = Draws(seed_of(model.random_state)), len(classes) == 2
    weights = np.zeros((len(classes), n_features))
    for target in range(binary, len(classes)):
        positive = y == target
        used = descend_squared_hinge(
            columns * np.where(positive, 1.0, -1.0),
            model.C * np.where(positive, balance[target], balance[0] if binary else 1.0),
            np.ones(n_rows),
            weights[target],
            np.arange(n_features),
            draws.ahead(model.max_iter, n_features),
            model.tol * min(counts[target], n_rows - counts[target]) / n_rows,
            model.max_iter,
        )
        draws.discard(used)
    return weights[binary:]
