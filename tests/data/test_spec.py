from pathlib import Path

import pytest
from pydantic import ValidationError

from pipescape.data.spec import DatasetSpec


@pytest.mark.parametrize("name", ["../x", "a/b", "", ".", "-x", "a b", "{x}", "x\n"])
def test_unsafe_names_are_refused(name):
    with pytest.raises(ValidationError, match="cannot name a folder"):
        DatasetSpec(name=name, builtin="iris")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "exactly one"),
        ({"builtin": "iris", "openml": 61}, "exactly one"),
        ({"openml": -1}, "neither an id"),
        ({"openml": True}, "neither an id"),
        ({"openml": "a/b"}, "neither an id"),
        ({"path": "t.csv", "tagret": "y"}, "tagret"),
        ({"path": "t.csv", "encoding": "windows"}, "not an encoding"),
        ({"path": "t.csv", "group_pattern": "a"}, "needs a `group`"),
        ({"path": "t.csv", "group": "g", "group_pattern": "("}, "no regular expression"),
    ],
)
def test_bad_entries_are_refused(keys, message):
    with pytest.raises(ValidationError, match=message):
        DatasetSpec(name="d", **keys)


def test_a_spec_survives_json():
    spec = DatasetSpec(name="d", openml=37, drop=["a", 2020], target=0)
    assert (spec.drop, spec.target) == (("a", "2020"), "0")
    assert DatasetSpec(**spec.model_dump(mode="json")) == spec


def test_the_manual_lists_every_key():
    manual = (Path(__file__).parents[2] / "docs/data.md").read_text(encoding="utf-8")
    assert [key for key in DatasetSpec.model_fields if f"| `{key}` |" not in manual] == []
