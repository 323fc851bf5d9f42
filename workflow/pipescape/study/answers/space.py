"""Which space to search."""

from typing import Any

import pandas as pd

from pipescape.study.answers.answer import Answer, Tables, listed, number, rows_of, seconds, span

TITLE = "Which space"


def which_space(table: Tables, dataset: str) -> Answer | None:
    spaces = list(rows_of(table("landscapes"), dataset).get("space", ()))
    if not len(table("space_choice").columns):
        return None
    if (rows := rows_of(table("space_choice"), dataset)).empty:
        text = "No space has enough valid random draws to say. Raise samples.size."
        return Answer("space", TITLE, "Not known", text, rows) if len(spaces) > 1 else None
    best, *others = rows.space
    alone = "can be judged" if len(spaces) > 1 else "was measured"
    text = _advice(rows, "on validation") if others else f"Only the space {best} {alone}."
    if len(known := rows.dropna(subset="value")):
        scored = rows_of(table("space_comparison"), dataset).get("score", pd.Series(["test"]))
        scores = listed(
            number(row.value) + f" in {row.space}" * bool(others) + _range(row) * (not at)
            for at, row in enumerate(known.itertuples())
        )
        budget = seconds(float(known.cpu_seconds.iloc[0]))
        text += f" A random search of {budget} gives a mean {scored.iloc[0]} score of {scores}."
    if others and (missing := [name for name in spaces if name not in set(rows.space)]):
        text += f" Too few valid pipelines were drawn to judge {listed(missing)}."
    return Answer("space", TITLE, _headline(rows), text, rows)


def space_overall(table: Tables) -> Answer | None:
    if (rows := rows_of(table("space_choice"), None)).empty:
        return None
    return Answer("space", TITLE, _headline(rows), _advice(rows, "across datasets"), rows)


def _headline(rows: pd.DataFrame) -> str:
    leading = rows.space[rows.verdict != "worse"]
    return "No clear winner" if len(leading) == len(rows) > 1 else listed(leading, "or")


def _advice(rows: pd.DataFrame, where: str) -> str:
    best, worse, alike = rows.space.iloc[0], rows.verdict == "worse", rows.verdict.isna()
    if not alike.any():
        return f"Search {best}: it clearly beats {listed(rows.space[worse])} {where}."
    cannot = f"the study cannot tell it from {listed(rows.space[alike], 'or')}"
    if worse.any():
        return (
            f"Search {best}: it clearly beats {listed(rows.space[worse])} {where}, though {cannot}."
        )
    return f"The space {best} leads {where}, but {cannot}."


def _range(row: Any) -> str:
    if number(row.low) == number(row.high):
        return ""
    return f" (95% of searches: {span(row.low, row.high)})"
