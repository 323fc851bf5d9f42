"""What labels and categorical features share: several spellings of what may be one value."""

from unicodedata import normalize

import pandas as pd

from pipescape.data.raw import first_cell
from pipescape.errors import UserError

CURE = "Write `letter_case: merge` if they are one, or `letter_case: keep` if two"


def unified(cells: pd.Series, letter_case: str | None, declared: bool, cure: str) -> pd.Series:
    """Accents composed, as systems store them either way, and letter case settled or refused.

    Values that the source or the user has `declared` as categories may differ in case alone.
    """
    cells = cells.str.normalize("NFC")
    variants = _case_variants(cells)
    if letter_case == "merge":
        return cells.replace(variants)
    if variants and letter_case is None and not declared:
        odd = cells[cells.isin(list(variants))]
        raise UserError(f"{first_cell(odd)}, and {variants[odd.iloc[0]]!r} elsewhere. {cure}.")
    return cells


def _case_variants(cells: pd.Series) -> dict[str, str]:
    """For each spelling that has a commoner one in another case or width, that commoner one."""
    counts = cells.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    usual: dict[str, str] = {}
    commonest = {
        spelling: usual.setdefault(normalize("NFKC", spelling).casefold(), spelling)
        for spelling in counts.index
    }
    return {spelling: other for spelling, other in commonest.items() if spelling != other}
