"""Single trees, without the estimator's checks."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from pipescape.engine.fitting.fold import Fold
from pipescape.engine.shortcuts.registry import Estimator, family
from pipescape.engine.shortcuts.trees.columns import is_readable
from pipescape.engine.shortcuts.trees.draws import splitter_state
from pipescape.engine.shortcuts.trees.forests import balanced
from pipescape.engine.shortcuts.trees.grower import Grower
from pipescape.engine.shortcuts.trees.recipe import is_seeded, is_supported, recipe_of


def key(model: Estimator) -> Hashable | None:
    served = is_supported(model) and is_seeded(model) and model.class_weight in (None, "balanced")
    return "tree" if served else None


@family(DecisionTreeClassifier, ExtraTreeClassifier, key=key, float32=True)
def predict(members: Sequence[Estimator], fold: Fold) -> Iterator[tuple[int, np.ndarray]]:
    """Holds for seeded, supported trees with preset class weights, on a readable fold."""
    if not is_readable(fold):
        return
    grower = Grower(fold)
    for position, member in enumerate(members):
        recipe = recipe_of(member, fold.X.shape, member.criterion, member.splitter == "random")
        weights = balanced(grower.y, grower.ones) if member.class_weight else grower.ones
        state = splitter_state(member.random_state)
        tree = grower.classifier(recipe, state, weights, whole=not member.class_weight)
        yield position, grower.classes[tree.values.argmax(axis=1)[tree.leaves(grower.held_out)]]
