"""Choose the final model from the candidates' held-out predictions."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pipescape.automl import confidence
from pipescape.automl.board import Board, Candidate

PICKS = 25
"""Members are picked this many times, with replacement; so it is also the most members."""
TILTS = (0, 0.25, -0.25, 0.5, -0.5, 0.75, 1)
BLOCK = 20_000


def blend(board: Board) -> dict[Candidate, float]:
    """Weights whose average has a low Brier score, by forward selection (Caruana et al., 2004)."""
    pool = board.contenders()
    if not pool:
        return {}
    errors = np.array([confidence.residuals(c.probabilities, board.truth).ravel() for c in pool])
    counts = picks((errors @ errors.T).astype(float))
    return {pool[i]: counts[i] / counts.sum() for i in np.argsort(-counts) if counts[i]}


def picks(products: np.ndarray) -> np.ndarray:
    """How often each is picked, given the inner products of their residuals."""
    counts = np.zeros(len(products))
    steps = []
    for _ in range(PICKS):
        counts[np.argmin(2 * products @ counts + products.diagonal())] += 1
        steps.append(counts.copy())
    return min(steps, key=lambda each: each @ products @ each / each.sum() ** 2)


def single(board: Board) -> dict[Candidate, float]:
    """The best by the metric; the Brier score breaks ties."""
    scored = [each for each in board.finishers if not np.isnan(each.score)] or board.finishers
    return {max(scored, key=lambda each: each.score): 1.0} if scored else {}


def class_weights(board: Board, weights: dict[Candidate, float], priors: np.ndarray) -> np.ndarray:
    """Factors on the probabilities, for a metric such as F1 that is best served by a tilt.

    They are the power of the classes' shares that scores best.
    """
    mean = sum(weight * member.probabilities for member, weight in weights.items())
    return max((priors**-tilt for tilt in TILTS), key=lambda f: board.metric(mean * f, board.truth))


@dataclass(frozen=True)
class Member:
    model: Any
    weight: float
    sharpness: float


@dataclass(frozen=True)
class Ensemble:
    """Fitted scikit-learn pipelines, which take encoded features and give class numbers."""

    members: list[Member]
    class_weights: np.ndarray

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        total = np.zeros((len(X), len(self.class_weights)))
        for start in range(0, len(X), BLOCK):
            rows = slice(start, start + BLOCK)
            for member in self.members:
                logits = confidence.logits(member.model, X[rows], total.shape[1]).astype(float)
                total[rows] += member.weight * confidence.probabilities(logits, member.sharpness)
        total *= self.class_weights
        return total / total.sum(axis=1, keepdims=True)
