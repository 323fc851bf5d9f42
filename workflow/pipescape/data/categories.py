"""What labels and categorical features share: spellings that differ only in letter case."""

import pandas as pd


def case_variants(cells: pd.Series) -> dict[str, str]:
    """For each spelling that has a commoner one in another letter case, that commoner one."""
    usual: dict[str, str] = {}
    variants = {}
    for spelling in (
        cells.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    ):
        if usual.setdefault(spelling.casefold(), spelling) != spelling:
            variants[spelling] = usual[spelling.casefold()]
    return variants
