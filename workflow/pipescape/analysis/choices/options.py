"""Fitness, failures and CPU time for each option of each choice."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from pipescape.analysis.choices.nodes import Column
from pipescape.analysis.estimates import binomial
from pipescape.analysis.evidence import Evidence
from pipescape.landscape.frames import table

NUMBERS = (
    "share fitness best_fitness invalid_share invalid_low invalid_high cpu_seconds seconds_share"
)


def options_table(evidence: Evidence, choices: dict[str, Column]) -> pd.DataFrame:
    """Means and shares are those of top-down sampling; `count` is of ranks or of draws."""
    seconds = evidence.column("cpu_seconds")[evidence.population.units.row]
    rows = (
        (name, *cells)
        for name, column in choices.items()
        for cells in _rows(evidence, column, seconds)
    )
    found = table(
        rows, choice="str", option="str", count=int, **dict.fromkeys(NUMBERS.split(), float)
    )
    return found.assign(basis=evidence.population.basis)


def _rows(evidence: Evidence, column: Column, seconds: np.ndarray) -> Iterator[tuple]:
    everything, active = evidence.population.units, column.codes >= 0
    codes, weight, fitness = (
        column.codes[active],
        everything.weight[active],
        everything.fitness[active],
    )
    mass, failed, scores, spent = (
        np.bincount(codes, weight * values)
        for values in (1, np.isnan(fitness), np.nan_to_num(fitness), seconds[active])
    )
    counts, best = np.bincount(codes), np.full(len(mass), np.nan)
    np.fmax.at(best, codes, fitness)
    all_mass, all_seconds = everything.weight.sum(), everything.weight @ seconds or np.nan
    for at in np.flatnonzero(counts):
        invalid = failed[at] / mass[at]
        interval = (invalid, invalid) if evidence.enumerated else binomial(failed[at], mass[at])
        mean = np.nan if np.isnan(best[at]) else scores[at] / (mass[at] - failed[at])
        time = spent[at] / mass[at], spent[at] / all_seconds
        yield (
            column.options[at],
            counts[at],
            mass[at] / all_mass,
            mean,
            best[at],
            invalid,
            *interval,
            *time,
        )
