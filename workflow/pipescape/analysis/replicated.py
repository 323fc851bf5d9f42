"""The mean of each metric that has a value for each walk or sample."""

from pipescape.analysis.estimates import Results, across_replicates, of_correlation, symmetric
from pipescape.analysis.evidence import Evidence
from pipescape.landscape.replicates import replicated

INTERVALS = {"fdc": of_correlation, "fdc_global": of_correlation}


def analyse(evidence: Evidence) -> Results:
    results: Results = {}
    for metric, basis, _ in replicated(evidence.landscape):
        name, rows = metric.__name__, evidence.replicates
        attempts = rows.loc[rows.metric == name, ["value", "reason"]].to_numpy()
        results[name] = across_replicates(attempts, INTERVALS.get(name, symmetric), basis)
    return results
