"""Invalid pipelines by generation: the right of HML-Opt's Figure 8."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from pipescape.report.registry import Section, figure
from pipescape.report.results import Results
from pipescape.report.runs import run_curves


@figure(
    Section.OPTIMIZERS,
    55,
    "Invalid pipelines in each generation",
    "The share of a generation that failed or passed a limit, in the landscapes where any did. It "
    "falls as an optimizer learns to avoid what fails.",
)
def generation_failures(results: Results, generations: pd.DataFrame) -> Figure | None:
    worst = generations.groupby(["dataset", "space"]).invalid_share.transform("max")
    rows = generations[worst > 0].assign(generation=lambda own: own.generation + 1)
    if rows.empty:
        return None
    drawing, panels = run_curves(
        results, rows, "generation", "invalid_share", ("Generation", "Invalid")
    )
    for ax, _ in panels:
        ax.set_ylim(bottom=0)
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    return drawing
