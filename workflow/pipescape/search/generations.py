"""A run by generations, as in HML-Opt's Figure 8."""

import pandas as pd

SMALLEST_GENERATION = 20


def generations(trials: pd.DataFrame, score: str) -> pd.DataFrame:
    """The mean and best `score`, the best so far and the share of failures, for one run.

    A generation is a batch; small batches are joined until they hold 20 trials.
    """
    numbers, number, size = {}, 0, 0
    for batch, count in trials.groupby("batch").size().items():
        numbers[batch] = number
        size += count
        if size >= SMALLEST_GENERATION:
            number, size = number + 1, 0
    groups = trials.assign(failed=trials.status != "ok").groupby(
        trials.batch.map(numbers).rename("generation")
    )
    table = groups.agg(
        trials=(score, "size"),
        mean=(score, "mean"),
        best=(score, "max"),
        invalid_share=("failed", "mean"),
    )
    return table.assign(best_so_far=table.best.cummax().ffill()).reset_index()
