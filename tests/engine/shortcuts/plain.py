"""What shortcuts are tested against: scikit-learn's own fit on the same fold."""

import copy
import warnings

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import train_test_split

from pipescape.engine.fitting.fold import Fold


def make_fold(X, y, seed=0):
    y = np.unique(y, return_inverse=True)[1]
    train, rest = train_test_split(np.arange(len(y)), test_size=0.4, random_state=seed)
    X = X.astype(float)
    return Fold(X[train], y[train], (X[rest[::3]], X[np.delete(rest, np.s_[::3])]))


def plain_labels(estimator, fold):
    X, *held_out = copy.deepcopy(fold.matrices)
    with warnings.catch_warnings(action="ignore"):
        model = clone(estimator).fit(X, fold.y)
        return np.concatenate([model.predict(rows) for rows in held_out])


def plain_outputs(estimator, fold):
    X, *held_out = copy.deepcopy(fold.matrices)
    with warnings.catch_warnings(action="ignore"):
        model = clone(estimator)
        return [model.fit_transform(X, fold.y), *map(model.transform, held_out)]


def assert_answers_all(predict, members, fold):
    """The family answers every member, with the plain fit's labels."""
    answers = dict(predict(members, fold))
    assert sorted(answers) == list(range(len(members)))
    for position, member in enumerate(members):
        np.testing.assert_array_equal(answers[position], plain_labels(member, fold), repr(member))
