"""The data that callers of the Python API hand over, as the arrays that the engine takes."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pipescape.data.features import FeatureReader, encode
from pipescape.data.limits import check_size
from pipescape.data.numerals import NumberReader
from pipescape.data.raw import RawTable, as_text, from_frame, is_text
from pipescape.data.target import check_classes, check_complete, read_values
from pipescape.errors import UserError


class FrameReader(FeatureReader):
    """Advises a caller who has a data frame, and no config."""

    cure_for_case = "Spell them alike, or give the column the dtype `category`"

    def cure_for_stray(self, words: pd.Series) -> str:
        return "give the column the dtype `category`"

    def cure_for_id(self, name: str, key: str) -> str:
        return "Remove it from X, or give it the dtype `category` to use it"

    def cure_for_text(self, name: str) -> str:
        return "pass it alone to pipescape.evaluate"


def as_inputs(X: Any, y: Any, *, regression: bool = False) -> tuple[Any, np.ndarray]:
    """A float64 matrix, C-ordered or CSR, and the labels as given. Messages count rows from 0.

    A data frame, or an array that holds text, is encoded as a file would be. A sequence of strings
    stays text, and a regression target is float64.

    >>> as_inputs(pd.DataFrame({"size": [1, 2], "colour": ["red", "blue"]}), ["a", "b"])[0]
    array([[1., 0., 1.],
           [2., 1., 0.]])
    >>> as_inputs(["NA", None], [1, 2], regression=True)
    (array(['NA', ''], dtype=object), array([1., 2.]))
    """
    text = _holds_text(X)
    X = as_text(pd.Series(X, dtype=object)).to_numpy(object) if text else _table(X)
    if regression:
        cells = _column(y)
        cells = cells if pd.api.types.is_numeric_dtype(cells) else as_text(cells)
        targets = read_values(cells, NumberReader([], ".", point_is_usual=True)).to_numpy()
    else:
        targets = _labels(y)
    _check_lengths(X, targets)
    return X if text else as_matrix(X), targets


def _holds_text(X: Any) -> bool:
    flat = isinstance(X, list | tuple) or getattr(X, "ndim", None) == 1
    return flat and pd.api.types.infer_dtype(list(X), skipna=True) == "string"


def _table(X: Any) -> Any:
    if not (sparse.issparse(X) or isinstance(X, pd.DataFrame)):
        try:
            X = np.asarray(X)
        except ValueError:
            raise UserError("the rows of X differ in length.") from None
    if X.ndim != 2 or 0 in X.shape:
        raise UserError(f"X must have rows and columns, but its shape is {X.shape}.")
    return X


def _check_lengths(X: Any, labels: np.ndarray) -> None:
    if len(labels) != X.shape[0]:
        raise UserError(f"X has {X.shape[0]:,} rows, but y has {len(labels):,} labels.")


def as_matrix(X: Any) -> Any:
    if sparse.issparse(X):
        matrix = X.tocsr().astype(np.float64, copy=False)
        values = matrix.data
    else:
        check_size(X.shape[0], X.shape[1], "X")
        if isinstance(X, pd.DataFrame) or X.dtype.kind not in "biuf":
            X = _encoded(pd.DataFrame(X).infer_objects())
        matrix = values = np.ascontiguousarray(X, dtype=np.float64)
    if np.isinf(values).any():
        rows, columns = (abs(matrix) == np.inf).nonzero()
        raise UserError(
            f"X is infinite in row {rows[0]}, column {columns[0]}. Put a number or NaN there."
        )
    return matrix


def frame_table(frame: pd.DataFrame) -> RawTable:
    """Its rows are numbered from 0, as a caller in Python counts them."""
    table = from_frame(frame)
    table.columns = {name: cells.reset_index(drop=True) for name, cells in table.columns.items()}
    return table


def _encoded(frame: pd.DataFrame) -> np.ndarray:
    table = frame_table(frame)
    reader = FrameReader(
        table,
        NumberReader(table.columns.values(), None, point_is_usual=True),
        categories=table.nominal,
        numbers={name for name, cells in table.columns.items() if not is_text(cells)},
    )
    matrix, _ = encode([reader.read(name) for name in table.columns])
    for note in reader.notes:
        warnings.warn(note, stacklevel=4)
    return matrix


def _column(y: Any) -> pd.Series:
    given = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    if given.ndim == 0 or given.shape[1:] not in ((), (1,)):
        raise UserError(f"y must hold one label a row, but its shape is {given.shape}.")
    return pd.Series(given.ravel(), name="y").infer_objects()


def _labels(y: Any) -> np.ndarray:
    labels = _column(y)
    text = as_text(labels)
    check_complete(text[(text == "") | labels.isin([np.inf, -np.inf])])
    if pd.api.types.infer_dtype(labels) == "bytes":
        labels = labels.str.decode("utf-8").astype("str")
    if labels.dtype == object:
        raise UserError("y mixes types of label. Make all of them text, or all integers.")
    declared = is_text(labels) or isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
    check_classes(labels, "If these are classes, pass them as text.", declared=declared)
    return labels.to_numpy(str if is_text(labels) else None)
