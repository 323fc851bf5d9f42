"""The records from which every metric of mutation is computed."""

import numpy as np

from pipescape.analysis import weighted
from pipescape.grammar.settings import Weights
from pipescape.landscape.landscape import Landscape

FIELDS = {
    "weight": "the share of its time that a walk spends at this origin",
    "fitness": "the origin's",
    "change": "the mean of a neighbour's fitness minus the origin's",
    "neutral": "the share of neighbours within δ",
    "quiet": "the share within both δ and the origin's fold-to-fold noise",
    "identical": "the share with the origin's predictions",
    "better": "the share that is fitter",
    "jump": "the squared change of fitness at the walk's next step",
    "rises": "the chance that the next step goes up",
    "falls": "the chance that it goes down",
    "rose": "the chance that the step before went up",
    "fell": "the chance that it went down",
}
ROLES = list(Weights.model_fields)
MOMENTS = ("count", "fitness", "squares", "jump", "neutral")
"""Sums over steps. Kept apart by the role of the node redrawn, they serve for any weights."""


def records(**columns: np.ndarray) -> np.recarray:
    return np.rec.fromarrays([columns[name] for name in FIELDS], [(name, float) for name in FIELDS])


def average(moves: np.ndarray, field: str) -> float:
    return weighted.mean(moves[field], moves["weight"], "no valid pipeline has a known neighbour")


def prediction_codes(landscape: Landscape) -> np.ndarray:
    """Equal for equal predictions; in a table without them, for equal fitness. -1 if invalid."""
    if "predictions" not in landscape.evaluations:
        return weighted.levels(landscape.fitness)
    return np.where(
        np.isnan(landscape.fitness), -1, landscape.evaluations.predictions.factorize()[0]
    )


def centred(fitness: np.ndarray) -> np.ndarray:
    """Fitness less its greatest value, which keeps sums of squares precise; 0 if invalid."""
    return np.nan_to_num(fitness - np.nanmax(fitness, initial=-np.inf))
