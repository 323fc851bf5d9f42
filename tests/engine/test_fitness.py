"""One engine for many calls."""

import math

import pandas as pd
import psutil
from sklearn.datasets import load_wine

from pipescape import Fitness, evaluate, load_space, optimize
from tests.processes import survivors

WINE = load_wine(return_X_y=True)
SCORES = ["pipeline", "status", "validation", "test"]


def descendants():
    return set(psutil.Process().children(recursive=True))


def test_a_search_gets_the_scores_of_a_batch_from_one_worker(tmp_path):
    others = descendants()
    with Fitness(*WINE, seed=3, folds=3, cache=tmp_path) as fitness:
        assert math.isnan(fitness("StandardScaler() -> MultinomialNB()"))
        workers = descendants() - others
        trials = optimize(load_space("tiny", 13), fitness, "evolution", trials=30).trials
        table = fitness.evaluate(trials.pipeline)
        assert descendants() - others == workers
    assert workers and not survivors(workers, patience=0)
    expected = evaluate(trials.pipeline, *WINE, seed=3, folds=3)
    pd.testing.assert_frame_equal(table[SCORES], expected[SCORES])
    pd.testing.assert_series_equal(
        trials.fitness,
        trials.pipeline.map(expected.set_index("pipeline").validation),
        check_names=False,
    )
    cached = evaluate(trials.pipeline, *WINE, seed=3, folds=3, cache=tmp_path)
    pd.testing.assert_frame_equal(cached, table)


def test_later_changes_to_the_callers_data_do_not_reach_it():
    X = WINE[0].copy()
    with Fitness(X, WINE[1]) as fitness:
        X[:] = 0
        assert fitness("GaussianNB()") == evaluate("GaussianNB()", *WINE).validation.item()


def test_one_that_is_dropped_ends_its_workers_and_keeps_its_results(tmp_path):
    others, fitness = descendants(), Fitness(*WINE, cache=tmp_path)
    table = fitness.evaluate("GaussianNB()")
    workers = descendants() - others
    del fitness
    assert workers and not survivors(workers, patience=0)
    pd.testing.assert_frame_equal(evaluate("GaussianNB()", *WINE, cache=tmp_path), table)
