"""The data that callers of the Python API hand over, as the arrays that the engine takes."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pipescape.data.features import FeatureReader, encode
from pipescape.data.limits import check_size
from pipescape.data.numerals import NumberReader
from pipescape.data.raw import as_text, from_frame, is_text
from pipescape.data.target import check_classes, check_complete
from pipescape.errors import UserError


class FrameReader(FeatureReader):
    """Advises a caller who has a data frame, and no config."""

    cure_for_case = "Spell them alike, or give the column the dtype `category`"

    def cure_for_stray(self, words: pd.Series) -> str:
        return "give the column the dtype `category`"

    def cure_for_id(self, name: str, key: str) -> str:
        return "Remove it from X, or give it the dtype `category` to use it"


def as_arrays(X: Any, y: Any) -> tuple[Any, np.ndarray]:
    """A float64 matrix, C-ordered or CSR, and the labels as given. Messages count rows from 0.

    A data frame, or an array that holds text, is encoded as a file would be.

    >>> as_arrays(pd.DataFrame({"size": [1, 2], "colour": ["red", "blue"]}), ["a", "b"])[0]
    array([[1., 0., 1.],
           [2., 1., 0.]])
    """
    if not (sparse.issparse(X) or isinstance(X, pd.DataFrame)):
        try:
            X = np.asarray(X)
        except ValueError:
            raise UserError("the rows of X differ in length.") from None
    if X.ndim != 2 or 0 in X.shape:
        raise UserError(f"X must have rows and columns, but its shape is {X.shape}.")
    labels = _labels(y)
    if len(labels) != X.shape[0]:
        raise UserError(f"X has {X.shape[0]:,} rows, but y has {len(labels):,} labels.")
    return as_matrix(X), labels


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


def _encoded(frame: pd.DataFrame) -> np.ndarray:
    table = from_frame(frame)
    table.columns = {name: cells.reset_index(drop=True) for name, cells in table.columns.items()}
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


def _labels(y: Any) -> np.ndarray:
    given = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    if given.ndim == 0 or given.shape[1:] not in ((), (1,)):
        raise UserError(f"y must hold one label a row, but its shape is {given.shape}.")
    labels = pd.Series(given.ravel(), name="y").infer_objects()
    text = as_text(labels)
    check_complete(text[(text == "") | labels.isin([np.inf, -np.inf])])
    if pd.api.types.infer_dtype(labels) == "bytes":
        labels = labels.str.decode("utf-8").astype("str")
    if labels.dtype == object:
        raise UserError("y mixes types of label. Make all of them text, or all integers.")
    declared = is_text(labels) or isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
    check_classes(labels, "If these are classes, pass them as text.", declared=declared)
    return labels.to_numpy(str if is_text(labels) else None)
