"""What cells mean: labels, missing values, categories, ids and groups."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

from pipescape.data.load import load_dataset
from pipescape.data.spec import DatasetSpec
from pipescape.data.summary import describe
from pipescape.errors import UserError

ROWS = 40


def table(y=("a", "b"), **columns):
    """CSV text with a plain feature, these columns and the target, each repeated to fill it."""
    columns = {"x": [0.5, 1.5, 2.5], **columns, "y": y}
    filled = {name: (list(cells) * ROWS)[:ROWS] for name, cells in columns.items()}
    return pd.DataFrame(filled, dtype=object).to_csv(index=False)


def test_builtin_is_scikit_learns_own():
    dataset = load_dataset(DatasetSpec(name="wine", builtin="wine"), openml_server="")
    np.testing.assert_array_equal(dataset.table, np.column_stack(load_wine(return_X_y=True)))


def test_labels_stay_as_written(load):
    labels = ["yes", "no", "NA", "01", "1"]
    dataset = load(table(labels))
    assert dataset.table.y[:5].tolist() == labels
    assert dataset.summary["classes"] == dict.fromkeys(labels, 8)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (["a"], "'y' has only one class"),
        (["a", "b", ""], "'y' is empty in row 4"),
        (["a", "b", "?"], r"'y' holds '\?' in row 4"),
        ([0, 1, "NA"], "'y' holds 'NA' in row 4"),
        ([0.5, 1.25], "'y' is continuous"),
        (range(100, 140), "'y' has 40 different values"),
        (["no", "yes", "yes", "Yes"], "'Yes' in row 5.*letter_case"),
    ],
)
def test_an_unusable_target(load, labels, cause):
    with pytest.raises(UserError, match=rf"table\.csv.*{cause}"):
        load(table(labels))


def test_keys_that_settle_the_target(load):
    mixed = table(["no", "yes", "yes", "Yes"])
    assert load(mixed, letter_case="merge").summary["classes"] == {"no": 10, "yes": 30}
    assert len(load(mixed, letter_case="keep").summary["classes"]) == 3
    assert list(load(table([0.5, 1.5]), categories="y").summary["classes"]) == ["0.5", "1.5"]


def test_spellings_of_one_category(load):
    composed, decomposed = "caf\u00e9", "cafe\u0301"
    clean = load(table([composed, "tea"], drink=[composed, "tea"])).table
    mixed = [composed, "tea", decomposed, "tea"]
    assert load(table(mixed, drink=mixed)).table.equals(clean)
    cased = table(drink=["tea", "tea", "Tea", "milk"])
    with pytest.raises(UserError, match=r"'drink' holds 'Tea' in row 4.*letter_case"):
        load(cased)
    assert load(cased, letter_case="merge").summary["features"] == 3
    assert load(cased, letter_case="keep").summary["features"] == 4


def test_the_target_moves_last_and_is_found_in_any_case(load):
    text = table(Kind=["u", "v"])
    assert list(load(text, target="KIND", drop="Y").table) == ["x", "Kind"]
    with pytest.raises(UserError, match="Did you mean Kind"):
        load(text, target="knd")
    with pytest.raises(UserError, match="'y' is the target"):
        load(text, drop="y")


def test_empty_and_nearly_empty_columns(load):
    dataset = load(table(void=[""], once=[3] + [""] * ROWS))
    assert list(dataset.table) == ["x", "once", "y"]
    assert dataset.summary["missing_values"]
    assert dataset.summary["notes"] == ["Column 'void' is empty, so it is left out."]
    assert not load(table(void=[""])).summary["missing_values"]


def test_categories_and_booleans(load):
    text = table(doors=[2, 4, "5more", "NA"], ok=["TRUE", "false"], glaze=["None", "thin"])
    features = load(text).table.drop(columns=["x", "y"])
    assert list(features) == ["doors=2", "doors=4", "doors=5more", "ok", "glaze=None", "glaze=thin"]
    np.testing.assert_array_equal(features[2:4], [[0, 0, 1, 1, 1, 0], [*[np.nan] * 3, 0, 0, 1]])
    assert list(load(text, categorical="drop").table) == ["x", "ok", "y"]
    assert list(load(table(z=[10, 9]), categories="z").table) == ["x", "z=9", "z=10", "y"]


def test_a_numeric_marker_of_missing_values(load):
    assert load(table(z=[1, -999.0]), missing=-999).table.z.isna().sum() == ROWS / 2


@pytest.mark.parametrize("categorical", ["one-hot", "drop"])
@pytest.mark.parametrize("word", ["twelve", "#DIV/0!", "1,5", "inf", "1e999"])
def test_a_stray_cell_is_reported_with_its_row(load, word, categorical):
    with pytest.raises(UserError, match=r"column 'z' holds .* in row 9"):
        load(table(z=[0.5] * 7 + [word] + [2] * ROWS), categorical=categorical)


@pytest.mark.parametrize(
    ("name", "cells", "key"),
    [
        ("code", [f"p{n}" for n in range(ROWS)], "categories"),
        ("day", pd.date_range("2020-01-01", periods=ROWS).astype(str), "categories"),
        ("PatientId", range(7, 7 * ROWS + 1, 7), "numbers"),
    ],
)
def test_ids_are_neither_used_nor_dropped_unasked(load, name, cells, key):
    text = table(**{name: cells})
    with pytest.raises(UserError, match=rf"`drop: \['{name}'\]`.*`{key}: \['{name}'\]`"):
        load(text)
    assert load(text, drop=name).summary["features"] == 1
    assert load(text, **{key: name}).summary["features"] > 1


def test_a_counter_by_another_name_is_noted(load):
    assert "drop: ['n']" in load(table(n=range(ROWS))).summary["notes"][0]


def test_encoding_counts_against_the_size_limit(load, monkeypatch):
    monkeypatch.setattr("pipescape.data.limits.MAX_COLUMNS", 4)
    with pytest.raises(UserError, match="categories encoded"):
        load(table(z="pqrst"))


def test_groups(load):
    text = table(mouse=["m7_1", "m7_2", "m3_1", "m3_2"])
    dataset = load(text, group="mouse", group_pattern="^[^_]+")
    assert list(dataset.table) == ["x", "y"]
    assert dataset.groups[:4].tolist() == [0, 0, 1, 1]
    assert dataset.summary["checksum"] != load(text, group="mouse").summary["checksum"]
    with pytest.raises(UserError, match="'m3_1' in row 4"):
        load(text, group="mouse", group_pattern="m7")
    with pytest.raises(UserError, match="'mouse' is empty in row 3"):
        load(table(mouse=["m", ""]), group="mouse")


def test_the_summary_tells_what_was_read(load):
    text = table(["=1+1", "<script>\x1b"], z=["u", "v", "?", "u"], key=range(ROWS))
    summary = json.loads(json.dumps(load(text, drop="key").summary))
    assert [tuple(column.values()) for column in summary["columns"]] == [
        ("x", "number", 0, "as is"),
        ("z", "category", 10, "one-hot encoded as 2 features"),
        ("key", "unread", 0, "left out (dropped)"),
        ("y", "category", 0, "target"),
    ]
    assert describe("mine", summary | {"source": "t.csv"}).splitlines() == [
        "mine (t.csv): 40 rows, 3 features, 2 classes",
        r"  classes of 'y': <script>\x1b (20), =1+1 (20)",
        "  number: x",
        "  category, one-hot encoded: z",
        "  left out (dropped): key",
        "  missing values: z (10)",
    ]
