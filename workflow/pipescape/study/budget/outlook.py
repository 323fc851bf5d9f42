"""What a study has bought with its time, and what more time would buy."""

import math
from collections.abc import Mapping
from statistics import median
from typing import Any

from pipescape.study.budget.allocation import allocate, narrowed
from pipescape.study.budget.needs import Need
from pipescape.study.budget.records import Key, Round
from pipescape.study.config.budget import USUAL_PRECISION

MULTIPLES = 2, 10
COLUMNS = (
    dict.fromkeys(["dataset", "space", "metric", "state"], "str")
    | {"pairs": "int64"}
    | dict.fromkeys(["cpu_seconds", "half_width"], "float64")
    | {f"half_width_{multiple}x": "float64" for multiple in MULTIPLES}
    | dict.fromkeys(["target", "cpu_seconds_to_target"], "float64")
)
MOST_NAMED = 3

Row = dict[str, Any]


def outlook_rows(needs: Mapping[Key, Need], last: Round) -> list[Row]:
    """A row for each landscape and metric. Further time is divided as rounds would divide it."""
    open_ = {key: need for key, need in needs.items() if need.is_open}
    searches = any(need.history.of("optimizers") for need in needs.values())
    usable = last.spent.plus(last.finishing).cpu * (1 - last.terms.budget.search_share * searches)
    demands = [need.demand() for need in open_.values()]
    further = {
        multiple: dict(zip(open_, allocate(demands, (multiple - 1) * usable), strict=True))
        for multiple in MULTIPLES
    }
    rows = []
    for key, need in needs.items():
        state = "enumerated" if need.history.is_enumerated else "precise"
        enumeration = need.enumeration_seconds()[1]
        for metric, usual in USUAL_PRECISION.items():
            width = need.standing.half_widths.get(metric, math.inf)
            target = need.precision.get(metric, usual)
            row: Row = {"dataset": key[0], "space": key[1], "metric": metric}
            row |= {
                "state": state if need.is_precise else "open",
                "pairs": need.history.draws,
                "cpu_seconds": need.history.seconds("pairs", "space"),
                "half_width": width,
            }
            for multiple, shares in further.items():
                more = shares.get(key, 0)
                later = 0 if more >= enumeration else narrowed(width, need.demand(), more)
                row[f"half_width_{multiple}x"] = later
            drawing = need.demand().worth * max((width / target) ** 2 - 1, 0)
            row |= {"target": target, "cpu_seconds_to_target": min(drawing, enumeration)}
            rows.append({name: None if each == math.inf else each for name, each in row.items()})
    return rows


def sentences(rows: list[Row], needs: Mapping[Key, Need], rounds: list[Round]) -> list[str]:
    last = rounds[-1]
    count = sum(bool(each.jobs) for each in rounds)
    worked = f"{count} round{'s' * (count != 1)}"
    if last.ending == "replayed":
        return [f"The study repeated a recorded plan of {worked}."]
    budget, total = last.terms.budget, last.spent.plus(last.finishing)
    limits = [f"{_duration(budget.cpu_seconds)} of CPU time"] if budget.cpu_seconds else []
    limits += [_duration(budget.wall_seconds)] if budget.wall_seconds else []
    given = " or ".join(limits)
    if last.ending == "stopped":
        said = [f"The study was stopped after {worked}. Run it again to go on."]
    elif last.ending == "precise":
        exact = all(need.history.is_enumerated for need in needs.values())
        reached = "is enumerated" if exact else "is as precise as asked, or exact"
        used = f"about {_duration(total.cpu)} of CPU time"
        return [f"The study ended after {worked} and {used}: every landscape {reached}."]
    elif count == 1 and rounds[0].is_least and rounds[0].terms == last.terms:
        took = total.wall if budget.wall_seconds else total.cpu
        said = [
            f"The budget of {given} is too small for this study. It was cut to the least that "
            f"makes a report, which took about {_duration(took)}."
        ]
    elif given:
        said = [f"The study spent its budget of {given} in {worked}."]
    else:
        said = [f"The study ended after {worked}, at the most draws that a landscape can have."]
    return said + _prospects(rows, last) + _obstacles(needs)


def _prospects(rows: list[Row], last: Round) -> list[str]:
    wanted = last.terms.precision.targets or USUAL_PRECISION
    rows = [row for row in rows if row["state"] == "open" and row["metric"] in wanted]
    known, said = [row for row in rows if row["half_width"] is not None], []
    for metric in dict.fromkeys(row["metric"] for row in known):
        own = [row for row in known if row["metric"] == metric]
        now, twice, tenfold = (
            f"±{median(row[f'half_width{suffix}'] for row in own):.3f}".replace("±0.000", "exact")
            for suffix in ("", *(f"_{multiple}x" for multiple in MULTIPLES))
        )
        further = f", and ten times {tenfold}" * (twice != "exact")
        said.append(
            f"{metric.capitalize()} is known to {now}{' in the median' * (len(own) > 1)}. Twice "
            f"the time would make that {twice}{further}."
        )
    costs: dict[Key, float] = {}
    for row in known:
        key = row["dataset"], row["space"]
        costs[key] = max(costs.get(key, 0), row["cpu_seconds_to_target"])
    unknown = list(dict.fromkeys((r["dataset"], r["space"]) for r in rows if r not in known))
    if more := sum(costs.values()):
        goal = " and ".join(f"±{target:g} in {metric}" for metric, target in wanted.items())
        costliest = sorted(filter(costs.get, costs), key=costs.__getitem__, reverse=True)
        where = f"for {_named(costliest)}" if unknown else "everywhere"
        said.append(f"To reach {goal} {where}, fits need about {_duration(more)} more CPU time.")
    if unknown:
        said.append(f"More time is needed to judge the precision of {_named(unknown)}.")
    return said


def _obstacles(needs: Mapping[Key, Need]) -> list[str]:
    """Landscapes whose next draw has cost more than all the finished ones together."""
    held = [
        key
        for key, need in needs.items()
        if need.is_open
        and need.held_up
        > sum(max(p.done.seconds - p.done.lost_seconds, 0) for p in need.history.of("pairs"))
    ]
    if not held:
        return []
    return [
        f"The draws of {_named(held)} stop at a pipeline that needs more time than was left, since "
        "skipping it would favour cheap pipelines. Raise the budget, or lower "
        "evaluation.timeout_seconds."
    ]


def _named(keys: list[Key]) -> str:
    names = [f"{space} on {dataset}" for dataset, space in keys]
    if len(names) > MOST_NAMED:
        names[MOST_NAMED - 1 :] = [f"{len(names) - MOST_NAMED + 1} other landscapes"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _duration(seconds: float) -> str:
    """
    >>> _duration(90), _duration(600), _duration(9000)
    ('90 s', '10 min', '2.5 h')
    """
    if seconds < 180:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{round(seconds / 3600, 1):,g} h"
