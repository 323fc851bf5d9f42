import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from pipescape.data.frames import as_inputs
from pipescape.errors import UserError

X = [[1, 0], [0, 2], [3, 4]]
Y = ["a", "b", "a"]


@pytest.mark.parametrize("kind", [list, np.asfortranarray, np.float32, pd.DataFrame])
def test_dense_input(kind):
    matrix, _ = as_inputs(kind(X), Y)
    assert matrix.tolist() == X
    assert matrix.dtype == np.float64
    assert matrix.flags.c_contiguous


def test_sparse_stays_sparse():
    matrix, _ = as_inputs(sparse.coo_array(X), Y)
    assert (matrix.format, matrix.dtype, matrix.toarray().tolist()) == ("csr", np.float64, X)


def test_none_is_missing_and_text_is_encoded_in_lists():
    matrix, _ = as_inputs([[1.5, "u"], [None, "v"], [2, "u"]], Y)
    np.testing.assert_array_equal(matrix, [[1.5, 1, 0], [np.nan, 0, 1], [2, 1, 0]])


def test_a_frame_is_encoded_as_its_file_is(load):
    frame = pd.DataFrame(
        {
            "n": pd.array([1, None, 3], dtype="Int64"),
            "ok": [True, False, True],
            "text": ["v", None, "u"],
            "kind": pd.Categorical(["q", "p", "q"], categories=["q", "p", "r"]),
        },
        index=[9, 9, 4],
    )
    from_file = load(frame.assign(y=Y).to_csv(index=False)).table
    np.testing.assert_array_equal(as_inputs(frame, Y)[0], from_file.iloc[:, :-1])


@pytest.mark.parametrize("y", [["01", "1", "NA"], [3, -1, 3], [True, False, True], [1.0, 0.0, 1.0]])
@pytest.mark.parametrize("kind", [list, np.array, pd.Series, pd.Categorical, pd.DataFrame])
def test_labels_come_back_as_given(y, kind):
    labels = as_inputs(X, kind(y))[1]
    assert [(label, type(label)) for label in labels.tolist()] == [(v, type(v)) for v in y]


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([1, 2, 3], Y, "rows and columns"),
        ([[1], [1, 2], [1]], Y, "differ in length"),
        (X, Y[:2], "3 rows, but y has 2"),
        (X, X, "one label a row"),
        (X, [1, 1, 1], "only one class"),
        (X, [0.5, 1, 2], "continuous"),
        (X, ["a", None, "b"], "empty in row 1"),
        (X, [0, 1, np.nan], "empty in row 2"),
        (X, ["a", 1, 1], "mixes types"),
        ([[0], [np.inf], [1]], Y, "infinite in row 1"),
        (sparse.csr_array([[0], [-np.inf], [1]]), Y, "infinite in row 1"),
        (pd.DataFrame({"who": list("abcdefghijkl")}), Y * 4, "'who'.*Remove it from X"),
    ],
)
def test_unusable_input(X, y, message):
    with pytest.raises(UserError, match=message):
        as_inputs(X, y)
