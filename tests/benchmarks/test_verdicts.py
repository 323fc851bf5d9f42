"""The rules by which a study is judged against the thesis."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.thesis.orderings import LENGTH, NEUTRALITY
from benchmarks.thesis.page import filled, rebuild
from benchmarks.thesis.published import SPACES
from benchmarks.thesis.verdicts import (
    CONFIRMED,
    LEVEL,
    NOT_CONFIRMED,
    TOO_SMALL,
    Span,
    all_of,
    deviation_ratio,
    mean_of,
    verdict,
)
from pipescape.paths import ROOT


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (1.2, 1.8, CONFIRMED),
        (0.5, 1.5, TOO_SMALL),
        (0, 3, TOO_SMALL),
        (np.nan, np.nan, TOO_SMALL),
        (2.1, 3, NOT_CONFIRMED),
        (1, 1, NOT_CONFIRMED),
    ],
)
def test_a_claim_needs_the_whole_interval(low, high, expected):
    assert verdict(low, high, least=1, most=2) == expected


def test_claims_hold_together_only_if_each_does():
    assert all_of([CONFIRMED, CONFIRMED]) == CONFIRMED
    assert all_of([CONFIRMED, TOO_SMALL]) == TOO_SMALL
    assert all_of([TOO_SMALL, NOT_CONFIRMED, CONFIRMED]) == NOT_CONFIRMED


@pytest.mark.parametrize(
    ("values", "half", "expected"),
    [
        ([0.6, 0.8, 0.85, 0.9], 0.01, [CONFIRMED, CONFIRMED]),
        ([0.6, 0.8, 0.9, 0.89], 0.02, [CONFIRMED, LEVEL]),
        ([0.6, 0.8, 0.9, 0.89], 0.03, [CONFIRMED, TOO_SMALL]),
        ([0.82, 0.8, 0.9, 0.87], 0.01, [NOT_CONFIRMED, NOT_CONFIRMED]),
        ([0.6, 0.8, 0.85, np.nan], 0.01, [TOO_SMALL, TOO_SMALL]),
    ],
)
def test_spaces_are_level_only_if_the_interval_is_within_the_margin(values, half, expected):
    spans = {space: Span(v, v - half, v + half) for space, v in zip(SPACES, values, strict=True)}
    assert NEUTRALITY.verdicts(spans) == expected


def test_correlation_lengths_are_compared_by_their_ratio():
    spans = Span(1, 0, 1.2), Span(5, 4.2, 6), Span(5.2, 4.4, 6.2), Span(6, 3, np.inf)
    assert LENGTH.verdicts(dict(zip(SPACES, spans, strict=True))) == [CONFIRMED, LEVEL, TOO_SMALL]


def test_the_interval_of_a_mean_is_students():
    values = [0.1, 0.4, 0.35, 0.2]
    assert mean_of(values)[1:] == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


@pytest.mark.parametrize("correlation", [0, 0.9])
def test_the_ratio_of_deviations_covers_the_truth(correlation):
    covariance = [[9, 3 * correlation], [3 * correlation, 1]]
    draws = np.random.default_rng(0).multivariate_normal([0, 0], covariance, (3000, 10))
    _, low, high = np.transpose([deviation_ratio(*pairs.T) for pairs in draws])
    assert ((low < 3) & (high > 3)).mean() == pytest.approx(0.95, abs=0.012)


def test_a_table_replaces_its_own_and_no_other():
    page = "<!-- a -->\n| old |\n|---|\n\nText\n\n<!-- b -->\n| kept |\n"
    new = "<!-- a -->\n| x |\n|---|\n| 1 |\n\nText\n\n<!-- b -->\n| kept |\n"
    assert filled(page, "a", pd.DataFrame({"x": [1]})) == new


def test_the_page_has_the_tables_that_its_summary_gives(tmp_path):
    page = ROOT / "docs" / "reproduction.md"
    copy = tmp_path / page.name
    copy.write_bytes(page.read_bytes())
    rebuild(copy, page.with_suffix("") / "tables")
    assert copy.read_text("utf-8") == page.read_text("utf-8")
