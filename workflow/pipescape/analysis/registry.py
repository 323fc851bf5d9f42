"""The analyses of one landscape. To add one, write its `analyse` and list its module here."""

import numpy as np
import pandas as pd

from pipescape.analysis import (
    dispersion,
    distribution,
    overfitting,
    projection,
    replicated,
    sensitivity,
)
from pipescape.analysis.choices import importance, inert, pruning
from pipescape.analysis.estimates import Estimate, Results, estimates_table
from pipescape.analysis.evidence import Evidence
from pipescape.analysis.mutation import evolvability, neutrality, ruggedness
from pipescape.analysis.structure import optima

ANALYSES = [
    neutrality,
    ruggedness,
    evolvability,
    distribution,
    dispersion,
    optima,
    importance,
    inert,
    pruning,
    sensitivity,
    overfitting,
    projection,
]


def analyse(evidence: Evidence) -> dict[str, pd.DataFrame]:
    """`estimates` has each metric, and `metrics` those with no replicates.

    A metric with replicates is estimated by their mean, unless an analysis knows better.
    """
    results: Results = {}
    for analysis in ANALYSES:
        results |= analysis.analyse(evidence)
    means = replicated.analyse(evidence)
    results |= {name: mean for name, mean in means.items() if name not in results}
    rows = [(name, *each) for name, each in results.items() if isinstance(each, Estimate)]
    estimates = estimates_table(rows, metric="str")
    new = estimates[~estimates.metric.isin(["tolerance", *means])].assign(replicate=np.int64(0))
    return {
        "estimates": estimates,
        "metrics": new[["metric", "replicate", "value", "reason"]],
        **{name: each for name, each in results.items() if isinstance(each, pd.DataFrame)},
    }
