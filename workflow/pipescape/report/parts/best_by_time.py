"""The best pipeline so far against the runs' clocks."""

import pandas as pd
from matplotlib.figure import Figure

from pipescape.report.registry import Section, figure
from pipescape.report.results import Results
from pipescape.report.runs import run_curves


@figure(
    Section.OPTIMIZERS,
    25,
    "Best so far against time",
    "The best validation score against CPU time: that of the evaluations, as first measured, and "
    "the optimizer's own. This is the fair view of an optimizer that thinks long, or whose trials "
    "are cheap screenings.",
)
def best_by_time(results: Results, trials: pd.DataFrame) -> Figure | None:
    rows = trials.dropna(subset="best_validation")
    if rows.empty:
        return None
    labels = "CPU seconds", f"Validation {results.metric()}"
    return run_curves(results, rows, "clock_seconds", "best_validation", labels, whole=False)[0]
