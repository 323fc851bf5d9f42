"""Naive Bayes without the checks of its input, which cost several times its arithmetic."""

import copy
from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.naive_bayes import BernoulliNB, ComplementNB, GaussianNB, MultinomialNB

from pipescape.engine.fitting.fold import Fold
from pipescape.engine.shortcuts.registry import Estimator, family


@family(BernoulliNB, ComplementNB, MultinomialNB, key=lambda model: ())
def predict_discrete(members: Sequence[Estimator], fold: Fold) -> Iterator[tuple[int, np.ndarray]]:
    """Holds for dense data: the estimator's own methods run on the checked matrices."""
    if not fold.dense:
        return
    classes = np.unique(fold.y)
    indicators = (fold.y[:, None] == classes).astype(np.int64)
    for position, model in enumerate(map(copy.copy, members)):
        X, *held_out = fold.matrices
        if getattr(model, "binarize", None) is not None:
            X, *held_out = ((matrix > model.binarize).astype(float) for matrix in fold.matrices)
        model.classes_, model.n_features_in_ = classes, X.shape[1]
        model._init_counters(len(classes), X.shape[1])
        model._count(X, indicators)
        model._update_feature_log_prob(model._check_alpha())
        model._update_class_log_prior(model.class_prior)
        yield position, _likeliest(model, held_out)


@family(GaussianNB, key=lambda model: () if model.priors is None else None)
def predict_gaussian(members: Sequence[Estimator], fold: Fold) -> Iterator[tuple[int, np.ndarray]]:
    """Holds for dense data and priors taken from it."""
    if not fold.dense:
        return
    classes, counts = np.unique(fold.y, return_counts=True)
    groups = [fold.X[fold.y == label] for label in classes]
    means = np.array([rows.mean(axis=0) for rows in groups])
    variances = np.array([rows.var(axis=0) for rows in groups])
    for position, model in enumerate(map(copy.copy, members)):
        model.classes_, model.class_prior_, model.theta_ = classes, counts / counts.sum(), means
        model.var_ = variances + model.var_smoothing * fold.X.var(axis=0).max()
        yield position, _likeliest(model, fold.held_out)


def _likeliest(model: Estimator, held_out: Sequence[np.ndarray]) -> np.ndarray:
    winners = [model._joint_log_likelihood(matrix).argmax(axis=1) for matrix in held_out]
    return model.classes_[np.concatenate(winners)]
