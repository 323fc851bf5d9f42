"""Linear classifiers fitted a row at a time."""

from collections.abc import Iterator, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn.linear_model import Perceptron, SGDClassifier

from pipescape.engine.fitting.fold import Fold
from pipescape.engine.shortcuts.compiling import kernel
from pipescape.engine.shortcuts.linear.scores import (
    best_classes,
    clear_winners,
    held_out_scores,
    signs_of,
)
from pipescape.engine.shortcuts.registry import Estimator, family, simplifies
from pipescape.engine.shortcuts.rows import inner_products
from pipescape.engine.shortcuts.trees.primitives import xorshift

SEED_LIMIT = 2**31 - 1
THRESHOLDS = {"hinge": 1.0, "perceptron": 0.0}
ROWS_PER_PROBLEM = 600
"""With more, the rows' products cost more than the few epochs that they spare."""

MARGIN = 1e-13
"""For rounding, relative to the sum of the sizes of all that went into a score."""


@simplifies(SGDClassifier, Perceptron)
def drop_unread_arguments(model: Estimator) -> dict[str, Any]:
    """Only the elastic net mixes penalties, and each schedule has its own arguments."""
    arguments: dict[str, Any] = {"warm_start": False}
    if model.penalty in ("l1", "l2"):
        arguments["l1_ratio"] = 0.15
    if type(model) is SGDClassifier and model.learning_rate != "invscaling":
        arguments["power_t"] = 0.5
    if model.learning_rate == "optimal":
        arguments["eta0"] = 0.01
    return arguments


class Rule(NamedTuple):
    """A step is `rate`, `1 / (decay * (rate + steps))` if `decay`, or up to `rate` if `passive`."""

    threshold: float
    rate: float
    decay: float
    passive: bool
    fit_intercept: bool
    max_iter: int
    tol: float
    patience: int


def rule_of(model: Estimator) -> Rule | None:
    """Serves a hinge under the default schedule and penalty, or constant or passive without one."""
    unusual = model.average or model.early_stopping or model.class_weight or not model.shuffle
    if unusual or model.loss not in THRESHOLDS or not isinstance(model.random_state, Integral):
        return None
    schedule, rate, decay = (model.learning_rate, model.penalty), model.eta0, 0.0
    if schedule == ("optimal", "l2") and 0 < model.alpha < 0.5:
        rate, decay = model.alpha**-0.75, model.alpha
    elif schedule != ("constant", None) and (*schedule, model.loss) != ("pa1", None, "hinge"):
        return None
    if not (rate > 0 and model.tol):
        return None
    step = THRESHOLDS[model.loss], float(rate), float(decay), schedule[0] == "pa1"
    stop = int(model.max_iter), float(model.tol), int(model.n_iter_no_change)
    return Rule(*step, bool(model.fit_intercept), *stop)


@family(SGDClassifier, Perceptron, key=rule_of)
def predict_online(members: Sequence[Estimator], fold: Fold) -> Iterator[tuple[int, np.ndarray]]:
    """Holds for wide, dense data, whose scores are quicker kept up to date than worked out anew.

    The weights are scikit-learn's to rounding error; a member with a close call is left out.
    """
    (classes, signs), (n_rows, n_features) = signs_of(fold.y), fold.X.shape
    wide = n_rows <= min(4 * n_features, ROWS_PER_PROBLEM * signs.shape[1])
    if not (fold.dense and wide and len(classes) > 1):
        return
    if (products := inner_products(fold, fold.X)) is None or not products.max() < 1e60:
        return
    lengths, signs = np.sqrt(products.diagonal()), np.ascontiguousarray(signs.T)
    longest = max(np.linalg.norm(rows, axis=1).max() for rows in fold.held_out)
    # On a row shorter than 1, the intercept makes a passive step overshoot, and rounding grows.
    overshooting = ((lengths > 0) & (lengths < 1 - 1e-12)).any()
    for position, model in enumerate(members):
        shares, rule = np.zeros(signs.shape), rule_of(model)
        if rule is None or (rule.passive and rule.fit_intercept and overshooting):
            continue
        runs = [
            _train(products, lengths, *own, np.zeros(n_rows), np.arange(n_rows), rule)
            for own in zip(signs, _seeds(model.random_state, len(signs)), shares, strict=True)
        ]
        scales, intercepts, masses = np.transpose(runs)
        scores = held_out_scores(fold, (scales[:, None] * shares) @ fold.X, intercepts)
        if clear_winners(scores / (masses.max() * (longest + 1)), MARGIN):
            yield position, classes[best_classes(scores)]


def _seeds(seed: int, count: int) -> list[int]:
    """Of each problem's shuffles."""
    seeds = np.random.RandomState(seed).randint(SEED_LIMIT, size=count) if count > 1 else [seed]
    generators = list(map(np.random.RandomState, seeds))
    for generator in generators:
        generator.randint(1, SEED_LIMIT)
    return [generator.randint(SEED_LIMIT) or 1 for generator in generators]


@kernel
def _train(
    products: np.ndarray,
    lengths: np.ndarray,
    signs: np.ndarray,
    seed: int,
    shares: np.ndarray,
    scores: np.ndarray,
    order: np.ndarray,
    rule: Rule,
) -> tuple[float, float, float]:
    """Fit each row's share in the weights; return their scale, the intercept and the steps' mass.

    The mass bounds the rounding, and is NaN after a close call.
    """
    scale, intercept, square, mass, steps, best, stale = 1.0, 0.0, 0.0, 0.0, 0, np.inf, 0
    for _ in range(rule.max_iter):
        state, objective, doubt = seed, 0.0, 0.0
        for place in range(len(order) - 1):
            state = xorshift(state)
            other = place + (state & SEED_LIMIT) % (len(order) - place)
            order[place], order[other] = order[other], order[place]
        for row in order:
            loss = rule.threshold - signs[row] * (scale * scores[row] + intercept)
            rounding = MARGIN * scale * mass * (lengths[row] + 1)
            if abs(loss) < rounding and not rule.passive:
                return scale, intercept, np.nan
            objective += max(loss, 0.0) + rule.decay / 2 * square * scale * scale
            doubt += rounding if loss > 0 else 0.0
            rate = 1 / (rule.decay * (rule.rate + steps)) if rule.decay else rule.rate
            scale, steps = scale * (1 - rate * rule.decay), steps + 1
            if loss < 0 or (rule.passive and not lengths[row]):
                continue
            rate = min(rate, loss / products[row, row]) if rule.passive else rate
            step = signs[row] * rate / scale
            square += step * (2 * scores[row] + step * products[row, row])
            shares[row], mass = shares[row] + step, mass + abs(step) * (lengths[row] + 1)
            intercept += signs[row] * rate * rule.fit_intercept
            for other in range(len(scores)):
                scores[other] += step * products[row, other]

        objective /= len(order)
        if abs(objective - (best - rule.tol)) < doubt / len(order):
            return scale, intercept, np.nan
        stale, best = stale + 1 if objective > best - rule.tol else 0, min(best, objective)
        if stale >= rule.patience:
            break
    return scale, intercept, scale * mass
