"""The scikit-learn face of the search."""

import math
import time
from os import PathLike
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array, check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from pipescape.automl.encoding import Encoder
from pipescape.automl.options import Options
from pipescape.automl.search import search
from pipescape.automl.validation import Metric
from pipescape.data.limits import check_size
from pipescape.errors import UserError


class AutoClassifier(ClassifierMixin, BaseEstimator):
    """Searches a grammar for `seconds`, and predicts with an ensemble of what it found.

    Parameters
    ----------
    seconds : the time on the clock for `fit`, final fits included.
    n_jobs : worker processes; -1 for one a core.
    random_state : seeds the splits, the search and every estimator.
    scoring : a scikit-learn scorer, or its name.
    grammar : a shipped name or a path.
    optimizer, optimizer_settings : as in `pipescape.optimize`; by default, a tuner of its own.
    cv : "monte-carlo" (five 70/30 splits), a number of folds or a splitter; by default, as many
        folds as the time allows.
    racing : whether to drop a candidate that is behind, and to fit a dear one on fewer rows.
    ensemble : whether to average several pipelines, or take the best by `scoring`.
    trials : the most candidates.
    memory_mb : the memory of each worker.
    progress : whether to show a bar once `fit` has taken a few seconds.

    Attributes
    ----------
    leaderboard_ : a data frame of every candidate, best first.
    ensemble_ : its `members` each have a fitted scikit-learn `model` and a `weight`.

    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> AutoClassifier(seconds=1, random_state=0).fit(X, y).predict(X[[0, 149]])
    array([0, 2])
    """

    def __init__(
        self,
        seconds: float = 60,
        n_jobs: int | None = 2,
        random_state: Any = None,
        scoring: Any = "accuracy",
        *,
        grammar: str | PathLike[str] = "default",
        optimizer: str | type | None = None,
        optimizer_settings: dict[str, Any] | None = None,
        cv: Any = None,
        racing: bool = True,
        ensemble: bool = True,
        trials: int | None = None,
        memory_mb: int = 4096,
        progress: bool = True,
    ) -> None:
        self.seconds = seconds
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.scoring = scoring
        self.grammar = grammar
        self.optimizer = optimizer
        self.optimizer_settings = optimizer_settings
        self.cv = cv
        self.racing = racing
        self.ensemble = ensemble
        self.trials = trials
        self.memory_mb = memory_mb
        self.progress = progress

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rows with equal `groups` stay on one side of every split."""
        started = time.monotonic()
        options = Options.checked({name: getattr(self, name) for name in Options.model_fields})
        seed = int(check_random_state(self.random_state).randint(2**30))
        X, y = _tabular(X), _labels(y)
        validate_data(self, X, skip_check_array=True)
        check_consistent_length(X, y, groups)
        classes, codes = np.unique(y, return_inverse=True)
        if len(classes) == 1:
            raise UserError(f"y has one class, {classes[0]}; it needs two or more.")
        metric = Metric(self.scoring, classes)
        encoder = Encoder()
        matrix = encoder.fit_transform(X, codes, seed)
        found = search(matrix, codes, groups, metric, options, seed, started)
        self.ensemble_, self.leaderboard_ = found
        self.encoder_, self.classes_ = encoder, classes
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "ensemble_")
        X = _tabular(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        return self.ensemble_.predict_proba(self.encoder_.transform(X))

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


def _tabular(X: Any) -> Any:
    """A data frame as it is, and anything else as a dense array."""
    if isinstance(X, pd.DataFrame) and X.size:
        return X
    if isinstance(X, list | tuple) and np.asarray(X).dtype.kind == "U":
        X = np.asarray(X, dtype=object)
    X = check_array(X, accept_sparse="csr", dtype=None, ensure_all_finite=False)
    check_size(X.shape[0], X.shape[1], "X")
    return X.toarray() if sparse.issparse(X) else X


def _labels(y: Any) -> np.ndarray:
    if y is None:
        raise UserError("AutoClassifier requires y to be passed, but the target y is None.")
    labels = column_or_1d(y, warn=True)
    if (absent := np.flatnonzero(pd.Series(labels).isin([None, pd.NA, math.nan, math.inf]))).size:
        raise UserError(f"y is NaN or infinite in row {absent[0]}. Label such rows, or drop them.")
    check_classification_targets(labels)
    return labels
