import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipescape.errors import UserError
from pipescape.steps.text import dotted_names, split_steps

awkward_strings = st.lists(st.sampled_from([" -> ", "'", '"', "\\", "a", ")"])).map("".join)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.tuples(awkward_strings, awkward_strings), min_size=1, max_size=4))
def test_splitting_undoes_joining_whatever_the_strings_hold(values):
    steps = tuple(f"Step(a={a!r}, b={b!r})" for a, b in values)
    assert split_steps(" -> ".join(steps)) == steps


def test_dotted_names_are_whole_and_never_strings_or_numbers():
    step = "my.models.Vote(a=(PCA(tol=0.5), other.Model(f=numpy.mean)), b='SAMME.R', c=word)"
    assert dotted_names(step) == {"my.models.Vote", "other.Model", "numpy.mean"}


@pytest.mark.parametrize("step", ["", "PCA", "PCA(", "3", "PCA(\0)"])
def test_a_step_must_be_a_call(step):
    with pytest.raises(UserError, match="is not a call"):
        dotted_names(step)
