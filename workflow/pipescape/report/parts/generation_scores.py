"""Scores by generation: the left of HML-Opt's Figure 8."""

import pandas as pd
from matplotlib.figure import Figure

from pipescape.report.registry import Section, figure
from pipescape.report.results import Results
from pipescape.report.runs import optimizer_colours, run_curves


@figure(
    Section.OPTIMIZERS,
    50,
    "Mean and best score of each generation",
    "Solid lines are the mean validation score of a generation's valid pipelines, and dashed lines "
    "its best, both averaged over runs. A rising mean shows an optimizer learning where to look. "
    "Small batches are joined into generations of at least 20 trials.",
)
def generation_scores(results: Results, generations: pd.DataFrame) -> Figure | None:
    rows = generations.dropna(subset="mean").assign(generation=lambda own: own.generation + 1)
    if rows.empty:
        return None
    labels = "Generation", f"Validation {results.metric()}"
    drawing, panels = run_curves(results, rows, "generation", "mean", labels)
    colours = optimizer_colours(results)
    for ax, own in panels:
        for name, runs in own.groupby("optimizer"):
            best = runs.groupby("generation").best.mean()
            ax.plot(best, "--" if len(best) > 1 else "_", color=colours[str(name)], linewidth=1)
    return drawing
