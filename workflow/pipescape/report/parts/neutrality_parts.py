"""Real against artificial neutrality."""

import pandas as pd
from matplotlib.figure import Figure

from pipescape.report import forest, theme
from pipescape.report.cells import percent
from pipescape.report.registry import Section, figure, finding, table
from pipescape.report.results import Results

PARTS = {
    "neutrality_identical": ("Identical predictions", theme.INK),
    "neutrality_noise": ("Within fold-to-fold noise", "#7b8794"),
    "neutrality_rest": ("Otherwise within δ", "#cbd2d9"),
}
FEWEST_CONTEXTS = 10


@figure(
    Section.NEUTRALITY,
    60,
    "What neutrality is made of",
    "A whole bar is the share of neighbours that are neutral. The dark part predicts exactly what "
    "its origin does, as when a hyperparameter is ignored. The middle part differs by less than "
    "the standard deviation of the origin's folds. The light part differs by more, and is neutral "
    "only because δ is wide. Exact on enumerated spaces, and otherwise estimated from the walks. "
    "For a custom task, equal scores stand for equal predictions, and there are no folds.",
)
def neutrality_parts(results: Results, estimates: pd.DataFrame) -> Figure | None:
    rows = estimates[estimates.metric.isin(PARTS)].dropna(subset="value")
    if rows.empty:
        return None
    drawing, (ax,), rows = forest.forest(results, rows, [""])
    ends = rows.groupby("line").value.cumsum()
    colours = [PARTS[metric][1] for metric in rows.metric]
    ax.barh(rows.line, rows.value, 0.72, ends - rows.value, color=colours, linewidth=0)
    ax.set(xlim=(0, 1), xlabel="Share of neighbours")
    theme.legend(drawing, dict(PARTS.values()))
    drawing.set_figheight(drawing.get_figheight() + 0.3)
    return drawing


@table(
    Section.NEUTRALITY,
    70,
    "Choices that never changed a result",
    "Changing one of these, and nothing else, never changed a prediction. On an enumerated space "
    "that holds everywhere. Otherwise it holds in the number of comparisons given in brackets, "
    f"which is {FEWEST_CONTEXTS} at least.",
)
def idle_choices(results: Results, choice_effects: pd.DataFrame) -> pd.DataFrame:
    rows = [
        (*landscape, ", ".join(_idle(own)))
        for landscape, own in choice_effects.groupby(forest.LANDSCAPE, sort=False)
        if _idle(own)
    ]
    return pd.DataFrame(rows, columns=["Dataset", "Space", "Choices"])


@finding(22, "Kinds of neutrality")
def kinds_of_neutrality(results: Results, estimates: pd.DataFrame) -> str | None:
    identical, noise, _ = (forest.by_metric(estimates)[metric] for metric in PARTS)
    if pd.isna(noise.value):
        return None
    among = "Of all neighbours" if noise.basis == "exact" else "Of the neighbours drawn"
    alike = f"{among}, {percent(round(identical.value, 9))}"
    if "task" in results.record["datasets"][estimates.dataset.iloc[0]]:
        return f"{alike} have identical scores."
    return (
        f"{alike} make identical predictions, and another "
        f"{percent(round(noise.value, 9))} are neutral within fold-to-fold noise."
    )


def _idle(effects: pd.DataFrame) -> list[str]:
    return [
        str(row.choice) if row.basis == "exact" else f"{row.choice} ({row.contexts:,})"
        for row in effects.query(
            "changed == 0 and (basis == 'exact' or contexts >= @FEWEST_CONTEXTS)"
        ).itertuples()
    ]
