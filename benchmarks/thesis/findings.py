"""A table for each of the thesis' findings on single landscapes, with ours beside it."""

import math

import pandas as pd

from benchmarks.thesis import published
from benchmarks.thesis.published import SPACES
from benchmarks.thesis.summary import Summary, number, shown
from benchmarks.thesis.verdicts import deviation_ratio, mean_of, verdict
from pipescape.landscape.comparisons.separation import difference


def optima(summary: Summary) -> pd.DataFrame:
    """Without enumeration, the optimum lies between the best that was seen and 1."""
    rows = []
    for dataset in summary.datasets:
        row = {"Dataset": f"`{dataset}`"}
        for space, theirs in published.OPTIMA[dataset].items():
            best, whole = summary.landscapes.loc[
                (dataset, space), ["optimum_fitness", "enumerated"]
            ]
            bounds = theirs - published.OPTIMUM_MARGIN, theirs + published.OPTIMUM_MARGIN
            row[f"`{space}`: thesis"] = f"{theirs:.3f}"
            least = math.floor(best * 1000) / 1000
            row[f"`{space}`: ours"] = f"**{best:.3f}**" if whole else f"≥ {least:.3f}"
            row[f"`{space}`: verdict"] = verdict(best, best if whole else 1, *bounds)
        rows.append(row)
    return pd.DataFrame(rows)


def tolerances(summary: Summary) -> pd.DataFrame:
    ours, rows = summary.estimates("tolerance"), []
    for space, theirs in published.TOLERANCES.items():
        own, margin = ours["diabetes", space], theirs * published.TOLERANCE_MARGIN
        judged = verdict(own.low, own.high, theirs - margin, theirs + margin)
        rows.append((f"`{space}`", f"{theirs:.3f}", shown(own, ".3f"), judged))
    return pd.DataFrame(rows, columns=["Space", "Thesis", "Ours", "Verdict"])


def fdc(summary: Summary) -> pd.DataFrame:
    found = summary.estimates("fdc")
    rows = [[f"`{d}`", *(shown(found[d, s]) for s in SPACES)] for d in summary.datasets]
    return pd.DataFrame(rows, columns=["Dataset", *(f"`{s}`" for s in SPACES)])


def fdc_signs(summary: Summary) -> pd.DataFrame:
    found = summary.estimates("fdc").values()
    least, most = sum(e.high < 0 for e in found), sum(not e.low > 0 for e in found)
    theirs, margin = published.NEGATIVE_FDC, published.NEGATIVE_FDC_MARGIN
    row = {
        "Negative in the thesis": f"{theirs * 36:.0f} of 36",
        "Negative here": f"{sum(each.value < 0 for each in found)} of {len(found)}",
        "What the intervals allow": f"{least} to {most}",
        "Verdict": verdict(least / len(found), most / len(found), theirs - margin, theirs + margin),
    }
    return pd.DataFrame([row])


def fdc_global(summary: Summary) -> pd.DataFrame:
    samples, rows = summary.table("samples"), []
    for space, own in samples[samples["size"] == published.SAMPLE_SIZE].groupby(
        "space", sort=False
    ):
        ratio = deviation_ratio(own.fdc_global, own.fdc)
        judged = verdict(ratio.low, ratio.high, most=1)
        rows.append((f"`{space}`", spread(own.fdc), spread(own.fdc_global), shown(ratio), judged))
    columns = ["Space", "FDC", "To the global optimum", "Ratio of deviations", "Verdict"]
    return pd.DataFrame(rows, columns=columns)


def exploration(summary: Summary) -> pd.DataFrame:
    rows = []
    for (space, trials), runs in summary.table("exploration").groupby(
        ["space", "trials"], sort=False
    ):
        tpe, smac, draws = (
            mean_of(runs.distinct[runs.optimizer == name]) for name in ("tpe", "smac", "draws")
        )
        counts = (shown(each, ".0f") for each in (tpe, smac, draws))
        rows.append((f"`{space}`", trials, *counts, verdict(*difference(smac, tpe)[1:], least=0)))
    return pd.DataFrame(rows, columns=["Space", "Trials", "TPE", "SMAC", "Random draws", "Verdict"])


def spread(values: pd.Series) -> str:
    return f"{number(values.mean())} ± {values.std():.3f}"


TABLES = [optima, tolerances, fdc, fdc_signs, fdc_global, exploration]
