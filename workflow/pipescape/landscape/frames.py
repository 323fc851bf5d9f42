"""Tables with fixed columns."""

from collections.abc import Iterable
from typing import Any

import pandas as pd


def table(rows: Iterable[tuple], **types: Any) -> pd.DataFrame:
    """A frame that has its columns and their types even with no rows."""
    return pd.DataFrame(list(rows), columns=list(types)).astype(types)
