import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipescape.data.split import assign_folds, rare_classes
from pipescape.errors import UserError


def split(y, seed=0, test_fraction=0.3, folds=5, groups=None):
    return assign_folds(y, test_fraction=test_fraction, folds=folds, seed=seed, groups=groups)


@given(
    sizes=st.lists(st.integers(1, 80), min_size=1, max_size=6),
    fraction=st.floats(0.1, 0.5),
    folds=st.integers(2, 10),
    seed=st.integers(0, 99),
)
def test_every_class_is_spread_in_proportion(sizes, fraction, folds, seed):
    sizes = np.array([30, *sizes])
    y = np.random.default_rng(seed).permutation(np.repeat(np.arange(len(sizes)), sizes))
    counts = pd.crosstab(y, split(y, seed, fraction, folds))
    assert list(counts) == list(range(-1, folds))
    assert (abs(counts.pop(-1) - sizes * fraction) <= 1).all()
    assert np.ptp(counts.to_numpy(), axis=1).max() <= 1
    assert np.ptp(counts.sum().to_numpy()) <= 1
    assert (counts.sum(axis=1) >= np.minimum(sizes, 2)).all()


@pytest.mark.parametrize("groups", [None, np.arange(90) // 2])
def test_the_seed_matters_and_the_spelling_does_not(groups):
    y = np.arange(90) % 3
    respelt = np.array(["z", "10", "a"])[y]
    assert (split(y, groups=groups) == split(respelt, groups=groups)).all()
    assert (split(y, groups=groups) != split(y, seed=1, groups=groups)).any()


def test_rare_classes_are_kept_and_named():
    y = np.repeat(list("abcd"), [20, 16, 3, 1])
    assert rare_classes(y, split(y)) == (
        "Some classes are too rare to be in the test set and every fold: 'd' has 1 row, 0 in the "
        "test set and 1 in 1 of the 5 folds, so one fit never sees it; 'c' has 3 rows, 1 in the "
        "test set and 2 in 2 of the 5 folds. No row is dropped."
    )
    assert rare_classes(y[:36], split(y[:36])) is None


@given(sizes=st.lists(st.integers(1, 40), min_size=6, max_size=40), seed=st.integers(0, 99))
def test_groups_stay_whole_and_no_part_is_empty(sizes, seed):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    y = np.random.default_rng(seed).integers(3, size=len(groups))
    fold_of_row = split(y, seed, groups=groups)
    assert (pd.Series(fold_of_row).groupby(groups).nunique() == 1).all()
    assert set(fold_of_row) == set(range(-1, 5))


@pytest.mark.parametrize("pure", [True, False])
def test_many_groups_are_stratified(pure):
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(300), rng.integers(1, 20, 300))
    y = groups % 5 == 0 if pure else rng.random(len(groups)) < 0.2
    shares = pd.crosstab(y, split(y, groups=groups), normalize="index")
    np.testing.assert_allclose(shares, [[0.3, *[0.14] * 5]] * 2, atol=0.01)


def test_a_class_of_two_groups_is_in_every_fit():
    groups = np.arange(200) // 10
    y = groups < 2
    rare_folds = set(split(y, groups=groups)[y])
    assert len(rare_folds) == 2
    assert -1 not in rare_folds


@pytest.mark.parametrize(
    ("y", "groups", "message"),
    [([0, 1] * 2, None, "4 rows"), ([0, 1] * 20, np.arange(40) % 5, "5 groups")],
)
def test_too_little_data(y, groups, message):
    with pytest.raises(UserError, match=f"{message} .* too few .* 5 folds"):
        split(y, groups=groups)
