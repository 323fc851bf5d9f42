"""The shallow grower's condition and working memory."""

from typing import NamedTuple

import numpy as np

from pipescape.engine.fitting.fold import Fold
from pipescape.engine.shortcuts.trees.columns import all_rows, columns_of
from pipescape.engine.shortcuts.trees.layout import Columns, Rules
from pipescape.engine.shortcuts.trees.recipe import Recipe
from pipescape.engine.shortcuts.trees.shallow import grow_shallow

MAX_DEPTH = 4
"""A bit for each node must fit in a signed word."""


class Work(NamedTuple):
    row_starts: np.ndarray  # With `ones`, a sparse matrix's pattern by row.
    ones: np.ndarray
    orders: np.ndarray  # For two levels in turn, each feature's rows by node and value.
    starts: np.ndarray  # Where each node's rows begin in those.
    noises: np.ndarray
    inside: np.ndarray
    centred: np.ndarray
    scales: np.ndarray
    sums: np.ndarray  # For each indicator, the sum of targets and, as imaginary part, of rows.
    rivals: np.ndarray


class Sketcher:
    def __init__(self, fold: Fold, columns: Columns, rules: Rules) -> None:
        self.columns, self.rules = columns, rules
        n_rows, n_features = all_rows(fold).shape
        pattern = ((), ()) if fold.dense else (all_rows(fold).indptr, all_rows(fold).indices)
        self.leaves, self.reach = np.empty((2, n_rows), np.int64)
        self.work = Work(
            row_starts=np.array(pattern[0], np.uint32),
            ones=np.array(pattern[1], np.uint32),
            orders=np.empty((2, *columns.order.shape), np.uint32),
            starts=np.zeros(2 << MAX_DEPTH, np.int64),
            noises=np.zeros(2 << MAX_DEPTH),
            inside=np.empty(n_rows + 1, np.uint32),
            centred=np.empty(n_rows),
            scales=np.empty(n_rows),
            sums=np.zeros(n_features, complex),
            rivals=np.empty((2 * n_features + 16, 3)),
        )

    @classmethod
    def of(cls, fold: Fold, recipe: Recipe) -> "Sketcher | None":
        """One for basic, shallow trees that look at every feature."""
        rules = recipe.rules
        suits = rules.max_depth <= MAX_DEPTH and rules.max_features == fold.X.shape[1]
        columns = columns_of(fold) if suits and recipe.is_basic else None
        return None if columns is None else cls(fold, columns, rules)

    def sketch(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
        """Each row's leaf, and bits for all that it may have; valid until the next sketch."""
        if grow_shallow(self.columns, y, self.rules, self.work, self.leaves, self.reach):
            return self.leaves, self.reach
        return None
