"""The options that fail or are slow, and the grammar without those that do not pay."""

import pandas as pd

from pipescape.landscape.metrics import SAME
from pipescape.report import forest
from pipescape.report.cells import percent, text
from pipescape.report.registry import Section, finding, table
from pipescape.report.results import Results


@table(
    Section.IMPORTANCE,
    30,
    "Failures and CPU time by choice",
    "The option that fails most, if it clearly fails more often than the space as a whole, and the "
    "slowest option that at least one pipeline in a hundred takes. On a sampled space each is the "
    "worst of many, and looks worse than it is. tables/options.parquet has every option.",
)
def costly_options(results: Results, options: pd.DataFrame) -> pd.DataFrame:
    rows = []
    labels = options.option.map(lambda label: forest.shortened(label, 40))
    options = options.assign(label=options.choice + ": " + labels)
    for (dataset, space), own in options.groupby(forest.LANDSCAPE, sort=False):
        found = forest.by_metric(results.table("estimates", dataset=str(dataset), space=str(space)))
        overall = found.get("invalid_share_exact", found["invalid_share"]).high
        frail = _worst(own[own.invalid_low > overall + SAME], "invalid_low")
        slow = _worst(own[own.share >= 0.01], "cpu_seconds")
        failures = frail.label, percent(frail.invalid_share)
        rows.append(
            (dataset, space, *failures, slow.label, slow.cpu_seconds, percent(slow.seconds_share))
        )
    headings = ["Fails most", "Invalid", "Slowest", "Seconds each", "Of all time"]
    return pd.DataFrame(rows, columns=["Dataset", "Space", *headings])


@table(
    Section.IMPORTANCE,
    40,
    "Suggested smaller grammars",
    "Each landscape's folder has a suggested.bnf, without the alternatives that seldom reach the "
    "best tenth by validation score, or that change nothing. It suits one dataset and split. "
    "On a sampled space an alternative goes only on clear evidence, and the scores are those of "
    "the samples.",
)
def smaller_grammars(results: Results, suggested_grammar: pd.DataFrame) -> pd.DataFrame:
    rows = suggested_grammar.dropna(subset="best_fitness")
    columns = {
        "Dataset": rows.dataset,
        "Space": rows.space,
        "Pipelines": rows["size"],
        "Of the space": rows.space_share.map(percent),
        "Best before": rows.best_fitness,
        "Best kept": rows.best_kept,
        "Mean before": rows.mean_fitness,
        "Mean kept": rows.mean_kept,
        "Scores of": rows.basis.map({"exact": "all pipelines", "observed": "samples"}),
    }
    return pd.DataFrame(columns)


@finding(55, "Smaller grammar")
def smaller_grammar(results: Results, suggested_grammar: pd.DataFrame) -> str | None:
    row = suggested_grammar.iloc[0]
    if row.space_share == 1 or pd.isna(row.best_kept):
        return None
    among = "" if row.basis == "exact" else " among the samples"
    return (
        f"suggested.bnf keeps {percent(row.space_share)} of the space. Its best fitness{among} is "
        f"{text(row.best_kept)}, against {text(row.best_fitness)}."
    )


def _worst(options: pd.DataFrame, column: str) -> pd.Series:
    """All NaN if there is no option."""
    return options.nlargest(1, column).reset_index().reindex([0]).iloc[0]
