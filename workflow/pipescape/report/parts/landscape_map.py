"""The landscape, seen from above."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pipescape.report import theme
from pipescape.report.registry import Section, figure
from pipescape.report.results import Results

SPREAD = 0.035
"""Of a panel's width: how far dots are scattered, so that those at one place all show."""


@figure(
    Section.STRUCTURE,
    10,
    "Map of the landscape",
    "Up to 300 sampled pipelines, placed so that similar ones lie close, and scattered a little so "
    "that all show. An island is usually one kind of preprocessing. Colour is a pipeline's rank by "
    "fitness within its panel, and stars mark the best that were evaluated. Patches of one colour "
    "mean that distance is a guide to fitness. The corner gives the share of the distances' "
    "variation that two dimensions can show.",
)
def landscape_map(results: Results, map: pd.DataFrame) -> Figure:
    drawing, panels = theme.landscape_panels(results, map, "", "", height=2.1)
    for ax, own in panels:
        random = np.random.default_rng(0)
        x, y = (
            (axis - axis.min()) / (np.ptp(axis) or 1) + random.normal(0, SPREAD, len(own))
            for axis in (own.x, own.y)
        )
        rank = 100 * (own.fitness.round(12).rank() - 0.5) / len(own)
        dots = ax.scatter(x, y, s=11, c=rank, cmap="viridis", vmin=0, vmax=100, linewidths=0)
        ax.scatter(x[own.best], y[own.best], 90, "white", marker="*", edgecolors=theme.INK)
        ax.set(xticks=[], yticks=[], xlim=(-0.15, 1.15), ylim=(-0.28, 1.15))
        ax.spines[:].set(visible=True, color=theme.GRID)
        ax.text(
            0.98,
            0.02,
            f"{own.kept.iloc[0]:.0%}",
            ha="right",
            color=theme.MUTED,
            transform=ax.transAxes,
        )
    size = {"fraction": 0.12 / drawing.get_figheight(), "pad": 0.1 / drawing.get_figheight()}
    label = "Percentile of fitness"
    drawing.colorbar(dots, ax=drawing.axes, location="top", aspect=30, label=label, **size)
    return drawing
