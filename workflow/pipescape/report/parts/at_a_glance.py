"""Every landscape's metrics side by side."""

import pandas as pd

from pipescape.report.cells import percent
from pipescape.report.registry import Section, table
from pipescape.report.results import Results


@table(
    Section.FINDINGS,
    10,
    "At a glance",
    "Neutrality and correlation length are means over the walks, FDC the median over the samples. "
    "The findings call a landscape rugged below a correlation length of 1.44 and smooth from 4.48, "
    "where successive steps correlate by 0.5 and 0.8. A dash is a metric with no value; the "
    "findings say why. The best of many scores flatters a pipeline: expect less on new data.",
)
def at_a_glance(results: Results, landscapes: pd.DataFrame, metrics: pd.DataFrame) -> pd.DataFrame:
    rows = landscapes.set_index(["dataset", "space"])

    def over_replicates(metric: str, how: str = "mean") -> pd.Series:
        values = metrics[metrics.metric == metric].groupby(["dataset", "space"]).value
        return values.agg(how).reindex(rows.index)

    columns = {
        "Best fitness": rows.best_fitness,
        "Correlation length": over_replicates("correlation_length"),
        "Neutrality": over_replicates("neutrality").map(percent),
        "δ": over_replicates("tolerance"),
        "FDC": over_replicates("fdc", "median"),
        "Verdict": rows.verdict,
        "Invalid": rows.invalid_share.map(percent),
    }
    return pd.DataFrame(columns).reset_index(names=["Dataset", "Space"])
