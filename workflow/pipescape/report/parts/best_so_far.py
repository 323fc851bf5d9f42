"""The best pipeline so far, trial by trial: the left of the thesis' Figure 4.7."""

import pandas as pd
from matplotlib.figure import Figure

from pipescape.report.registry import Section, figure
from pipescape.report.results import Results
from pipescape.report.runs import run_curves


@figure(
    Section.OPTIMIZERS,
    20,
    "Best so far",
    "The test score of the pipeline that leads on validation. Optimizers never see it, so it can "
    "fall. A line is the mean of the runs and a band their range; a run that has ended keeps its "
    "last value. A study with no test score shows the validation score, as its axis says.",
)
def best_so_far(results: Results, trials: pd.DataFrame) -> Figure | None:
    kind = "validation" if results.untested == results.datasets else "test"
    rows = trials.dropna(subset=f"best_{kind}").assign(trial=lambda own: own.trial + 1)
    if rows.empty:
        return None
    label = f"{kind.capitalize()} {results.metric()}"
    return run_curves(results, rows, "trial", f"best_{kind}", ("Trials", label))[0]
