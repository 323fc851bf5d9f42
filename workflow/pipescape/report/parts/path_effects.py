"""The regression over derivation paths: HML-Opt's Tables 4 and 5."""

import pandas as pd
from matplotlib.figure import Figure

from pipescape.report import theme
from pipescape.report.registry import Section, figure
from pipescape.report.results import Results

AT_EACH_END = 5
LEAST_PIPELINES = 3


@figure(
    Section.OPTIMIZERS,
    70,
    "Algorithms in the explored pipelines",
    "A linear regression of the validation score on the paths of derivation trees, over all runs' "
    "distinct valid pipelines. A bar sums an algorithm's paths; the highest and lowest are shown. "
    "It takes choices to act independently, and describes only where the optimizers went.",
)
def path_effects(results: Results, pooled_path_effects: pd.DataFrame) -> Figure | None:
    rows = pooled_path_effects.query("kind == 'algorithm'")
    rows = rows[rows.pipelines >= LEAST_PIPELINES]
    if rows.empty:
        return None
    label = f"Effect on validation {results.metric()}"
    drawing, panels = theme.landscape_panels(results, rows, label, "", 2.3)
    for ax, own in panels:
        own = own.sort_values("coefficient", ascending=False)
        shown = pd.concat([own.head(AT_EACH_END), own.tail(AT_EACH_END)]).drop_duplicates("path")
        names = map(_name, shown.path)
        ax.barh(
            range(len(shown)),
            shown.coefficient,
            color=theme.space_colours(results)[own.space.iloc[0]],
        )
        ax.axvline(0, color=theme.MUTED, linewidth=0.8)
        ax.set_yticks(range(len(shown)), map(theme.wrapped, names), color=theme.INK, fontsize=7)
        ax.invert_yaxis()
        ax.grid(False, axis="y")
        reach = float(f"{shown.coefficient.abs().max():.1g}")
        ax.set_xticks([-reach, reach], [f"−{reach:g}", f"+{reach:g}"])
    return drawing


def _name(path: str) -> str:
    """An empty alternative goes by its rule."""
    *above, last = path.partition("(")[0].split(".")
    return f"no {above[-1]}" if last == "none" and above else last
