from collections import Counter
from random import Random

import numpy as np
import pandas as pd
import pytest

from pipescape import UserError, load_space, optimize
from pipescape.search.probabilities import Probabilities

GRAMMAR = "<S> ::= f(x=RANDFLOAT(0, 10)) | g(on=<on>) | h()\n<on> ::= True | False"


def test_an_update_is_algorithm_1s_and_an_unused_rule_stays(space_of):
    space = space_of(GRAMMAR)
    model = Probabilities(space.root)
    model.learn([space.parse(text) for text in ("f(x=6.0)", "f(x=9.0)", "f(x=9.0)", "h()")], 0.2)
    table = pd.DataFrame(model.rows()).set_index("rule")
    assert list(table.probability["S"]) == pytest.approx(0.8 / 3 + 0.2 * np.array([0.75, 0, 0.25]))
    assert list(table.probability["on"]) == [0.5, 0.5]
    assert table["mean"]["f.x"] == pytest.approx(0.8 * 5 + 0.2 * 8)
    assert table.deviation["f.x"] == pytest.approx(0.8 / 12**0.5 + 0.2 * np.std([0.6, 0.9, 0.9]))


def test_the_first_generation_is_uniform_at_each_rule():
    root, random = load_space("small", n_features=8).root, Random(0)
    model = Probabilities(root)
    counts = Counter(model.sample(random).children[-1].value for _ in range(4000))
    assert len(counts) > 10
    assert list(counts.values()) == pytest.approx([4000 / len(counts)] * len(counts), rel=0.3)


def test_it_stops_on_convergence_unless_told_not_to(space_of):
    def search(**settings):
        return optimize(
            space_of(GRAMMAR), lambda p: -len(str(p)), trials=600, learning_rate=0.5, **settings
        )

    stopped = search()
    assert len(stopped.trials) < 200 and str(stopped.best) == "h()"
    assert len(search(convergence=None).trials) == 600


def test_saved_probabilities_start_a_run_on_another_feature_count(tmp_path):
    def fitness(pipeline):
        return "PCA" in str(pipeline)

    first = optimize(load_space("medium", 8), fitness, trials=200, learning_rate=0.5)
    first.probabilities.to_parquet(tmp_path / "learned.parquet")
    for start in (first.probabilities, tmp_path / "learned.parquet"):
        second = optimize(load_space("medium", 30), fitness, trials=20, seed=1, start=start)
        assert second.trials.fitness.mean() > 0.9


def test_saving_loses_nothing_and_another_grammars_table_is_refused(space_of):
    space = load_space("large", n_features=8)
    saved = optimize(space, lambda p: len(str(p)), trials=60, learning_rate=0.4).probabilities
    again = optimize(space, lambda p: 0, trials=1, start=saved).probabilities
    pd.testing.assert_frame_equal(again, saved)
    with pytest.raises(UserError, match="no rule of the space"):
        optimize(space_of("<other> ::= a | b"), lambda p: 0, start=saved)
