import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import pearsonr

from pipescape.grammar.distance import Distances
from pipescape.landscape import metrics, tables
from pipescape.landscape.landscape import Landscape, Sample, Walk
from pipescape.landscape.samples import draw_sample
from pipescape.landscape.walks import ranked_neighbourhoods, walk

BITS = 8
ONES = "<S> ::= A(" + ", ".join(f"b{i}=RANDINT(0, 1)" for i in range(BITS)) + ")"
BIT_FLIPS = {"start": 1e-9}


def landscape_of(space, fitness_of, tolerance=None, length=4000):
    every = list(space)
    fitness = np.array([fitness_of(str(pipeline)) for pipeline in every], float)
    ranks, valid = np.arange(space.size), ~np.isnan(fitness)
    rank = space.root.rank
    path = np.array([rank(p) for p in walk(space, 0, length, 0, lambda p: valid[rank(p)])], int)
    around = ranked_neighbourhoods(space, path, 10, (0, 0), ranks, valid)
    drawn = [p for p in draw_sample(space, 0, 2000, 0) if valid[rank(p)]]
    sample = Sample(2000, drawn, fitness[list(map(rank, drawn))], Distances(drawn, space.geometry))
    walks = [Walk(path, around, fitness)]
    return Landscape(space, pd.DataFrame(), fitness, [sample], walks, ranks, tolerance)


def measured(landscape):
    return tables.metric_values(landscape).set_index("metric")


def test_counting_ones(space_of):
    """Under single flips ρ(s) = (1 − 2/n)^s, and fitness falls in step with distance."""
    landscape = landscape_of(space_of(ONES, weights=BIT_FLIPS), lambda text: text.count("=1"))
    value = measured(landscape).value
    assert value.fdc == pytest.approx(-1) == value.fdc_global
    assert value.correlation_length == pytest.approx(-1 / np.log(1 - 2 / BITS), rel=0.1)
    assert value.tolerance == pytest.approx(np.sqrt(BITS) / 2, rel=0.05)
    assert value.neutrality == 1
    assert value.invalid_share == 0
    by_lag = tables.autocorrelation(landscape).set_index("lag").autocorrelation
    np.testing.assert_allclose(by_lag[:4], (1 - 2 / BITS) ** np.arange(4), atol=0.04)
    by_delta = tables.neutrality_by_tolerance(landscape).set_index("tolerance").neutrality
    assert by_delta[1.0] == 0


def test_a_trap_is_misleading(space_of):
    def trap(text):
        return BITS + 1 if "=1" not in text else text.count("=1")

    value = measured(landscape_of(space_of(ONES), trap, length=10)).value
    assert value.fdc_global > 0.8


def test_the_nearest_of_two_optima_counts(space_of):
    landscape = landscape_of(space_of(ONES), lambda t: abs(t.count("=1") - BITS / 2), length=10)
    assert len(landscape.global_optima) == 2
    assert measured(landscape).value.fdc_global == pytest.approx(-1)


def test_ignored_choices_are_neutral_and_invalid_pipelines_left_out(space_of):
    """Of the seven flips that stay valid, two change the fitness."""

    def fitness(text):
        return np.nan if "b7=1" in text else ("b0=1" in text) + 2 * ("b1=1" in text)

    landscape = landscape_of(space_of(ONES, weights=BIT_FLIPS), fitness, tolerance=0.0)
    value = measured(landscape).value
    assert value.neutrality == pytest.approx(5 / 7, abs=0.01)
    assert value.invalid_share == pytest.approx(0.5, abs=0.04)
    by_size = tables.neutrality_by_size(landscape).set_index(["length", "neighbours"]).neutrality
    assert by_size[4000, 10] == value.neutrality


@pytest.mark.parametrize(("fitness", "words"), [(0.1, "constant"), (np.nan, "valid pipelines")])
def test_a_metric_with_no_value_has_a_reason(space_of, fitness, words):
    table = measured(landscape_of(space_of(ONES), lambda text: fitness, length=20))
    for name in ("fdc", "fdc_global", "correlation_length"):
        assert np.isnan(table.value[name])
        assert words in table.reason[name]


def test_formulas_on_numbers_worked_by_hand():
    assert metrics.autocorrelation([1, 2, 3, 4]) == pytest.approx(1.25 / 5)
    assert metrics.correlation_length(-np.exp(-0.5)) == pytest.approx(2)
    differences = np.array([[0, 0.1, -0.2], [0.05, np.nan, np.nan], [np.nan] * 3])
    assert metrics.neutrality(differences, 0.1) == pytest.approx((1 / 3 + 1) / 2)
    assert metrics.is_best(np.array([np.nan, 0.3, 0.1 + 0.2, 0.2999])).tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("fdcs", "expected"),
    [
        ([-0.4, -0.3, -0.2, -0.1, 0.5], "easy"),
        ([-0.2, -0.1, 0.1, 0.2], "hard"),
        ([0.1, np.nan], "misleading"),
        ([np.nan], None),
    ],
)
def test_verdict(fdcs, expected):
    assert metrics.verdict(fdcs) == expected


@given(st.integers(0, 2**32), st.integers(3, 50))
def test_fdc_is_pearsons_correlation(seed, size):
    fitness, distance = np.random.default_rng(seed).random((2, size))
    assert metrics.fdc(fitness, distance) == pytest.approx(pearsonr(fitness, distance)[0])
