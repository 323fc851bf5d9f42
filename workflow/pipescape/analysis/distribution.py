"""The shape of the fitness distribution, and the share of draws that are invalid."""

from functools import partial

import numpy as np

from pipescape.analysis import weighted
from pipescape.analysis.estimates import (
    SAMPLES,
    Estimate,
    Observations,
    Results,
    bare,
    binomial,
    exact,
    of_positive,
)
from pipescape.analysis.evidence import SAMPLE_BLOCKS, Evidence, spread
from pipescape.landscape.landscape import Landscape


def analyse(evidence: Evidence) -> Results:
    valid, everything = evidence.valid, evidence.population.units
    results: Results = {
        "tolerance": _tolerance(evidence.landscape),
        "invalid_share": _invalid_share(evidence.landscape),
        "fitness_mean": valid.estimate(lambda units: weighted.mean(units.fitness, units.weight)),
        "fitness_sd": valid.estimate(spread, of_positive),
        "skewness": valid.estimate(partial(standard_moment, 3)),
        "kurtosis": valid.estimate(partial(standard_moment, 4), of_positive),
    }
    if evidence.enumerated:
        results["invalid_share_exact"] = exact(everything.weight @ np.isnan(everything.fitness))
    return results


def standard_moment(power: int, units: np.recarray) -> float:
    """E ((f − μ) / σ)ⁿ: the skewness for 3, and for 4 the kurtosis, which is 3 if f is normal."""
    deviations = weighted.deviations(units.fitness, units.weight)
    return weighted.mean((deviations / spread(units)) ** power, units.weight)


def _tolerance(landscape: Landscape) -> Estimate:
    if landscape.fixed_tolerance is not None:
        return exact(landscape.fixed_tolerance)
    fitness = landscape.sampled_fitness
    units = np.rec.fromarrays(
        [fitness, np.ones(len(fitness))], dtype=[("fitness", float), ("weight", float)]
    )
    blocks = np.arange(len(units)) % SAMPLE_BLOCKS
    return Observations(units, blocks, SAMPLES).estimate(spread, of_positive)


def _invalid_share(landscape: Landscape) -> Estimate:
    if not (draws := sum(sample.size for sample in landscape.samples)):
        return bare(np.nan, SAMPLES, "there are no samples")
    invalid = draws - len(landscape.sampled_fitness)
    return Estimate(invalid / draws, *binomial(invalid, draws), SAMPLES)
