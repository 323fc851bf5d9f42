"""The options that fail or are slow, and the grammar without those that do not pay."""

import pandas as pd

from pipescape.report import forest
from pipescape.report.cells import percent, text
from pipescape.report.registry import Section, finding, table
from pipescape.report.results import Results


@table(
    Section.IMPORTANCE,
    30,
    "Failures and CPU time by choice",
    "The option that is surest to fail often, with the share of its pipelines that fail; and "
    "the option that takes the most CPU time beyond its share of the pipelines. "
    "tables/options.parquet has every option.",
)
def costly_options(results: Results, options: pd.DataFrame) -> pd.DataFrame:
    rows = []
    options = options.assign(
        name=options.choice + ": " + options.option.map(lambda label: forest.shortened(label, 40)),
        excess=(options.cpu_share - options.share).fillna(0),
    )
    for landscape, own in options.groupby(forest.LANDSCAPE, sort=False):
        frail, slow = own.loc[own.invalid_low.idxmax()], own.loc[own.excess.idxmax()]
        failing = (
            (frail["name"], percent(frail.invalid_share)) if frail.invalid_share else (None,) * 2
        )
        rows.append(
            (*landscape, *failing, slow["name"], percent(slow.share), percent(slow.cpu_share))
        )
    headings = ["Fails most", "Invalid", "Costs most", "Of pipelines", "Of time"]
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
