import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.tree import DecisionTreeClassifier

from pipescape.steps.samme_r import SammeRClassifier

X, y = load_wine(return_X_y=True)


def test_one_round_by_hand():
    # The stump's leaves hold the classes 3:1 and 1:3, so the score is the log odds.
    model = SammeRClassifier(n_estimators=1).fit([[0]] * 4 + [[1]] * 4, list("aaababbb"))
    assert model.predict([[0], [1]]).tolist() == ["a", "b"]
    assert model.decision_function([[0], [1]]) == pytest.approx([-np.log(3), np.log(3)])
    assert model.predict_proba([[0]])[0] == pytest.approx([0.75, 0.25])


@pytest.mark.parametrize("rate", [0.3, 1.0])
def test_rounds_follow_the_published_algorithm(rate):
    # Leaves this large hold every class, so that no probability is zero.
    random = np.random.default_rng(0)
    rows, labels = random.normal(size=(200, 4)), random.integers(3, size=200)
    tree = DecisionTreeClassifier(max_depth=2, min_samples_leaf=30, random_state=0)
    model = SammeRClassifier(tree, n_estimators=8, learning_rate=rate).fit(rows, labels)

    codes = np.where(labels[:, None] == np.arange(3), 1, -1 / 2)
    weights, total = np.ones(200), 0
    for _ in range(8):
        logs = np.log(tree.fit(rows, labels, sample_weight=weights).predict_proba(rows))
        total += 2 * (logs - logs.sum(axis=1, keepdims=True) / 3)
        weights = weights * np.exp(-rate * 2 / 3 * (codes * logs).sum(axis=1))
    assert model.decision_function(rows) == pytest.approx(total / 8)


def test_a_shorter_run_is_the_start_of_a_longer_one():
    stages = list(SammeRClassifier(n_estimators=9, random_state=1).fit(X, y).staged_predict(X))
    short = SammeRClassifier(n_estimators=4, random_state=1).fit(X, y)
    assert short.predict(X).tolist() == stages[3].tolist()


def test_boosting_ends_after_a_perfect_round():
    assert len(SammeRClassifier(DecisionTreeClassifier()).fit(X, y).estimators_) == 1
