import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipescape import load_space
from pipescape.grammar.distance import Distances

SMALL, MEDIUM, LARGE = (load_space(name, 8) for name in ("small", "medium", "large"))
LOGISTIC = "LogisticRegression({}, fit_intercept=True, max_iter={}, warm_start=True)"
L1, L2 = "l1_ratio=1, solver='liblinear'", "l1_ratio=0, solver='lbfgs'"
PCA = "PCA(n_components={}, whiten=True, svd_solver='full') -> " + LOGISTIC.format(L2, 100)


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("GaussianNB()", "GaussianNB()", 0),
        ("GaussianNB()", "BernoulliNB()", 1),
        ("SVC()", "PassiveAggressiveClassifier()", 1),
        ("GaussianNB()", "SVC()", 2),
        ("ExtraTreeClassifier()", "ExtraTreesClassifier()", 2),
        ("PCA() -> SVC()", "SVC()", 8),
        ("Normalizer() -> PCA() -> Binarizer() -> SVC()", "GaussianNB()", 8 + 2),
        ("PCA() -> SVC()", "FastICA() -> SVC()", 1),
        ("PCA() -> SVC()", "Normalizer() -> SVC()", 4 + 4),
        ("Normalizer() -> PCA() -> SVC()", "PCA() -> Normalizer() -> SVC()", 0),
        ("Normalizer() -> PCA() -> SVC()", "FastICA() -> Binarizer() -> NuSVC()", 4 + 1 + 4 + 1),
    ],
)
def test_worked_examples_of_algorithms(a, b, expected):
    assert SMALL.distance(a, b) == SMALL.distance(b, a) == expected


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (LOGISTIC.format(L1, 100), LOGISTIC.format(L2, 100), 0.5),
        (LOGISTIC.format(L1, 100), LOGISTIC.format(L2, 300), 1),
        (PCA.format(1), PCA.format(7), 0.5),
        (PCA.format(1), "SelectKBest(k=7) -> " + LOGISTIC.format(L2, 500), 1 + 0.5),
    ],
)
def test_worked_examples_of_hyperparameters(a, b, expected):
    assert MEDIUM.distance(a, b) == expected


USERS = """
    <Start> ::= <pre> <model>
    <pre> ::= Pick(by=A()) | Pick(by=B())
    <model> ::= <boosters> | Kernel(<shape>)
    <boosters> ::= x.Fast() | x.Slow()
    <shape> ::= kind=flat | kind=poly, degree=RANDINT(2, 3), offset=RANDINT(0, 1)
"""


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("x.Fast()", "x.Slow()", 1),
        ("x.Fast()", "Kernel(kind='flat')", 2),
        ("Kernel(kind='flat')", "Kernel(kind='poly', degree=2, offset=0)", 0.5),
        ("Kernel(kind='poly', degree=3, offset=1)", "Kernel(kind='poly', degree=2, offset=0)", 1),
    ],
)
def test_a_users_grammar_needs_no_annotation(space_of, a, b, expected):
    space = space_of(USERS)
    assert space.distance(f"Pick(by=A()) -> {a}", f"Pick(by=A()) -> {b}") == expected
    assert space.distance(f"Pick(by=A()) -> {a}", f"Pick(by=B()) -> {b}") == expected + 1


def test_costs_and_families_can_be_set():
    space = load_space(
        "small", 8, costs={"algorithm": 0.25}, families={"mine": ["SVC", "GaussianNB"]}
    )
    assert space.distance("PCA() -> SVC()", "FastICA() -> GaussianNB()") == 0.5
    assert space.distance("SVC()", "NuSVC()") == 2


@given(st.integers(0, 2**32))
def test_many_at_once_equals_one_by_one(seed):
    (origin,) = LARGE.sample(1, seed)
    some = [*LARGE.sample(4, seed + 1), *LARGE.neighbours(origin, 4, seed)]
    pairs = np.array([[LARGE.distance(a, b) for b in some] for a in some])
    np.testing.assert_array_equal(pairs, pairs.T)
    nearest = Distances(some, LARGE.geometry).to_nearest(some[3:6])
    np.testing.assert_array_equal(nearest, pairs[:, 3:6].min(axis=1))
