"""What the thesis' metrics say of one dataset and space, in plain sentences."""

import math

import pandas as pd

from pipescape.landscape.metrics import FAIR_FDC_SAMPLE
from pipescape.report.cells import counted, percent, text
from pipescape.report.registry import Quoting, finding
from pipescape.report.results import Results

RUGGED_BELOW, SMOOTH_FROM = 0.5, 0.8
"""Of |ρ(1)|. The words are a reading aid; the sentence gives the number."""
MEANING = {
    "easy": "fitness tends to rise toward the best pipelines",
    "hard": "distance from the best pipelines is no steady guide to fitness",
    "misleading": "fitness tends to rise away from the best pipelines",
}


@finding(10, "Ruggedness")
def ruggedness(results: Results, metrics: pd.DataFrame) -> str:
    lengths = _values(metrics, "correlation_length")
    if lengths.empty:
        return _no_value(metrics, "correlation_length", "walks")
    rho = math.exp(-1 / lengths.mean()) if lengths.mean() else 0
    word = "Rugged" if rho < RUGGED_BELOW else "Fairly rugged" if rho < SMOOTH_FROM else "Smooth"
    return (
        f"{word}: the correlation length is {lengths.mean():.2f} steps "
        f"({_spread(lengths, 'walk')}).{_gaps(metrics, 'correlation_length', 'walk')}"
    )


@finding(20, "Neutrality")
def neutrality(results: Results, metrics: pd.DataFrame) -> str:
    ratios = _values(metrics, "neutrality")
    walks = _plan(results, metrics)["walks"]
    if walks["count"] and not walks["neighbours"]:
        return "Not measured: walks.neighbours is 0."
    if ratios.empty:
        return _no_value(metrics, "neutrality", "walks")
    delta = _values(metrics, "tolerance").mean()
    within = f"differ by less than δ = {delta:.3g}" if round(delta, 12) else "do not differ"
    return (
        f"{percent(ratios.mean())} of a pipeline's neighbours are neutral: they {within} "
        f"in fitness.{_gaps(metrics, 'neutrality', 'walk')}"
    )


@finding(30, "Difficulty")
def difficulty(results: Results, metrics: pd.DataFrame, landscapes: pd.DataFrame) -> str:
    values, landscape = _values(metrics, "fdc"), landscapes.iloc[0]
    if values.empty:
        return _no_value(metrics, "fdc", "samples")
    sentences = (
        f"{landscape.verdict.capitalize()} by FDC: {MEANING[landscape.verdict]} "
        f"(median {_two(values.median())}; {_spread(values, 'sample')})."
        f"{_gaps(metrics, 'fdc', 'sample')}"
    )
    if (size := _plan(results, metrics)["samples"]["size"]) < FAIR_FDC_SAMPLE:
        sentences += f" Samples of only {size} pipelines make a landscape look easier."
    if pd.notna(landscape.verdict_global):
        median = _two(_values(metrics, "fdc_global").median())
        sentences += f" Measured to the global optima it is {landscape.verdict_global} ({median})."
    return sentences


@finding(80, "Best pipeline")
def best_pipeline(results: Results, landscapes: pd.DataFrame) -> Quoting | str | None:
    landscape = landscapes.iloc[0]
    if not landscape.evaluated:
        return None
    if pd.isna(landscape.best_fitness):
        return "None: every pipeline that was drawn is invalid."
    best = "The global optimum has" if landscape.enumerated else "The best drawn at random has"
    shared = f". It is one of {landscape.best_count:,} that tie" if landscape.best_count > 1 else ""
    label = results.fitness_label(landscape.dataset)
    return Quoting(
        f"{best} a {label} of {text(landscape.best_fitness)}{shared}:",
        landscape.best_pipeline,
    )


@finding(90, "Failures")
def failures(results: Results, landscapes: pd.DataFrame) -> Quoting | str:
    landscape = landscapes.iloc[0]
    if not landscape.evaluated:
        return "No sample, walk or enumeration evaluated a pipeline."
    evaluated = f"Of {counted(landscape.evaluated, 'distinct pipeline')} evaluated"
    if not landscape.invalid_share:
        return f"{evaluated}, none was invalid or hit a limit."
    limited = percent(landscape.limit_share)
    limits = f", counting {limited} that hit" if landscape.limit_share else "; none hit"
    sentence = (
        f"{evaluated}, {percent(landscape.invalid_share)} were invalid"
        f"{limits} the limit on time or memory."
    )
    if pd.isna(landscape.commonest_error):
        return sentence
    return Quoting(f"{sentence} The commonest error:", landscape.commonest_error)


def _plan(results: Results, rows: pd.DataFrame) -> dict:
    return results.record["landscapes"][rows.dataset.iloc[0]][rows.space.iloc[0]]


def _values(metrics: pd.DataFrame, metric: str) -> pd.Series:
    return metrics.value[metrics.metric == metric].dropna()


def _reasons(metrics: pd.DataFrame, metric: str) -> pd.Series:
    return metrics.reason[(metrics.metric == metric) & metrics.value.isna()]


def _no_value(metrics: pd.DataFrame, metric: str, stage: str) -> str:
    reasons = _reasons(metrics, metric)
    if reasons.empty:
        return f"Not measured: {stage}.count is 0."
    return f"No value: {'; '.join(reasons.unique())}."


def _gaps(metrics: pd.DataFrame, metric: str, replicate: str) -> str:
    reasons = _reasons(metrics, metric)
    if reasons.empty:
        return ""
    return f" {counted(len(reasons), replicate)} gave no value: {'; '.join(reasons.unique())}."


def _spread(values: pd.Series, replicate: str) -> str:
    if len(values) == 1:
        return f"one {replicate}, so its spread is unknown"
    return f"{_two(values.min())} to {_two(values.max())} over {counted(len(values), replicate)}"


def _two(value: float) -> str:
    return f"{value:z.2f}".replace("-", "−")
