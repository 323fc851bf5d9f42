"""The sentences that a study ends with, from tables whose answer is known."""

import numpy as np
import pandas as pd
import pytest

from pipescape import load_space
from pipescape.landscape.comparisons.optimizers import optimizer_tests
from pipescape.landscape.sources.choices import sole_algorithms
from pipescape.study.answers import answers, overall_answers, summary
from pipescape.study.config.inference import completed
from pipescape.study.config.reading import study_from
from tests.landscape.test_optimizer_tests import study


def said(topic, **tables):
    found = answers(lambda name: tables.get(name, pd.DataFrame()), "d0", "out")
    return next(answer for answer in found if answer.topic == topic)


def table(columns, *rows, **constants):
    return pd.DataFrame(rows, columns=columns.split()).assign(dataset="d0", **constants)


def best(gain_low, gain_high, error=None):
    rows = [
        ("best", "SVC()", 0.9, 0.85, 0.94, np.nan, np.nan, np.nan),
        ("simple", "LogisticRegression()", 0.8, 0, 0, 0.1, gain_low, gain_high),
        ("trivial", "DummyClassifier()", 0.5, 0, 0, 0.4, 0.3, 0.5),
    ]
    columns = "role pipeline test low high gain gain_low gain_high"
    baselines = table(columns, *rows, space="s", metric="f1", test_rows=1200)
    return said("pipeline", baselines=baselines, exports=table("model_error", (error,)))


def test_the_best_pipeline_claims_a_gain_only_beyond_its_margin():
    clear = best(0.05, 0.15)
    for part in (
        "0.900 on 1,200 unseen rows",
        "0.850 to 0.940",
        "0.500",
        "lead over the latter is 0.100 (0.050 to 0.150)",
    ):
        assert part in clear.text
    assert (clear.pipeline, clear.path) == ("SVC()", "best/d0/model.pkl")
    assert "out/best/d0/model.pkl" in clear.text and "do not show" in best(-0.01, 0.2).text
    assert best(0, 1, "no memory").path is None and "no memory" in best(0, 1, "no memory").text


def optimizers(runs):
    return optimizer_tests(runs, {name: name for name in runs.dataset})


def test_an_optimizer_is_advised_on_validation_and_only_with_evidence():
    runs = study({"a": 0.1, "b": 0}, datasets=2, runs=10)
    tables = optimizers(runs.assign(test=-runs.test))
    advice = said("optimizer", **tables)
    assert advice.headline == "a" and "it loses to b" in advice.text
    [overall] = overall_answers(lambda name: tables.get(name, pd.DataFrame()))
    assert overall.headline == "Cannot tell" and "6 different datasets" in overall.text
    alike = study({"a": 0, "b": 0}, datasets=1, runs=10)
    assert said("optimizer", **optimizers(alike)).headline == "No clear winner"
    assert "Raise optimizers.runs" in said("optimizer", **optimizers(runs[runs.run < 2])).text


def test_beating_one_poor_optimizer_of_many_is_no_win():
    runs = study(dict.fromkeys("abcdefg", 0) | {"poor": -1}, datasets=1, runs=30)
    found = said("optimizer", **optimizers(runs), races=runs.assign(space="tiny", trials=60))
    assert found.headline == "No clear winner" and "Use " not in found.text
    assert "beats poor on validation in 30 runs of 60 trials on tiny" in found.text
    assert "or 2 others" in found.text


@pytest.mark.parametrize(
    ("verdicts", "headline"),
    [(["worse", "worse"], "a"), ([None, "worse"], "a or b"), ([None, None], "No clear winner")],
)
def test_a_space_is_advised_with_those_that_cannot_be_told_from_it(verdicts, headline):
    rows = zip("abc", ["recommended", *verdicts], strict=True)
    choice = table("space verdict", *rows, cpu_seconds=15.0, value=0.9, low=0.8, high=0.95)
    found = said("space", space_choice=choice, landscapes=table("space", *"abcd"))
    assert found.headline == headline and "15 CPU-seconds" in found.text and "judge d" in found.text


@pytest.mark.parametrize(("spaces", "words"), [("a", "was measured"), ("ab", "can be judged")])
def test_a_space_without_a_rival_is_not_called_the_only_one_of_several(spaces, words):
    choice = table("space verdict", ("a", "recommended"), value=np.nan)
    found = said("space", space_choice=choice, landscapes=table("space", *spaces))
    assert found.text.startswith(f"Only the space a {words}.")


