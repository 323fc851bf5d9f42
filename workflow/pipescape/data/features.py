"""What a feature column's cells mean, and the numbers that stand for them."""

import re
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from pipescape.data.categories import CURE, unified
from pipescape.data.limits import check_size
from pipescape.data.numerals import NumberReader, is_number
from pipescape.data.raw import RawTable, as_text, column_names, first_cell, is_text, setting, some
from pipescape.errors import UserError

MISSING = ("", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "\\n")
_MISSING_AMONG_NUMBERS = ("none", "-", "--", "–", "—", ".")
_ID_NAME = re.compile(r"(?i:(.*[ _.-])?id|id[ _.-].*|index|row)|.*[a-z]I[dD]")
_FEW_VALUES = 10
_MAX_CATEGORIES = 100
_STRAY_SHARE = 0.05


@dataclass(frozen=True)
class Column:
    """A column as understood: floats or category names, with NaN for missing."""

    name: str
    type: Literal["number", "boolean", "category", "empty"]
    values: pd.Series
    levels: tuple[str, ...] = ()

    @property
    def feature_names(self) -> list[str]:
        if self.type == "category":
            return [f"{self.name}={level}" for level in self.levels]
        return [] if self.type == "empty" else [self.name]

    def encoded(self) -> np.ndarray:
        """One matrix column a feature name. A missing category is NaN in all of its columns."""
        if self.type != "category":
            return self.values.to_numpy("float64")[:, None]
        codes = pd.Index(self.levels).get_indexer(self.values)[:, None]
        return np.where(codes < 0, np.nan, codes == np.arange(len(self.levels)))


@dataclass
class FeatureReader:
    """Understands a table's columns. The settings are those of `DatasetSpec`."""

    table: RawTable
    number_reader: NumberReader
    categories: set[str] = field(default_factory=set)
    numbers: set[str] = field(default_factory=set)
    missing: tuple[str, ...] = ()
    letter_case: str | None = None
    one_hot: bool = True
    notes: list[str] = field(default_factory=list)
    cure_for_case = CURE

    def read(self, name: str) -> Column:
        cells = self.table.columns[name].rename(name)
        if name in self.categories or name in self.table.nominal - self.numbers:
            text = as_text(cells)
            return self._categories(text.mask(text.isin(["", "?", *self.missing])))
        if not is_text(cells):
            values = self.number_reader.read(cells)
            return self._numbers(values.mask(values.isin(self._missing_numbers())))

        lowercase = cells.str.lower()
        cells = cells.mask(lowercase.isin(MISSING) | cells.isin(self.missing))
        present = cells.mask(lowercase.isin(_MISSING_AMONG_NUMBERS))
        values = self.number_reader.read(present)
        words = present[values.isna()].dropna()
        if words.empty and (values.count() or not cells.count()):
            return self._numbers(values.mask(values.isin(self._missing_numbers())))
        if not words.empty and (name in self.numbers or _are_strays(words, values)):
            raise UserError(
                f"{first_cell(words)}, among numbers. Correct it, or {self.cure_for_stray(words)}."
            )
        return self._categories(cells)

    def cure_for_stray(self, words: pd.Series) -> str:
        return (
            f"write {setting('missing', words.iloc[0])} if it marks a missing value, "
            f"{setting('categories', words.name)} if the column holds categories, or "
            f"{setting('drop', words.name)}"
        )

    def cure_for_id(self, name: str, key: str) -> str:
        return f"Write {setting('drop', name)} to leave it out, or {setting(key, name)} to use it"

    def cure_for_text(self, name: str) -> str:
        return f"write `text: {name!r}`"

    def _missing_numbers(self) -> pd.Series:
        """Markers such as -999, which match by value however a format spells them."""
        return pd.to_numeric(pd.Series(self.missing), errors="coerce").dropna()

    def _numbers(self, values: pd.Series) -> Column:
        name = str(values.name)
        array = values.to_numpy()
        if np.isnan(array).all():
            return self._empty(values)
        if np.isinf(array).any():
            raise UserError(
                f"{first_cell(values[np.isinf(array)])}: no estimator takes an infinite value. "
                "Replace it with a number, or leave the cell empty."
            )
        whole = len(array) >= _FEW_VALUES and (array == array.round()).all()
        if whole and name not in self.numbers and values.is_unique:
            cure = self.cure_for_id(name, "numbers")
            if _ID_NAME.fullmatch(name):
                raise UserError(f"column {name!r} is an id, with a new value in every row. {cure}.")
            if np.ptp(array) == len(array) - 1:
                self.notes.append(f"Column {name!r} numbers the rows, as an id does. {cure}.")
        return Column(name, "number", values)

    def _categories(self, cells: pd.Series) -> Column:
        name = str(cells.name)
        if not cells.count():
            return self._empty(cells)
        truth = cells.str.lower().map({"false": 0.0, "true": 1.0})
        if truth.count() == cells.count():
            return Column(name, "boolean", truth)
        if not self.one_hot:
            return Column(name, "category", cells)

        count = cells.nunique()
        too_many = count > _MAX_CATEGORIES or count >= max(_FEW_VALUES, cells.count() / 2)
        if too_many and name not in self.categories:
            raise UserError(
                f"column {name!r} has {count:,} different values in {len(cells):,} rows "
                f"({some(cells.dropna().iloc[:2])}, ...), as an id, a date or free text does. "
                f"{self.cure_for_id(name, 'categories')} as {count:,} one-hot features. "
                f"To learn from it as text, {self.cure_for_text(name)}."
            )
        declared = name in self.categories | self.table.nominal
        cells = unified(cells, self.letter_case, declared, self.cure_for_case)
        return Column(name, "category", cells, _in_order(cells.dropna().drop_duplicates()))

    def _empty(self, cells: pd.Series) -> Column:
        self.notes.append(f"Column {cells.name!r} is empty, so it is left out.")
        return Column(str(cells.name), "empty", cells)


def _are_strays(words: pd.Series, values: pd.Series) -> bool:
    """Whether words spoil a column of numbers, unlike `5more` in the categories 2, 3, 4, 5more."""
    rare = len(words) < values.count() and len(words) <= max(2, _STRAY_SHARE * values.count())
    return rare or values.nunique() > max(_FEW_VALUES, words.nunique())


def _in_order(levels: pd.Series) -> tuple[str, ...]:
    """Sorted, and so the same from any format and order of rows; whole numbers by value."""
    by_value = is_number(levels).all()
    return tuple(sorted(levels, key=lambda level: (len(level) if by_value else 0, level)))


def encode(columns: list[Column]) -> tuple[np.ndarray, list[str]]:
    """The columns side by side as a float matrix, and the name of each feature."""
    used = [column for column in columns if column.feature_names]
    if not used:
        raise UserError("no feature is left: every other column is empty, dropped or left out.")
    names = column_names(name for column in used for name in column.feature_names)
    check_size(len(used[0].values), len(names), "with its categories encoded, the table")
    return np.hstack([column.encoded() for column in used]), names
