"""Local optima, plateaus, basins and the network of optima.

They are exact on an enumerated space, under `one_change`. Elsewhere they are those of the graph
that the walks saw, where a pipeline may seem optimal only because few neighbours were drawn.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from pipescape.analysis.estimates import EXACT, OBSERVED, Results, bare, exact
from pipescape.analysis.evidence import Evidence
from pipescape.analysis.structure.climbing import Terrain
from pipescape.analysis.structure.neighbourhood import observed, one_change
from pipescape.grammar.ranked import chances, sites
from pipescape.landscape.frames import table
from pipescape.landscape.landscape import Landscape
from pipescape.landscape.metrics import is_best

LISTED = 50
COUNTS = ["local_optima", "plateaus", "plateau_share", "largest_plateau"]
CHANCES = ["climb_success", "accessibility"]


def analyse(evidence: Evidence) -> Results:
    landscape, ids = evidence.landscape, evidence.landscape.evaluations.id.to_numpy()
    if landscape.row_of_rank is not None:
        blocks = list(one_change(landscape.space.root, landscape.row_of_rank))
        rows, weights, basis = evidence.valid.units.row, evidence.valid.units.weight, EXACT
    else:
        blocks = list(observed(landscape.walks))
        rows = np.concatenate([np.empty(0, int), *(walk.rows for walk in landscape.walks)])
        weights, basis = np.ones(len(rows)), OBSERVED
    terrain = Terrain(landscape.fitness, ids, blocks)
    starts = np.bincount(rows, weights / weights.sum(), len(ids))
    basins = _basins(evidence, terrain, starts)
    listed = basins.row.to_numpy()
    number = np.full(len(ids), -1)
    number[listed] = np.arange(len(listed))
    edges = (_escapes if evidence.enumerated else _crossings)(
        landscape, listed, number[terrain.summit]
    )
    return {
        **_metrics(evidence, terrain, starts),
        "basins": basins.drop(columns="row").assign(basis=basis),
        "optima_network": table(edges, source=int, target=int, chance=float).assign(basis=basis),
    }


def _metrics(evidence: Evidence, terrain: Terrain, starts: np.ndarray) -> Results:
    """`starts` has the chance of starting at each pipeline; those above 0 have been examined."""
    examined = np.flatnonzero(starts)
    if not len(examined):
        lack = "no pipeline is valid" if evidence.enumerated else "no walk has a valid pipeline"
        basis = EXACT if evidence.enumerated else OBSERVED
        return dict.fromkeys(COUNTS + CHANCES, bare(np.nan, basis, lack))
    plateau, sizes = terrain.plateau[examined], np.bincount(terrain.plateau)
    optimal = terrain.plateau[terrain.summit[examined]] == plateau
    flat = sizes[plateau] > 1
    counts = len(set(plateau[optimal])), len(set(plateau[flat])), flat.mean(), sizes[plateau].max()
    if evidence.enumerated:
        best = is_best(evidence.landscape.fitness)
        reached = min(starts @ best[terrain.summit], 1), terrain.leads_to(best)[examined].mean()
        return dict(zip(COUNTS + CHANCES, map(exact, counts + reached), strict=True))
    caveat = "seen among the walks' steps and drawn neighbours; not the space's own value"
    unknown = bare(np.nan, OBSERVED, "the global optimum is known only if the space is enumerated")
    seen = [bare(count, OBSERVED, caveat) for count in counts]
    return dict(zip(COUNTS + CHANCES, seen + [unknown] * len(CHANCES), strict=True))


def _basins(evidence: Evidence, terrain: Terrain, starts: np.ndarray) -> pd.DataFrame:
    """The fittest ends of climbs, and those with the largest basins; the fittest first."""
    share = np.bincount(terrain.summit, starts, len(starts))
    ends = np.flatnonzero(share)
    ends = ends[np.lexsort((-share[ends], -terrain.level[ends]))]
    largest = np.argsort(-share[ends], kind="stable")[: LISTED // 2]
    ends = ends[np.union1d(np.arange(len(ends))[: LISTED // 2], largest)]
    texts = dict(zip(np.sort(ends), evidence.texts_of(np.sort(ends)), strict=True))
    columns = {
        "optimum": np.arange(len(ends)),
        "row": ends,
        "pipeline": pd.array([texts[row] for row in ends], "str"),
        "fitness": evidence.landscape.fitness[ends],
        "best": is_best(evidence.landscape.fitness)[ends],
        "plateau_size": np.bincount(terrain.plateau)[terrain.plateau[ends]],
        "basin_size": np.bincount(terrain.summit[starts > 0], minlength=len(starts))[ends],
        "basin_share": share[ends].astype(float),
    }
    return pd.DataFrame(columns)


def _escapes(landscape: Landscape, optima: np.ndarray, basin: np.ndarray) -> Iterator[tuple]:
    """The chance that one mutation of an optimum, and a climb, end at each listed optimum."""
    row_of_rank, valid = landscape.row_of_rank, ~np.isnan(landscape.fitness)
    assert row_of_rank is not None
    for source, row in enumerate(optima):
        rank = np.flatnonzero(row_of_rank == row)[:1]
        mass = np.zeros(len(optima) + 1)
        for symbol, _, stride, _, within in sites(landscape.space.root, rank):
            rows = row_of_rank[rank[0] - within[0] * stride :: stride][: symbol.size]
            chance = symbol.weight * chances(symbol) * (valid[rows] & (rows != row))
            mass += np.bincount(basin[rows] + 1, chance, len(mass))
        yield from _edges(source, mass)


def _crossings(landscape: Landscape, optima: np.ndarray, basin: np.ndarray) -> Iterator[tuple]:
    """The share of the walks' steps from a basin that land in each listed basin."""
    counts = np.zeros((len(optima) + 1,) * 2)
    for walk in landscape.walks:
        np.add.at(counts, (basin[walk.rows[:-1]] + 1, basin[walk.rows[1:]] + 1), 1)
    for source, mass in enumerate(counts[1:]):
        yield from _edges(source, mass)


def _edges(source: int, mass: np.ndarray) -> list[tuple]:
    """`mass` begins with that of all the optima that are not listed."""
    return [(source, target, mass[target + 1] / mass.sum()) for target in np.flatnonzero(mass[1:])]
