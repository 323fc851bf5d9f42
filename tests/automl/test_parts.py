from itertools import combinations_with_replacement

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.datasets import make_blobs

from pipescape import load_space, to_sklearn
from pipescape.automl import confidence
from pipescape.automl.blending import picks
from pipescape.automl.board import Board
from pipescape.automl.proposers import Tuner
from pipescape.automl.validation import Metric, make_splits

seeds = st.integers(0, 10**6)


@pytest.mark.parametrize("present", [[0, 3], [0, 2, 3], [0, 1, 2, 3]])
@pytest.mark.parametrize(
    "text",
    [
        "GaussianNB()",
        "SVC()",
        "SVC(decision_function_shape=ovo)",
        "RidgeClassifier()",
        "OneVsRestClassifier(estimator=Lasso(alpha=0.01))",
        "pipescape.steps.extras.KernelRidgeClassifier()",
    ],
)
def test_the_highest_logit_is_the_models_own_label(text, present):
    X, blobs = make_blobs(80, 3, centers=len(present), cluster_std=2, random_state=0)
    model = to_sklearn(text).fit(X, np.array(present)[blobs])
    assert (confidence.logits(model, X, 4).argmax(axis=1) == model.predict(X)).all()


def test_calibration_finds_the_temperature_that_made_the_labels():
    random = np.random.default_rng(0)
    logits = random.normal(size=(20_000, 3))
    y = (random.random((20_000, 1)) > softmax(3 * logits, axis=1).cumsum(axis=1)).sum(axis=1)
    assert confidence.best_sharpness(logits, y) == pytest.approx(3, rel=0.1)


@given(seeds)
def test_a_blend_is_no_worse_than_its_best_member_and_near_the_best_mixture(seed):
    errors = np.random.default_rng(seed).normal(0.3, 1, size=(4, 30))
    counts = picks(errors @ errors.T)
    loss = np.square(counts @ errors / counts.sum()).sum()
    mixtures = combinations_with_replacement(range(4), 6)
    assert loss <= np.square(errors).sum(axis=1).min() + 1e-9
    assert loss <= 1.02 * min(np.square(errors[list(m)].mean(axis=0)).sum() for m in mixtures)


@given(seeds, st.integers(1, 12), st.sampled_from([None, "monte-carlo", 3]))
def test_splits_part_the_rows_and_start_with_every_class(seed, affordable, cv):
    y = np.random.default_rng(seed).permutation(np.repeat([0, 1, 2], [60, 30, 10]))
    splits = make_splits(cv, y, None, affordable, seed)
    assert len({tuple(held_out) for _, held_out in splits}) == len(splits) > 0
    for train, held_out in splits:
        assert sorted([*train, *held_out]) == list(range(100))
        assert set(y[train[:3]]) == {0, 1, 2}
        assert len(held_out) == 30 or cv != "monte-carlo"


@pytest.mark.parametrize("name", ["default", "hml-opt", "tiny"])
def test_the_tuner_proposes_new_sentences_and_favours_the_better_family(name):
    space = load_space(name, n_features=9, missing_values=True)
    y = np.arange(4) % 2
    board = Board(y, [(np.arange(2), np.arange(2, 4))], Metric("accuracy", np.arange(2)))
    tuner = Tuner(space, 0, board)
    for _ in range(120):
        pipeline = tuner.propose()
        assert space.parse(str(pipeline)) not in board.candidates
        entry = board.enter(pipeline)
        entry.cpu_seconds, entry.loss = 1, 0.5 - 0.1 * ("KNeighbors" in str(pipeline))
    names = [each.family[1] for each in board.candidates.values()]
    assert max(names, key=names.count) == "KNeighborsClassifier"
