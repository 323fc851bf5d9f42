"""Whether the metrics foretell how well optimizers do."""

import pandas as pd
from matplotlib.figure import Figure

from pipescape.report import forest, theme
from pipescape.report.boxes import name_rows
from pipescape.report.registry import Section, figure
from pipescape.report.results import Results

ABREAST = 4


@figure(
    Section.OPTIMIZERS,
    90,
    "Landscape against optimizer",
    "Spearman's correlation, over the study's landscapes, between a metric and an optimizer's mean "
    "regret in validation score. To the right of zero, a higher metric goes with a worse result. "
    "Bars are 95% intervals that treat a dataset's landscapes as one observation. They need four "
    "different datasets: a grey dot has no interval and is no evidence. Expect one bar in twenty "
    "to miss zero by chance. Unless a space is enumerated, regret is to the best score seen.",
)
def landscape_against_optimizer(
    results: Results, metric_against_regret: pd.DataFrame
) -> Figure | None:
    rows = metric_against_regret.dropna(subset="value")
    if rows.empty:
        return None
    metrics, optimizers = list(rows.metric.unique()), list(rows.optimizer.unique())
    rows = rows.assign(
        line=rows.metric.map(metrics.index),
        colour=rows.low.isna().map({True: "#b8c1cb", False: theme.INK}),
    )
    columns, lines = min(len(optimizers), ABREAST), -(-len(optimizers) // ABREAST)
    drawing = theme.canvas(2 + 2 * columns, 0.3 + lines * (0.7 + 0.2 * len(metrics)))
    for place, optimizer in enumerate(optimizers, 1):
        ax = drawing.add_subplot(lines, columns, place)
        ax.axvline(0, color=theme.MUTED, linewidth=0.8)
        forest.intervals(ax, rows[rows.optimizer == optimizer])
        name_rows(ax, [metric.replace("_", " ").replace("fdc", "FDC") for metric in metrics])
        ax.set(title=forest.shortened(optimizer), xlim=(-1.08, 1.08), xticks=[-1, 0, 1])
    drawing.supxlabel("Correlation with regret")
    return drawing
