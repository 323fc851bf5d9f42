"""The analyses of one landscape. To add one, write its `analyse` and list its module here."""

import numpy as np
import pandas as pd

from pipescape.analysis import dispersion, distribution, overfitting, projection, sensitivity
from pipescape.analysis.choices import importance, inert, pruning
from pipescape.analysis.estimates import Estimate, Results, estimates_table
from pipescape.analysis.evidence import Evidence
from pipescape.analysis.mutation import evolvability, neutrality, ruggedness
from pipescape.analysis.structure import optima
from pipescape.landscape import tables as thesis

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
REPLICATED = {*thesis.OF_LANDSCAPES} | {
    metric.__name__
    for metric in thesis.OF_WALKS + thesis.OF_SAMPLES + thesis.OF_SAMPLES_IF_ENUMERATED
}


def analyse(evidence: Evidence) -> dict[str, pd.DataFrame]:
    """Every analysis' tables. `estimates` has each metric, and `metrics` those not the thesis'."""
    results: Results = {}
    for analysis in ANALYSES:
        results |= analysis.analyse(evidence)
    rows = [(name, *each) for name, each in results.items() if isinstance(each, Estimate)]
    estimates = estimates_table(rows, metric="str")
    new = estimates[~estimates.metric.isin(REPLICATED)].assign(replicate=np.int64(0))
    return {
        "estimates": estimates,
        "metrics": new[["metric", "replicate", "value", "reason"]],
        **{name: each for name, each in results.items() if isinstance(each, pd.DataFrame)},
    }
