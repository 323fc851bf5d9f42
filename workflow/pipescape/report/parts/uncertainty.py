"""Intervals for the thesis' metrics, and whether they tell spaces apart."""

import pandas as pd
from matplotlib.figure import Figure

from pipescape.report import forest, theme
from pipescape.report.registry import Section, figure, finding, table
from pipescape.report.results import Results

TITLES = {"neutrality": "Neutrality", "correlation_length": "Correlation length", "fdc": "FDC"}
WORDS = {"neutrality": "neutrality", "correlation_length": "correlation length", "fdc": "FDC"}


@figure(
    Section.UNCERTAINTY,
    10,
    "Estimates with 95% intervals",
    "A dot is the estimate from all walks or samples together, and its bar allows for correlated "
    "steps. A black tick is the exact value of an enumerated space. Long bars call for more or "
    "longer walks, or more samples. Bars of correlation length are cut at three times the largest "
    "value.",
)
def metric_intervals(results: Results, estimates: pd.DataFrame) -> Figure | None:
    rows = estimates[estimates.metric.str.removesuffix("_exact").isin(TITLES)].dropna(
        subset="value"
    )
    if rows.empty:
        return None
    drawing, axes, rows = forest.forest(results, rows, list(TITLES.values()))
    for ax, metric in zip(axes, TITLES, strict=True):
        own, exact = rows[rows.metric == metric], rows[rows.metric == f"{metric}_exact"]
        forest.intervals(ax, own, 3 * own.value.max() if metric == "correlation_length" else None)
        ax.scatter(exact.value, exact.line, marker="|", s=130, color=theme.INK, zorder=4)
    return drawing


@table(
    Section.UNCERTAINTY,
    20,
    "Can the spaces be told apart?",
    "Whether the space's value is higher or lower than the other's, by the 95% interval of their "
    "difference. “Too few data” means that the samples or walks are too small to separate the two, "
    "which may or may not differ. Neutrality is taken at each space's own δ.",
)
def separated_spaces(results: Results, separation: pd.DataFrame) -> pd.DataFrame:
    rows = separation[separation.metric.isin(TITLES)]
    side = rows.difference.map(lambda value: "higher" if value > 0 else "lower")
    verdict = side.where(rows.separated, rows.exact.map({True: "equal", False: "too few data"}))
    keys = ["dataset", "space", "other"]
    wide = rows.assign(verdict=verdict).pivot(index=keys, columns="metric", values="verdict")
    wide = wide.reindex(
        index=pd.MultiIndex.from_frame(rows[keys].drop_duplicates()), columns=[*TITLES]
    )
    return wide.rename(columns=TITLES).reset_index(names=["Dataset", "Space", "Against"])


@finding(35, "Certainty")
def certainty(results: Results, estimates: pd.DataFrame) -> str | None:
    found = forest.by_metric(estimates)
    exact, sampled = [], []
    for metric, word in WORDS.items():
        row = found.get(f"{metric}_exact", found[metric])
        form = ".1%" if metric == "neutrality" else ".2f"
        if row.basis == "exact" and pd.notna(row.value):
            exact.append(f"{word} is {forest.number(row.value, form)}")
        elif pd.notna(row.low):
            sampled.append(f"{word} {forest.span(row, form)}")
    sentences = [f"Computed exactly, {' and '.join(exact)}."] * bool(exact)
    sentences += [f"95% intervals: {', '.join(sampled)}."] * bool(sampled)
    return " ".join(sentences + _unseparated(results, *estimates.iloc[0][forest.LANDSCAPE])) or None


def _unseparated(results: Results, dataset: str, space: str) -> list[str]:
    rows = results.table("separation", dataset=dataset)
    if rows.empty:
        return []
    rows = rows[((rows.space == space) | (rows.other == space)) & ~rows.separated & ~rows.exact]
    others = rows.other.where(rows.space == space, rows.space)
    lists = [
        f"{word} from that of {' or '.join(others[rows.metric == metric])}"
        for metric, word in WORDS.items()
        if (rows.metric == metric).any()
    ]
    return [f"The samples and walks are too small to tell its {'; its '.join(lists)}."] * bool(
        lists
    )
