"""Learn how a table's columns become numbers, and do the same to new rows."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold
from sklearn.preprocessing import TargetEncoder

from pipescape.data.categories import unified
from pipescape.data.frames import FrameReader, as_matrix, frame_table
from pipescape.data.limits import check_size
from pipescape.data.numerals import NumberReader
from pipescape.data.raw import RawTable, as_text, is_text
from pipescape.errors import UserError

MOST_LEVELS = 30
"""Categories that get a column each. With more, a column also gets its classes' mean shares."""
FEW_ROWS = 20


class _LaterReader(FrameReader):
    def cure_for_stray(self, words: pd.Series) -> str:
        return "make it NaN: the column held numbers in `fit`"


@dataclass
class Numbers:
    mark: str

    def __call__(self, table: RawTable, name: str) -> np.ndarray:
        reader = _LaterReader(table, NumberReader([], self.mark, True), numbers={name})
        column = reader.read(name)
        return pd.to_numeric(column.values).to_numpy("float64", na_value=np.nan)[:, None]


@dataclass
class Levels:
    """A missing, rare or new category is 0 in every column."""

    levels: pd.Index
    means: TargetEncoder | None = None

    def __call__(self, table: RawTable, name: str) -> np.ndarray:
        codes = self.codes(table.columns[name])
        flags = codes == np.arange(min(len(self.levels), MOST_LEVELS))
        return np.hstack([flags, self.means.transform(codes)]) if self.means else flags

    def codes(self, cells: pd.Series) -> np.ndarray:
        """The place of each cell among the levels, in another letter case if need be, or -1."""
        text = _spelt(cells)
        loosely = {level.casefold(): code for code, level in list(enumerate(self.levels))[::-1]}
        exact = self.levels.get_indexer(text)
        near = text.str.casefold().map(loosely).fillna(-1).to_numpy(int)
        return np.where(exact >= 0, exact, near)[:, None]


class Encoder:
    """Columns are known by position. Gaps where `fit` saw none are filled with the median."""

    def fit_transform(self, X: Any, y: np.ndarray, seed: int) -> np.ndarray:
        self._columns: dict[int, Numbers | Levels] | None = None
        matrix = self._learn(_table(X), y, seed) if _is_mixed(X) else as_matrix(X)
        sample = matrix[:: len(matrix) // 2000 + 1]
        self.missing_values = bool(np.isnan(matrix).any())
        self._fill = None if self.missing_values else np.median(sample, axis=0)
        return matrix

    def transform(self, X: Any) -> np.ndarray:
        if self._columns is None and not _is_mixed(X):
            matrix = as_matrix(X)
        else:
            table = _table(X)
            names = list(table.columns)
            columns = self._columns or dict.fromkeys(range(len(names)), Numbers("."))
            matrix = _joined([encode(table, names[place]) for place, encode in columns.items()])
        return matrix if self._fill is None else np.where(np.isnan(matrix), self._fill, matrix)

    def _learn(self, table: RawTable, y: np.ndarray, seed: int) -> np.ndarray:
        numbers = NumberReader(table.columns.values(), None, point_is_usual=True)
        typed = {name for name, cells in table.columns.items() if not is_text(cells)}
        reader = FrameReader(table, numbers, table.nominal, typed, one_hot=False)
        self._columns, blocks = {}, []
        for place, (name, cells) in enumerate(table.columns.items()):
            column = reader.read(name)
            if column.type == "number":
                self._columns[place] = Numbers(numbers.mark_of(cells) if is_text(cells) else ".")
            elif column.type != "empty":
                present = _spelt(cells[column.values.notna()]).rename(name)
                present = present.str.lower() if column.type == "boolean" else present
                present = unified(present, None, name in table.nominal, reader.cure_for_case)
                counts = present.value_counts().sort_index()
                if len(counts) > max(FEW_ROWS, 0.9 * len(present)):
                    reader.notes.append(
                        f"Column {name!r} has a new value in nearly every row, as an id or free "
                        "text does, so it is left out."
                    )
                    continue
                order = counts.sort_values(ascending=False, kind="stable").index
                self._columns[place] = Levels(order)
            if encode := self._columns.get(place):
                blocks.append(encode(table, name))
                if isinstance(encode, Levels) and len(encode.levels) > MOST_LEVELS:
                    # Each row gets the means of other folds, so that its own label stays hidden.
                    encode.means = TargetEncoder(cv=KFold(5, shuffle=True, random_state=seed))
                    blocks.append(encode.means.fit_transform(encode.codes(cells), y))
        if reader.notes:
            warnings.warn(" ".join(reader.notes), stacklevel=4)
        if not blocks:
            raise UserError("no feature is left: every column is empty, an id or free text.")
        return _joined(blocks)


def _is_mixed(X: Any) -> bool:
    kinds = X.dtypes if isinstance(X, pd.DataFrame) else [X.dtype]
    return not all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in kinds)


def _table(X: Any) -> RawTable:
    """Times become seconds."""
    frame = pd.DataFrame(X).infer_objects()
    for place, (_, cells) in enumerate(frame.items()):
        if cells.dtype == object and cells.map(pd.api.types.is_list_like).any():
            raise TypeError(f"In column {place}, an argument must be a string or a number.")
        if pd.api.types.infer_dtype(cells) in ("datetime64", "datetime", "date"):
            cells = pd.to_datetime(cells, utc=True) - pd.Timestamp(0, tz="UTC")
        if cells.dtype.kind == "m":
            frame.isetitem(place, cells.dt.total_seconds())
        elif pd.api.types.infer_dtype(cells) == "boolean":
            frame.isetitem(place, cells.astype("boolean").astype("float64"))
    return frame_table(frame)


def _spelt(cells: pd.Series) -> pd.Series:
    """The same text for a category, whether it comes as 2, 2.0 or '2'."""
    return as_text(cells).str.normalize("NFC").str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)


def _joined(blocks: list[np.ndarray]) -> np.ndarray:
    check_size(len(blocks[0]), sum(b.shape[1] for b in blocks), "with its categories encoded, X")
    return np.hstack(blocks, dtype=np.float64)
