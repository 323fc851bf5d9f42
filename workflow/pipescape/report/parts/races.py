"""What the races found, as a table and in sentences."""

import pandas as pd

from pipescape.landscape.metrics import SAME, is_best
from pipescape.report.cells import counted, listed, percent, text
from pipescape.report.registry import Section, finding, table
from pipescape.report.results import Results


@table(
    Section.OPTIMIZERS,
    15,
    "The races",
    "Means over runs, for the pipeline that each chose on validation. Regret is its distance from "
    "the highest validation score of an enumerated space.",
)
def race_results(results: Results, races: pd.DataFrame) -> pd.DataFrame:
    runs = races.groupby(["dataset", "space", "optimizer"], sort=False)
    means = runs[["validation", "test", "regret", "trials", "distinct", "invalid_share"]].mean()
    means = means.assign(
        trials=means.trials.round().astype(int),
        distinct=means.distinct.round().astype(int),
        invalid_share=means.invalid_share.map(percent),
    )
    return means.reset_index().rename(columns=lambda name: name.removesuffix("_share").capitalize())


@finding(70, "Optimizers")
def race_winner(results: Results, races: pd.DataFrame) -> str:
    means = races.groupby("optimizer", sort=False)[["validation", "test"]].mean()
    means = means.dropna(subset="validation")
    if means.empty:
        return "No run found a valid pipeline."
    leaders = means[is_best(means.validation.to_numpy())]
    tests = list(map(text, leaders.test))
    on_test = f" ({listed(tests if len(set(tests)) > 1 else tests[:1])} on test)"
    sentences = (
        f"Over {counted(races.run.nunique(), 'run')}, {listed(list(leaders.index))} reached the "
        f"highest mean validation score, {text(leaders.validation.max())}"
        f"{'' if leaders.test.hasnans else on_test}."
    )
    if len(leaders) < len(means):
        lead = leaders.validation.max() - means.validation.drop(leaders.index).max()
        sentences += f" The next is {text(lead)} behind."
    if races.regret.notna().any():
        found = (races.regret <= SAME).sum() or "none"
        sentences += f" Of all {counted(len(races), 'run')}, {found} found a validation optimum."
    return sentences
