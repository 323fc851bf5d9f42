"""How the chance of improving, and a neighbour's fitness, depend on the origin's fitness."""

from collections.abc import Iterator

import numpy as np

from pipescape.analysis import weighted
from pipescape.analysis.estimates import Observations, Results, of_share
from pipescape.analysis.evidence import Evidence
from pipescape.analysis.mutation.moves import average
from pipescape.landscape.frames import table

BANDS = 12


def analyse(evidence: Evidence) -> Results:
    numbers = dict.fromkeys(
        ["fitness", "share", "neighbour_fitness", "better", "better_low", "better_high"], float
    )
    return {
        "evolvability": evidence.moves.estimate(evolvability, of_share),
        "fitness_cloud": table(_cloud(evidence.moves), **numbers, basis="str"),
    }


def evolvability(moves: np.recarray) -> float:
    """The chance that a neighbour is fitter than its origin, if that is above the mean."""
    average(moves, "better")
    return average(moves[weighted.deviations(moves.fitness, moves.weight) > 0], "better")


def _cloud(moves: Observations) -> Iterator[tuple]:
    """Bands of fitness in which a walk spends about equal time; ties stay together."""
    moves = moves.where(~np.isnan(moves.units.better))
    level = weighted.levels(moves.units.fitness)
    mass = np.bincount(level, moves.units.weight)
    bands = ((np.cumsum(mass) - mass / 2) / mass.sum() * BANDS).astype(int)[level]
    for number in np.unique(bands):
        band = moves.where(bands == number)
        fitness, change = average(band.units, "fitness"), average(band.units, "change")
        better = band.estimate(lambda units: average(units, "better"), of_share)
        yield fitness, band.units.weight.sum() / mass.sum(), fitness + change, *better[:4]
