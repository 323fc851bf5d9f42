"""Gradient boosting, with scikit-learn's losses and our trees."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np
from sklearn._loss import loss as losses
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.ensemble._gradient_boosting import _random_sample_mask

from pipescape.engine.fitting.fold import Fold
from pipescape.engine.shortcuts.registry import Estimator, family
from pipescape.engine.shortcuts.trees.columns import is_readable
from pipescape.engine.shortcuts.trees.draws import SEED_LIMIT
from pipescape.engine.shortcuts.trees.grower import Grower
from pipescape.engine.shortcuts.trees.recipe import is_seeded, is_supported, recipe_of
from pipescape.engine.shortcuts.trees.stages import Stages, answer_by_stage

EPSILON = np.finfo(float).eps


def key(model: Estimator) -> Hashable | None:
    if not (is_supported(model) and is_seeded(model)) or model.init or model.n_iter_no_change:
        return None
    return repr(model.get_params() | {"n_estimators": None, "warm_start": None})


@family(GradientBoostingClassifier, key=key, float32=True)
def predict(members: Sequence[Estimator], fold: Fold) -> Iterator[tuple[int, np.ndarray]]:
    """Holds on a readable fold, for seeded, unpruned boosting from the prior, with no early stop.

    A shorter run is the start of a longer one, and a first fit has no warm start.
    """
    if not is_readable(fold):
        return
    grower = Grower(fold, regression=True, twins=members[0].subsample == 1)
    if members[0].loss == "log_loss" or len(grower.classes) == 2:
        sizes = [member.n_estimators for member in members]
        yield from answer_by_stage(_boost(members[0], grower), sizes, grower.classes)


def _boost(model: Estimator, grower: Grower) -> Stages:
    y, n_classes = grower.y.astype(float), len(grower.classes)
    recipe = recipe_of(model, grower.fold.X.shape, "squared_error", random=False)
    prior = np.clip(np.bincount(grower.y) / len(y), EPSILON, 1 - EPSILON)
    if n_classes > 2:
        loss, shrinkage = (
            losses.HalfMultinomialLoss(n_classes=n_classes),
            (n_classes - 1) / n_classes,
        )
        truths = [(y == label).astype(float) for label in range(n_classes)]
    else:
        loss = losses.HalfBinomialLoss() if model.loss == "log_loss" else losses.ExponentialLoss()
        prior, shrinkage, truths = prior[1], 1.0, [y]
    scores = np.repeat(loss.link.link(np.array([prior])), len(grower.everyone), axis=0)
    columns = scores.reshape(len(scores), -1).T
    random, included = np.random.RandomState(model.random_state), grower.ones
    while True:
        if model.subsample < 1:
            size = max(1, int(model.subsample * len(y)))
            included = _random_sample_mask(len(y), size, random).astype(float)
        gradients = -loss.gradient(y, scores[: len(y)]).reshape(len(y), -1).T
        for column, residuals, truth in zip(columns, gradients, truths, strict=True):
            tree = grower.regressor(recipe, random.randint(SEED_LIMIT), residuals, included)
            leaves = tree.leaves(grower.everyone)
            if model.loss == "log_loss":
                chances = truth - residuals
                curvatures = chances * (1 - chances)
            else:
                curvatures = np.abs(residuals)
            rows = np.flatnonzero(included) if model.subsample < 1 else slice(len(y))
            slope, bend = leaf_means(
                leaves[rows], len(tree.values), residuals[rows], curvatures[rows]
            )
            steps = np.where(np.abs(bend) < 1e-150, 0.0, slope * shrinkage / bend)
            column += (model.learning_rate * steps).take(leaves)
        if not np.isfinite(scores).all():
            raise OverflowError("The scores have diverged.")
        yield (
            lambda size: (
                scores[len(y) :].argmax(axis=1) if n_classes > 2 else 1 * (scores[len(y) :] >= 0)
            )
        )


def leaf_means(leaves: np.ndarray, n_nodes: int, *terms: np.ndarray) -> list[np.ndarray]:
    """Means by node. Behind a leading zero, `reduceat` rounds just as a sum of each leaf does."""
    nodes = np.concatenate((np.arange(n_nodes), leaves)).astype(np.min_scalar_type(n_nodes))
    order = nodes.argsort(kind="stable")
    starts, sizes = (order < n_nodes).nonzero()[0], np.bincount(leaves, minlength=n_nodes)
    zeros = np.zeros(n_nodes)
    return [np.add.reduceat(np.concatenate((zeros, t)).take(order), starts) / sizes for t in terms]
