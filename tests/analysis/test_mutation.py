"""Exact values against the walk's whole transition matrix, and walks against exact values."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import entr

from pipescape.analysis.mutation import evolvability, neutrality, ruggedness
from pipescape.analysis.mutation.reweighting import under_other_weights
from pipescape.landscape import replicates
from pipescape.landscape.walks import walk
from tests.analysis.landscapes import GRAMMARS, NESTED, evidence_of, scored, space_of, walk_matrix


def measured(evidence):
    return (
        neutrality.analyse(evidence) | ruggedness.analyse(evidence) | evolvability.analyse(evidence)
    )


@settings(max_examples=9)
@given(st.sampled_from(sorted(GRAMMARS)), st.integers(0, 99), st.sampled_from([0, 0.03, 0.1]))
def test_exact_values_are_those_of_the_transition_matrix(name, seed, delta):
    space = space_of(GRAMMARS[name], weights={"group": seed % 4})
    table = scored(space, seed)
    rows, matrix, time = walk_matrix(space, table)
    f, flow = rows.test.to_numpy(), time[:, None] * matrix
    change, centred = f - f[:, None], f - time @ f
    neutral = np.abs(change) < max(delta, 1e-12)
    identical = rows.predictions.to_numpy() == rows.predictions.to_numpy()[:, None]
    quiet = np.abs(change) < np.array([np.std(each, ddof=1) for each in rows.fold_test])[:, None]
    rho = centred @ flow @ centred / (time @ centred**2)
    kinds = [change > 0, change == 0, change < 0]
    pairs = [(flow * p).sum(0) @ (matrix * q).sum(1) for p in kinds for q in kinds if p is not q]
    expected = {
        "neutrality_exact": flow[neutral].sum(),
        "neutrality_identical": flow[identical].sum(),
        "neutrality_noise": flow[neutral & quiet & ~identical].sum(),
        "neutrality_rest": flow[neutral & ~quiet].sum(),
        "autocorrelation_exact": rho,
        "correlation_length_exact": -1 / np.log(abs(rho)),
        "information_content": entr(pairs).sum() / np.log(6),
        "evolvability": (flow * (change > 0))[centred > 0].sum() / time[centred > 0].sum(),
    }
    found = measured(evidence_of(space, table, tolerance=delta))
    assert {name: found[name].value for name in expected} == pytest.approx(expected, abs=1e-9)
    cloud = found["fitness_cloud"]
    assert cloud.share @ cloud.neighbour_fitness == pytest.approx(time @ f)
    assert cloud.share @ cloud.better == pytest.approx(flow[change > 0].sum())


@pytest.mark.parametrize("name", GRAMMARS)
def test_the_walks_metrics_converge_on_the_exact_values(name):
    space = space_of(GRAMMARS[name])
    evidence = evidence_of(space, scored(space), walks=1, walk_length=30_000, neighbours=4)
    found, landscape = measured(evidence), evidence.landscape
    for metric, within in ((replicates.neutrality, 0.015), (replicates.correlation_length, 0.08)):
        truth, estimate = found[f"{metric.__name__}_exact"].value, found[metric.__name__]
        assert metric(landscape, landscape.walks[0]) == pytest.approx(truth, abs=within)
        assert estimate.value == pytest.approx(truth, abs=within)
        assert 0 < estimate.high - estimate.low < 3 * within


@cache
def reweighted():
    space = space_of(NESTED)
    evidence = evidence_of(space, scored(space), tolerance=0.05)
    return evidence, {keys[:2]: keys[2].value for keys in under_other_weights(evidence)}


@pytest.mark.parametrize(
    ("variant", "weights"),
    [
        ("study", {}),
        ("group × 4", {"group": 12}),
        ("start ÷ 4", {"start": 0.25}),
        ("reversed", {"start": 5, "preprocessing": 4, "algorithm": 2, "hyperparameter": 1}),
    ],
)
def test_reweighting_equals_measuring_with_those_weights(variant, weights):
    space = space_of(NESTED, weights=weights)
    direct = measured(evidence_of(space, scored(space), tolerance=0.05))
    for metric in ("neutrality", "correlation_length"):
        assert reweighted()[1][variant, metric] == pytest.approx(direct[f"{metric}_exact"].value)


def test_reweighted_walks_converge_on_the_exact_values():
    evidence, truth = reweighted()
    landscape = evidence.landscape
    valid = set(landscape.evaluations.dropna().pipeline)
    paths = [list(walk(landscape.space, n, 2000, 0, lambda p: str(p) in valid)) for n in range(10)]
    walked = replace(evidence, landscape=replace(landscape, row_of_rank=None), paths=paths)
    for variant, metric, estimate in under_other_weights(walked):
        assert estimate.basis == "walks"
        assert abs(estimate.value - truth[variant, metric]) < estimate.high - estimate.low < 0.3
