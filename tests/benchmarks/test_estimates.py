from collections import Counter

import numpy as np
import pytest
from sklearn.datasets import load_iris

from benchmarks.baselines import Baselines, draw_pairs, total_of
from benchmarks.plain import PlainLoop
from benchmarks.subsets import draw_groups, equal_output_groups
from pipescape import evaluate
from pipescape.data.split import assign_folds

X, y = load_iris(return_X_y=True)


def test_the_total_and_its_squared_error_are_unbiased_under_poor_guesses():
    random = np.random.default_rng(0)
    sizes = random.lognormal(0, 1.5, 200)
    values = sizes**0.5 * random.uniform(0.2, 3, 200)
    draws = (draw_pairs(sizes, 15, seed) for seed in range(4000))
    totals, errors = np.transpose([total_of(values[drawn], weights) for drawn, weights in draws])
    assert totals.mean() == pytest.approx(values.sum(), rel=0.01)
    assert np.square(errors).mean() == pytest.approx(totals.var(), rel=0.1)


def test_prefixes_with_equal_output_form_a_group():
    scaled, failing = ("StandardScaler()",), ("GaussianRandomProjection()",)
    prefixes = [scaled, ("VarianceThreshold()", *scaled), failing, (*failing, *scaled), ("PCA()",)]
    groups = equal_output_groups(prefixes, X, y)
    assert groups == [[failing], [prefixes[3]], [("PCA()",)], prefixes[:2]]


def test_every_group_has_the_same_chance():
    groups = [[(str(number),)] for number in range(23)]
    counts = Counter(group[0] for seed in range(4000) for group in draw_groups(groups, 0.2, seed))
    assert list(counts.values()) == pytest.approx([4000 * 5 / 23] * 23, rel=0.1)


def test_a_prefix_that_runs_out_of_time_is_paid_once_with_memory():
    slow = "tests.engine.probes.Probe(seconds=9)"
    texts = [f"{slow} -> {final}" for final in ("GaussianNB()", "SVC()", "NearestCentroid()")]
    evaluations = evaluate(texts, X, y, timeout_seconds=0.2).assign(id=range(3))
    loop = PlainLoop(X, y, assign_folds(y, test_fraction=0.3, folds=2, seed=0))
    estimates = Baselines(loop, evaluations, 0.2).estimate(budget=1)
    assert estimates["plain"].seconds == pytest.approx(3 * 0.2)
    assert estimates["memory"].seconds == pytest.approx(0.2)
