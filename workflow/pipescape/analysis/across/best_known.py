"""The metrics that describe a landscape as a whole, and can be compared between landscapes."""

import pandas as pd

from pipescape.analysis.estimates import OBSERVED

COMPARED = [
    "neutrality",
    "correlation_length",
    "fdc",
    "information_content",
    "evolvability",
    "dispersion",
    "fitness_sd",
    "skewness",
    "invalid_share",
    "rank_agreement",
    "local_optima",
    "climb_success",
]


def best_known(estimates: pd.DataFrame) -> pd.DataFrame:
    """One row a landscape and metric: the exact value if there is one, and no observed values."""
    rows = estimates[estimates.value.notna() & (estimates.basis != OBSERVED)]
    rows = rows.sort_values("metric", key=lambda names: names.str.endswith("_exact"), kind="stable")
    rows = rows.assign(metric=rows.metric.str.removesuffix("_exact"))
    rows = rows.drop_duplicates(["dataset", "space", "metric"], keep="last").sort_index()
    return rows[rows.metric.isin(COMPARED)]
