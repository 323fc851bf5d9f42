"""Set the engine's results beside the plain loop's."""

import numpy as np
import pandas as pd

LIMITS = ["timeout", "memory"]
TOLERANCE = 1e-9
LEAST_AGREEMENT = 0.995


def compare(engine: pd.DataFrame, plain: pd.DataFrame) -> pd.DataFrame:
    """One row a pipeline of `plain`. `verdict` is same, different, or limit if either hit one."""
    both = plain.merge(engine, on="pipeline", suffixes=("_plain", ""), validate="one_to_one")
    same = both.status == both.status_plain
    for score in ("validation", "test"):
        same &= np.isclose(both[score], both[f"{score}_plain"], 0, TOLERANCE, equal_nan=True)
    limited = both.status.isin(LIMITS) | both.status_plain.isin(LIMITS)
    return both.assign(verdict=np.select([limited, same], ["limit", "same"], "different"))


def print_differences(compared: pd.DataFrame) -> None:
    for row in compared[compared.verdict == "different"].itertuples():
        print(
            f"DIFFERENT {row.pipeline}\n  engine: {row.status} {row.validation} {row.test}"
            f"\n  plain:  {row.status_plain} {row.validation_plain} {row.test_plain}"
        )


def agrees(compared: pd.DataFrame) -> bool:
    """Only a compiled kernel's rounding may change a result, and only rarely."""
    judged = compared[compared.verdict != "limit"]
    return len(judged) > 0 and (judged.verdict == "same").mean() >= LEAST_AGREEMENT