@pytest.mark.parametrize(
    ("minimized", "words"), [(False, "1 and 2 do best"), (True, "3 does best")]
)
def test_good_values_are_those_of_validation_and_not_of_a_lucky_draw(minimized, words):
    rows = ("1", 9, 0.9, 0.1), ("2", 9, 0.89, 0.1), ("3", 9, 0.5, 0.9), ("4", 1, 1.0, 1.0)
    tables = {
        "importance": table("choice value low high verdict", ("SVC.C", 0.4, 0.3, 0.5, "matters")),
        "options": table("option count validation fitness", *rows, choice="SVC.C", basis="samples"),
        "landscapes": table(
            "minimized best_pipeline best_fitness evaluated", (minimized, None, 0, 0)
        ),
    }
    assert (
        f"40% of the variance of the score (30% to 50%): {words}" in said("choices", **tables).text
    )
    assert said("pipeline", **tables).text == "No valid pipeline was evaluated."


def choices(choice, options, algorithms=None):
    rows = [(choice, *each) for each in options.items()]
    rows += [("<group>", "Tree()", 0.1), ("<group>", "SVC(C=<C>)", 0.2)]
    return said(
        "choices",
        importance=table("choice value low high verdict", (choice, 0.4, 0.4, 0.4, "matters")),
        options=table("choice option validation", *rows, count=9, basis="exact").assign(
            algorithm=lambda own: own.option.map(algorithms or {})
        ),
        landscapes=table("minimized", (False,)),
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"<scale> <model>": 0.5, "<model>": 0.9}, "Whether to use scale explains"),
        ({"<scale> <model>": 0.5, "<model>": 0.9}, "pipelines without it do better"),
        ({"<scale> <model>": 0.9, "<model>": 0.5}, "pipelines with it do better"),
        ({"<group>": 0.9, "PCA(n=<n>, whiten=True)": 0.5}, "group (such as SVC) does best"),
        ({"nothing": 0.9, "<a> PCA(n=<n>, whiten=True)": 0.5}, "and a + PCA(whiten=True) worst"),
        ({"9": 0.9, "10": 0.91, "8": 0.9, "1": 0.5}, "8 to 10 do best"),
        ({"1": 0.9, "2": 0.5, "3": 0.9, "4": 0.9}, "1, 3 and 4 do best"),
    ],
)
def test_choices_are_told_without_the_grammars_notation(options, words):
    assert words in choices("<it>", options).text


def test_an_option_goes_by_its_algorithm_unless_another_has_the_same(tmp_path):
    (grammar := tmp_path / "mine.bnf").write_text(
        "<Start> ::= <tree> | <linear> | <rbf> | <bayes>\n<tree> ::= <cart>\n"
        "<cart> ::= DecisionTreeClassifier()\n<bayes> ::= GaussianNB() | BernoulliNB()\n"
        "<linear> ::= SVC(kernel='linear')\n<rbf> ::= SVC()\n"
    )
    names = sole_algorithms(load_space(grammar, n_features=4).root)
    assert names["<rbf>"] == "SVC" and "<bayes>" not in names
    found = choices("<it>", {"<tree>": 0.9, "<linear>": 0.7, "<rbf>": 0.5}, names)
    assert found.text.endswith("DecisionTreeClassifier does best on average, and rbf worst.")


def test_a_parameter_and_its_values_keep_their_spelling():
    found = choices("<b>C</b>", {"f()": 0.9, "<a> <b>": 0.5})
    assert found.headline == "<b>C</b>" and found.text.startswith("<b>C</b> explains")
    assert found.text.endswith("f() does best on average, and <a> <b> worst.")


def test_a_folder_without_tables_has_no_answers(tmp_path):
    assert summary(tmp_path) == ""


@pytest.mark.parametrize(
    ("config", "size", "spaces"),
    [
        ({}, (20, 150), {"tiny"}),
        ({"optimizers": {"runs": 2}}, (2, 30), {"tiny", "small", "medium"}),
        ({"optimizers": {"names": ["smac"]}}, (2, 30), {"tiny", "small", "medium"}),
        ({"spaces": ["small"]}, (2, 30), {"small"}),
        ({"overrides": [{"spaces": "small", "race": True}]}, (2, 30), {"tiny", "small", "medium"}),
        ({"datasets": [{"name": "d", "builtin": "diabetes"}]}, (2, 30), {"regression"}),
    ],
)
def test_the_long_default_comparison_never_fits_a_pipeline(config, size, spaces):
    planned = completed(study_from(config))
    assert (planned.optimizers.runs, planned.optimizers.most_trials) == size
    assert {plan.name for plan in planned.landscapes().values() if plan.race} == spaces
