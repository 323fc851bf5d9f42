import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier
from sklearn.tree import DecisionTreeClassifier

from pipescape.engine.fitting.fold import Fold
from pipescape.engine.shortcuts.trees import adaboost, gradient_boosting
from pipescape.steps.samme_r import SammeRClassifier
from tests.engine.shortcuts.plain import assert_answers_all
from tests.engine.shortcuts.trees.folds import KINDS, awkward_fold


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("boosting", [AdaBoostClassifier, SammeRClassifier])
@pytest.mark.parametrize(("depth", "rate"), [(None, 1.0), (4, 2.0), (10, 0.3)])
def test_adaboost_matches(kind, boosting, depth, rate):
    learner = depth and DecisionTreeClassifier(max_depth=depth)
    members = [
        boosting(learner, n_estimators=size, learning_rate=rate, random_state=3)
        for size in (25, 1, 6)
    ]
    assert_answers_all(adaboost.predict, members, awkward_fold(kind))


def test_adaboost_leaves_a_first_round_at_chance_to_the_plain_fit():
    X = np.zeros((8, 2))
    fold = Fold(X, np.arange(8) % 2, (X,))
    assert not list(adaboost.predict([AdaBoostClassifier(random_state=0)], fold))


def test_adaboost_declines_other_learners():
    assert adaboost.key(AdaBoostClassifier(GradientBoostingClassifier(), random_state=0)) is None


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"subsample": 0.6, "max_features": "sqrt", "max_depth": 6, "learning_rate": 0.9},
        {"subsample": 0.8, "max_leaf_nodes": 5, "min_weight_fraction_leaf": 0.1},
    ],
)
def test_gradient_boosting_matches(kind, arguments):
    members = [
        GradientBoostingClassifier(n_estimators=size, random_state=3, **arguments)
        for size in (20, 3)
    ]
    assert_answers_all(gradient_boosting.predict, members, awkward_fold(kind, rows=400))


def test_exponential_loss_takes_two_classes():
    members = [GradientBoostingClassifier(loss="exponential", n_estimators=30, random_state=0)]
    assert_answers_all(gradient_boosting.predict, members, awkward_fold("binary"))
    assert not list(gradient_boosting.predict(members, awkward_fold("tied")))


def test_leaf_means_round_as_numpy_does():
    random = np.random.default_rng(0)
    leaves, terms = random.geometric(0.5, 3000).clip(max=9) - 1, random.normal(size=3000)
    (means,) = gradient_boosting.leaf_means(leaves, 9, terms)
    assert list(means) == [terms[leaves == leaf].mean() for leaf in range(9)]
