"""What an estimator's arguments mean for its trees on one matrix."""

import math
from numbers import Integral
from typing import NamedTuple

from pipescape.engine.shortcuts.registry import Estimator
from pipescape.engine.shortcuts.trees.layout import CRITERIA, Rules

UNLIMITED = 2**31 - 1


class Recipe(NamedTuple):
    """Equal recipes give equal trees. The compiled grower knows `rules` alone."""

    rules: Rules
    min_weight_fraction: float
    max_leaves: int | None
    min_decrease: float

    @property
    def is_basic(self) -> bool:
        return not (self.min_weight_fraction or self.max_leaves or self.min_decrease)

    def with_depth(self, max_depth: int) -> "Recipe":
        return self._replace(rules=self.rules._replace(max_depth=max_depth))


def is_supported(model: Estimator) -> bool:
    """Whether the trees are neither pruned nor constrained, and their criterion is built in."""
    return (
        isinstance(model.criterion, str)
        and not getattr(model, "ccp_alpha", 0)
        and getattr(model, "monotonic_cst", None) is None
    )


def is_seeded(model: Estimator) -> bool:
    return isinstance(model.random_state, Integral)


def recipe_of(model: Estimator, shape: tuple[int, int], criterion: str, random: bool) -> Recipe:
    n_rows, n_features = shape
    min_leaf = _row_count(model.min_samples_leaf, n_rows)
    rules = Rules(
        CRITERIA[criterion],
        random,
        _feature_count(model.max_features, n_features),
        int(model.max_depth or UNLIMITED),
        max(_row_count(model.min_samples_split, n_rows), 2 * min_leaf),
        min_leaf,
    )
    return Recipe(
        rules, model.min_weight_fraction_leaf, model.max_leaf_nodes, model.min_impurity_decrease
    )


def _row_count(setting: float, n_rows: int) -> int:
    return int(setting) if isinstance(setting, Integral) else math.ceil(setting * n_rows)


def _feature_count(setting: str | float | None, n_features: int) -> int:
    if setting is None:
        return n_features
    if isinstance(setting, str):
        return max(1, int((math.sqrt if setting == "sqrt" else math.log2)(n_features)))
    if isinstance(setting, Integral):
        return min(int(setting), n_features)
    return max(1, int(setting * n_features))
