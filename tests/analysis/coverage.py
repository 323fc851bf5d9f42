"""How often the 95% intervals hold the exact values. Run as a module, it prints a table:

python -m tests.analysis.coverage REPEATS WALKS LENGTH NEIGHBOURS SAMPLES SIZE [TABLE FEATURES]

The last two name an evaluations.parquet of `tiny`; without them the scores are made up.
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

from pipescape import load_space
from pipescape.analysis import distribution, overfitting, replicated
from pipescape.analysis.api import Options, looked_up
from pipescape.analysis.choices import importance
from pipescape.analysis.estimates import Estimate
from pipescape.analysis.mutation import evolvability, neutrality, ruggedness
from pipescape.grammar.distance import Distances
from pipescape.grammar.ranked import chances
from pipescape.landscape.replicates import metric_values
from pipescape.landscape.samples import draw_sample
from tests.analysis.landscapes import evidence_of, scored

ANALYSES = [neutrality, ruggedness, evolvability, distribution, overfitting]


def estimates(evidence):
    found = {k: v for analysis in ANALYSES for k, v in analysis.analyse(evidence).items()}
    rows = importance.analyse(evidence)["importance"].set_index("choice")
    found |= {
        f"importance of {r.Index}": Estimate(r.value, r.low, r.high, r.basis)
        for r in rows.itertuples()
    }
    return {name: each for name, each in found.items() if isinstance(each, Estimate)}


def exact_values(whole):
    truth = {name: each.value for name, each in estimates(whole).items()}
    truth |= {name.removesuffix("_exact"): truth[name] for name in truth if name.endswith("_exact")}
    landscape = whole.landscape
    space, fitness = landscape.space, landscape.fitness[landscape.row_of_rank]
    distance = Distances(space, space.geometry).to_nearest(landscape.global_optima)
    valid = ~np.isnan(fitness)
    cov = np.cov(fitness[valid], distance[valid], aweights=chances(space.root)[valid])
    truth["fdc_global"] = cov[0, 1] / np.sqrt(cov[0, 0] * cov[1, 1])
    unsampled = ("fdc", "tolerance", "best_validation", "optimism", "selection_regret")
    return {name: truth[name] for name in truth if name not in unsampled and "_exact" not in name}


def coverage(space, table, repeats, **sizes):
    """By metric, the share of intervals that cover, their number and their median width."""
    whole = evidence_of(space, table, tolerance=float(table.test.std()))
    truth, rows = exact_values(whole), []
    for seed in range(repeats):
        options = Options(seed=seed, **sizes)
        landscape = looked_up(whole.landscape, options)
        draws = [
            p
            for n in range(options.samples)
            for p in draw_sample(space, n, options.sample_size, seed)
        ]
        seen = replace(whole, landscape=landscape, replicates=metric_values(landscape))
        found = estimates(
            replace(seen, landscape=replace(landscape, row_of_rank=None), draws=draws)
        )
        found["fdc_global"] = replicated.analyse(seen)["fdc_global"]
        rows += [
            (
                name.partition(" of ")[0],
                e.low - 1e-9 <= truth[name] <= e.high + 1e-9,
                e.high - e.low,
            )
            for name, e in found.items()
            if name in truth and not e.reason and not np.isnan(e.low)
        ]
    by_metric = pd.DataFrame(rows, columns=["metric", "covers", "width"]).groupby("metric")
    return by_metric.agg(
        covered=("covers", "mean"), intervals=("covers", "size"), width=("width", "median")
    )


if __name__ == "__main__":
    repeats, *numbers = map(int, sys.argv[1:7])
    keys = ["walks", "walk_length", "neighbours", "samples", "sample_size"]
    path, features = sys.argv[7:] or (None, 4)
    tiny = load_space("tiny", int(features))
    scores = pd.read_parquet(path) if path else scored(tiny, invalid=0.05)
    print(coverage(tiny, scores, repeats, **dict(zip(keys, numbers, strict=True))).round(3))
