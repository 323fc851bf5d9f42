"""From any classifier to probabilities that can be compared and averaged."""

from itertools import combinations
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import softmax

UNSEEN = -1e4
"""The logit of a class that a model was not fitted on."""
LEAST_PROBABILITY = 1e-6


def logits(model: Any, X: np.ndarray, classes: int) -> np.ndarray:
    """For each row and class, a number that grows with a fitted pipeline's belief in it."""
    count = len(model.classes_)
    if hasattr(model, "predict_proba"):
        known = np.log(model.predict_proba(X) + LEAST_PROBABILITY)
    elif not hasattr(model, "decision_function"):
        known = model.predict(X)[:, None] == model.classes_
    elif (margins := model.decision_function(X)).ndim == 1:
        known = np.column_stack([-margins, margins])
    elif getattr(model[-1], "decision_function_shape", None) == "ovo":
        known = _worst_margins(margins, count)
    else:
        known = margins
    result = np.full((len(X), classes), UNSEEN, np.float32)
    result[:, model.classes_] = np.clip(known, UNSEEN, -UNSEEN)
    return result


def _worst_margins(margins: np.ndarray, count: int) -> np.ndarray:
    """How each class does in the worst of its duels."""
    worst = np.full((len(margins), count), np.inf)
    for duel, (first, second) in zip(margins.T, combinations(range(count), 2), strict=True):
        np.minimum(worst[:, first], duel, out=worst[:, first])
        np.minimum(worst[:, second], -duel, out=worst[:, second])
    return worst


def probabilities(logits: np.ndarray, sharpness: float) -> np.ndarray:
    return softmax(sharpness * logits, axis=1)


def residuals(probabilities: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Their squares add up to a row's Brier score."""
    return probabilities - (y[:, None] == np.arange(probabilities.shape[1]))


def best_sharpness(logits: np.ndarray, y: np.ndarray) -> float:
    """The inverse temperature that gives the lowest Brier score."""

    def brier(exponent: float) -> float:
        return float(np.square(residuals(probabilities(logits, float(2**exponent)), y)).sum())

    best = minimize_scalar(brier, bounds=(-5, 5), method="bounded", options={"xatol": 0.1})
    return float(2**best.x)
