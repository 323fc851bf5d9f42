"""How much of a space optimizers see: the middle and right of the thesis' Figure 4.7."""

import pandas as pd
from matplotlib.figure import Figure

from pipescape.report import theme
from pipescape.report.registry import Section, figure
from pipescape.report.results import Results
from pipescape.report.runs import run_curves


@figure(
    Section.OPTIMIZERS,
    30,
    "Distinct pipelines and share explored",
    "The left scale counts distinct pipelines, and the right one gives them as a percentage of the "
    "space. A curve that flattens belongs to an optimizer that proposes the same pipelines again.",
)
def exploration(results: Results, trials: pd.DataFrame, races: pd.DataFrame) -> Figure:
    rows = trials.assign(trial=trials.trial + 1)
    drawing, panels = run_curves(
        results, rows, "trial", "distinct", ("Trials", "Distinct pipelines")
    )
    shares = (races.explored_share / races.distinct).groupby([races.dataset, races.space]).first()
    for ax, own in panels:
        ax.set_ylim(bottom=0)
        theme.whole_ticks(ax.yaxis)
        percent = 100 * shares[own.dataset.iloc[0], own.space.iloc[0]]
        ticks = [tick for tick in ax.get_yticks() if 0 <= tick <= ax.get_ylim()[1]]
        right = ax.secondary_yaxis("right")
        right.set_yticks(ticks, [f"{tick * percent:.3g}%" for tick in ticks])
    return drawing
