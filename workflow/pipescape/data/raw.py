"""A table as its source stores it, before its cells are given a meaning."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from unicodedata import normalize

import pandas as pd

from pipescape.errors import UserError, suggestion


@dataclass
class RawTable:
    """Named columns of numbers or text, indexed by the row numbers that a user would look up."""

    columns: dict[str, pd.Series]
    nominal: set[str] = field(default_factory=set)
    """The columns that the source declares to be categories."""
    left_out: dict[str, str] = field(default_factory=dict)
    """The columns that the source marks as no features, each with the reason."""
    target: str | None = None
    point_is_usual: bool = True
    """Whether `1.234` is a fraction in this kind of file, unless other cells speak against it."""
    notes: list[str] = field(default_factory=list)

    def find(self, name: str, key: str) -> str:
        """The column that the config's `key` names, in any letter case."""
        if name in self.columns:
            return name
        alike = [known for known in self.columns if _loosely(known) == _loosely(name)]
        if len(alike) == 1:
            return alike[0]
        raise UserError(
            f"`{key}` names the column {name!r}, but the columns are {some(self.columns, 12)}."
            + suggestion(name, self.columns)
        )


def from_frame(frame: pd.DataFrame) -> RawTable:
    """A typed frame's columns: numbers stay numbers, and all else becomes text."""
    table = RawTable({})
    rows = pd.RangeIndex(1, len(frame) + 1)
    for name, (_, cells) in zip(column_names(frame.columns), frame.items(), strict=True):
        if isinstance(cells.dtype, pd.CategoricalDtype):
            table.nominal.add(name)
        if not pd.api.types.is_any_real_numeric_dtype(cells):
            cells = as_text(cells)
        table.columns[name] = cells.set_axis(rows)
    return table


def column_names(header: Iterable[object]) -> list[str]:
    """The names without stray white space. No two may be the same."""
    names = [" ".join(str(name).split()) for name in header]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise UserError(f"several columns are named {some(repeated)}. Give each its own name.")
    return names


def as_text(cells: pd.Series) -> pd.Series:
    """Cells as trimmed text, empty where missing. Whole floats read as integers."""
    text = cells.astype("str").fillna("").str.strip()
    return text.str.removesuffix(".0") if pd.api.types.is_float_dtype(cells) else text


def is_text(cells: pd.Series) -> bool:
    return isinstance(cells.dtype, pd.StringDtype)


def some(values: Iterable[object], limit: int = 5) -> str:
    """The first few values, quoted, for a message."""
    texts = [str(value) for value in values]
    shown = ", ".join(repr(text[:60]) for text in texts[:limit])
    return shown if len(texts) <= limit else f"{shown} and {len(texts) - limit:,} more"


def first_cell(cells: pd.Series) -> str:
    """Where the first of some offending cells is, and what it holds, for a message."""
    others = f" (the first of {len(cells):,} such rows)" if len(cells) > 1 else ""
    content = "is empty" if cells.iloc[0] == "" else f"holds {some(cells.iloc[:1])}"
    return f"column {cells.name!r} {content} in row {cells.index[0]}{others}"


def setting(key: str, *columns: object) -> str:
    """A config line that lists columns, ready to paste."""
    return f"`{key}: {[str(column) for column in columns]}`"


def _loosely(name: str) -> str:
    return "".join(normalize("NFKC", name).replace("_", " ").casefold().split())
