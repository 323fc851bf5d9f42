import numpy as np
import pandas as pd
import pytest

from pipescape import AutoClassifier, UserError
from pipescape.automl.encoding import MOST_LEVELS, Encoder


def encoded(frame, new=None, y=None):
    encoder = Encoder()
    matrix = encoder.fit_transform(frame, np.arange(len(frame)) % 2 if y is None else y, seed=0)
    return matrix if new is None else encoder.transform(new)


def test_every_kind_of_column():
    frame = pd.DataFrame(
        {
            "text": ["b", "b", "a", None],
            "category": pd.Categorical([2, 2, 2, 7]),
            "nullable": pd.array([1, None, 3, 4], dtype="Int64"),
            "flag": [True, False, None, True],
            "spelt": ["1,5", "?", "2", "3"],
            "day": pd.to_datetime(["1970-01-02", None, "1970-01-01", "1970-01-01"]),
        },
        index=[9, 3, 3, 1],
    )
    expected = [
        [1, 0, 1, 0, 1, 1, 1.5, 86400],
        [1, 0, 1, 0, np.nan, 0, np.nan, np.nan],
        [0, 1, 1, 0, 3, np.nan, 2, 0],
        [0, 0, 0, 1, 4, 1, 3, 0],
    ]
    untouched = frame.copy()
    np.testing.assert_array_equal(encoded(frame), expected)
    for row in range(4):
        np.testing.assert_array_equal(encoded(frame, frame.iloc[[row]]), expected[row : row + 1])
    np.testing.assert_array_equal(encoded(frame, frame.astype(object)), expected)
    pd.testing.assert_frame_equal(frame, untouched)


def test_new_rows_may_spell_categories_otherwise():
    frame = pd.DataFrame({"town": ["León", "León", "Vigo"], "code": pd.Categorical([1, 1, 2])})
    new = pd.DataFrame({"town": ["Leo\u0301n ", "VIGO", "Lugo"], "code": [2.0, np.nan, 1.0]})
    assert encoded(frame, new).tolist() == [[1, 0, 0, 1], [0, 1, 0, 0], [0, 0, 1, 0]]


def test_the_decimal_mark_is_remembered():
    frame = pd.DataFrame({"price": ["1.234,5", "7,25"]})
    assert encoded(frame, pd.DataFrame({"price": ["1.234"]})).item() == 1234


def test_a_gap_that_fit_never_saw_gets_the_median():
    assert encoded(np.array([[1.0], [2.0], [9.0]]), np.array([[np.nan]])).item() == 2


@pytest.mark.parametrize("cells", [["1", "many"], ["true", "many"]])
def test_text_where_numbers_were(cells):
    with pytest.raises(UserError, match="column 'size'"):
        encoded(pd.DataFrame({"size": [1, 2]}), pd.DataFrame({"size": cells}))


def test_an_id_is_named_and_left_out():
    frame = pd.DataFrame({"name": [f"p{i}" for i in range(40)], "size": range(40)})
    with pytest.warns(UserWarning, match="'name' has a new value in nearly every row"):
        assert encoded(frame).shape == (40, 1)


def test_many_categories_are_useful_and_leak_no_label():
    random = np.random.default_rng(0)
    towns = random.integers(200, size=1500)
    frame = pd.DataFrame({"town": [f"t{town}" for town in towns]})
    noise = random.integers(2, size=1500)
    matrix = encoded(frame, y=noise)
    assert matrix.shape[1] == MOST_LEVELS + 1
    assert np.corrcoef(matrix[:, -1], noise)[0, 1] < 0.1
    model = AutoClassifier(seconds=2, random_state=0).fit(frame[:1200], towns[:1200] % 2)
    assert model.score(frame[1200:], towns[1200:] % 2) > 0.9
