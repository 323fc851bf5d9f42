import pickle
from collections import Counter
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from pipescape import UserError, load_space
from pipescape.grammar.load import shipped_grammars
from pipescape.grammar.ranked import chances

SHIPPED = {name: load_space(name, 8, missing_values=True) for name in shipped_grammars()}


@given(st.sampled_from(sorted(SHIPPED)), st.integers(0, 2**32))
def test_a_text_parses_back_to_its_pipeline(name, seed):
    space = SHIPPED[name]
    (pipeline,) = space.sample(1, seed)
    parsed = space.parse(str(pipeline))
    assert parsed == pipeline
    assert space.distance(parsed, pipeline) == 0


@given(st.sampled_from(sorted(SHIPPED)), st.integers(0, 10**40))
def test_ranks_number_the_enumeration(name, number):
    root = SHIPPED[name].root
    rank = number % (root.size - 2)
    run = list(root.between(rank, rank + 3))
    assert run == [root.unrank(rank + step) for step in range(3)]
    assert root.rank(run[1]) == rank + 1


def test_enumeration_is_lazy_and_complete():
    assert len(list(islice(SHIPPED["large"], 5))) == 5
    assert len(set(SHIPPED["small"])) == SHIPPED["small"].size == 42_200


@pytest.mark.parametrize(("name", "counts"), [("small", (26, 25)), ("medium", (3, 5))])
def test_preprocessors_and_classifiers_are_counted(name, counts):
    assert load_space(name, 8).algorithms() == counts


def test_a_larger_sample_extends_a_smaller_one():
    space = SHIPPED["large"]
    assert space.sample(20, seed=3)[:5] == space.sample(5, seed=3) != space.sample(5, seed=4)


def test_sampling_is_uniform_at_each_choice(space_of):
    space = space_of("<S> ::= A() | B(x=<x>) | C(n=LOGINT(1, 3))\n<x> ::= 1 | RANDINT(2, 3)")
    logs = np.log([2, 3 / 2, 4 / 3]) / np.log(4) / 3
    expected = np.array([1 / 3, 1 / 6, 1 / 12, 1 / 12, *logs])
    counts = Counter(space.sample(20_000))
    assert chisquare([counts[pipeline] for pipeline in space], 20_000 * expected).pvalue > 0.001
    np.testing.assert_allclose(chances(space.root), expected)


def test_log_ranges_are_uniform_in_the_logarithm(space_of):
    values = [float(str(p)) for p in space_of("<S> ::= LOGFLOAT(1e-4, 1)").sample(4000)]
    assert chisquare(np.histogram(np.log10(values), [-4, -3, -2, -1, 0])[0]).pvalue > 0.001


def test_a_gridded_space_samples_what_it_enumerates(space_of):
    space = space_of("<S> ::= A(x=RANDFLOAT(1000000, 1000000.001))", gridded=True)
    assert len(set(space)) == 100
    assert set(space.sample(300)) <= set(space)


def test_recursion_stops_at_the_stated_depth(space_of):
    space = space_of("<list> ::= A() | A() <list>", depth=3)
    assert list(map(str, space)) == ["A()", "A() -> A()", "A() -> A() -> A()"]
    assert space_of("<e> ::= x | (<e> + <e>)", depth=4).size == 26


@pytest.mark.parametrize("text", ["A(x=4)", "A(x=1.5)", "A()", "A(x=1) -> A(x=1)", ""])
def test_a_foreign_text_is_refused(space_of, text):
    with pytest.raises(UserError, match="not a pipeline of this space"):
        space_of("<S> ::= A(x=RANDINT(1, 3))").parse(text)


def test_pipelines_and_spaces_pickle():
    (pipeline,) = SHIPPED["medium"].sample(1)
    assert pickle.loads(pickle.dumps(SHIPPED["medium"])).sample(1) == [pipeline]
    assert SHIPPED["medium"].distance(pickle.loads(pickle.dumps(pipeline)), pipeline) == 0
