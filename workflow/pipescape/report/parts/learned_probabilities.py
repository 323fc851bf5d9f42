"""What HML-Opt has learned of each grammar."""

import pandas as pd
from matplotlib.figure import Figure

from pipescape.report import theme
from pipescape.report.registry import Section, figure
from pipescape.report.results import Results
from pipescape.report.runs import optimizer_colours

SHOWN = 8


@figure(
    Section.OPTIMIZERS,
    60,
    "Learned probabilities",
    "The alternatives that HML-Opt has come to favour most, as a mean over runs. A ring is the "
    "uniform probability and a dot the learned one. tables/probabilities.parquet has every rule "
    "and range, and can start another run.",
)
def learned_probabilities(results: Results, probabilities: pd.DataFrame) -> Figure | None:
    rows = probabilities.dropna(subset="probability")
    if rows.empty:
        return None
    rule = rows.groupby(["dataset", "space", "optimizer", "run", "rule"]).probability
    rows = rows.assign(uniform=1 / rule.transform("size"))
    colours = optimizer_colours(results)
    drawing, panels = theme.landscape_panels(results, rows, "Probability", "", 2.7, sharex=True)
    for ax, own in panels:
        means = own.groupby(["optimizer", "rule", "option"])[["uniform", "probability"]].mean()
        gains = (means.probability - means.uniform).groupby(["rule", "option"]).mean()
        shown = list(gains.nlargest(SHOWN).index)
        for name, *key, uniform, learned in means.reset_index().itertuples(index=False):
            if tuple(key) in shown:
                row = shown.index(tuple(key))
                ax.plot([uniform, learned], [row, row], color=colours[name], linewidth=1)
                ax.plot(uniform, row, "o", color=theme.MUTED, markerfacecolor="white", ms=4)
                ax.plot(learned, row, "o", color=colours[name], markersize=4)
        labels = [theme.wrapped(f"{rule}: {option or 'nothing'}", 30) for rule, option in shown]
        ax.set_yticks(range(len(shown)), labels, color=theme.INK, fontsize=7)
        ax.set(xlim=(-0.03, 1.03), ylim=(len(shown) - 0.5, -0.5), xticks=[0, 0.5, 1])
    theme.legend(drawing, {name: colours[name] for name in rows.optimizer.unique()})
    return drawing
