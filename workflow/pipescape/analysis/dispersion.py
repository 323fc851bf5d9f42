"""Whether the best pipelines lie closer together than pipelines at large."""

import numpy as np

from pipescape.analysis import weighted
from pipescape.analysis.estimates import Results, across_replicates, of_positive
from pipescape.analysis.evidence import Evidence
from pipescape.landscape.landscape import Sample
from pipescape.landscape.metrics import Undefined, attempt

ANCHORS = 100
"""Distances are taken from this many pipelines of a set to all its others."""


def analyse(evidence: Evidence) -> Results:
    attempts = [attempt(dispersion, sample) for sample in evidence.landscape.samples]
    return {"dispersion": across_replicates(attempts, of_positive)}


def dispersion(sample: Sample) -> float:
    """The mean distance within the sample's best tenth, over that within the whole sample."""
    elite = np.flatnonzero(weighted.is_elite(sample.fitness, np.ones(len(sample.fitness))))
    if len(elite) < 2:
        raise Undefined("the best tenth of a sample has fewer than 2 valid pipelines")
    if len(elite) == len(sample.fitness):
        raise Undefined("the best tenth ties with the worst pipeline")
    if not (overall := _mean_distance(sample, np.arange(len(sample.fitness)))):
        raise Undefined("all distances are 0")
    return _mean_distance(sample, elite) / overall


def _mean_distance(sample: Sample, members: np.ndarray) -> float:
    sums = [sample.distances.to(sample.pipelines[at])[members].sum() for at in members[:ANCHORS]]
    return np.mean(sums) / (len(members) - 1)
