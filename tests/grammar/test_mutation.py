from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

from pipescape import load_space
from pipescape.grammar.ranked import Mutator
from pipescape.grammar.symbols import symbols_below

GRAMMAR = """
    <Start> ::= <preprocessing> <classification>
    <preprocessing> ::= <scaling> | <scaling> <selection>
    <scaling> ::= <a> | <b>
    <a> ::= A()
    <b> ::= B()
    <selection> ::= S()
    <classification> ::= <c> | <d>
    <c> ::= C(x=<x>, y=RANDINT(1, 2))
    <x> ::= RANDINT(1, 2)
    <d> ::= D()
"""
ORIGIN = "A() -> C(x=1, y=1)"
DRAWS = 30_000


def worked_out(start, preprocessing, group, algorithm, hyperparameter):
    """The chance of each neighbour of ORIGIN, node by node."""
    prefixes = {"A()": 1 / 4, "B()": 1 / 4, "A() -> S()": 1 / 4, "B() -> S()": 1 / 4}
    cs = {f"C(x={x}, y={y})": 1 / 4 for x in (1, 2) for y in (1, 2)}
    classifiers = {text: chance / 2 for text, chance in cs.items()} | {"D()": 1 / 2}
    same_prefix, same_classifier = {"A()": 1}, {"C(x=1, y=1)": 1}
    nodes = [
        (start, prefixes, classifiers),
        (preprocessing, prefixes, same_classifier),
        (group, {"A()": 1 / 2, "B()": 1 / 2}, same_classifier),
        (group, same_prefix, classifiers),
        (algorithm, same_prefix, cs),
        (hyperparameter, same_prefix, {"C(x=2, y=1)": 1 / 2}),
        (hyperparameter, same_prefix, {"C(x=1, y=2)": 1 / 2}),
    ]
    mass = Counter()
    for weight, heads, tails in nodes:
        for head, p in heads.items():
            for tail, q in tails.items():
                mass[f"{head} -> {tail}"] += weight * p * q
    del mass[ORIGIN]
    return {text: share / mass.total() for text, share in mass.items()}


def assert_follows(drawn, expected):
    counts = Counter(map(str, drawn))
    assert set(counts) == set(expected)
    frequencies = [counts.total() * chance for chance in expected.values()]
    assert chisquare([counts[text] for text in expected], frequencies).pvalue > 0.001


def test_frequencies_follow_the_thesis_weights(space_of):
    assert_follows(space_of(GRAMMAR).neighbours(ORIGIN, DRAWS), worked_out(1, 2, 3, 4, 5))


def test_weights_can_be_set(space_of):
    weights = {"start": 9, "preprocessing": 1, "group": 0, "algorithm": 2, "hyperparameter": 7}
    drawn = space_of(GRAMMAR, weights=weights).neighbours(ORIGIN, DRAWS)
    assert_follows(drawn, worked_out(**weights))


def test_mutation_of_ranks_has_the_same_frequencies(space_of):
    space = space_of(GRAMMAR)
    origin, every = space.root.rank(space.parse(ORIGIN)), list(space)
    mutator = Mutator(space.root, np.array([space.size - 1, origin]))
    ranks = mutator.mutate(np.ones(DRAWS, int), np.random.default_rng(0).random((DRAWS, 2)))
    assert_follows([every[rank] for rank in ranks if rank != origin], worked_out(1, 2, 3, 4, 5))


@pytest.mark.parametrize("name", ["small", "medium", "large"])
@pytest.mark.parametrize("missing_values", [False, True])
def test_roles_in_the_shipped_grammars(name, missing_values):
    roles = {s.name: s.role for s in symbols_below(load_space(name, 8, missing_values).root)}
    assert roles["Start"] == "start"
    assert roles["preprocessing"] == "preprocessing"
    assert roles["bounding"] == roles["dimensionality"] == roles["classification"] == "group"
    assert roles["knn"] == roles["pca"] == "algorithm"


@pytest.mark.parametrize(
    ("grammar", "expected"),
    [("<S> ::= A()", []), ("<S> ::= A() | A()", []), ("<S> ::= A() | B()", ["B()"] * 3)],
)
def test_mutation_ends_in_tiny_spaces(space_of, grammar, expected):
    assert list(map(str, space_of(grammar).neighbours("A()", 3))) == expected
