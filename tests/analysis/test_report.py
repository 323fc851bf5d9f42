"""The analyses' figures, tables and findings, on ordinary and degenerate landscapes."""

import numpy as np
import pytest

from pipescape.report.registry import discover
from tests.analysis.landscapes import NESTED, evidence_of, scored, space_of
from tests.analysis.studies import study_of

pytestmark = pytest.mark.filterwarnings("error")
MODULES = [
    "choice_costs",
    "choice_importance",
    "dataset_transfer",
    "fitness_cloud",
    "landscape_map",
    "metric_against_regret",
    "neutrality_parts",
    "optima_network",
    "overfitting",
    "sensitivity",
    "uncertainty",
]
PARTS = [part for part in discover() if part.function.__module__.rpartition(".")[2] in MODULES]
SPACE = space_of(NESTED)


def landscapes(dataset, table):
    return {
        (dataset, "whole"): evidence_of(SPACE, table),
        (dataset, "part"): evidence_of(SPACE, table[::2]),
    }


def findings(results, dataset, space):
    said = (p.make(results, dataset=dataset, space=space) for p in PARTS if p.kind == "finding")
    return " ".join(filter(None, said))


def test_every_part_has_something_to_show(tmp_path):
    evidence = landscapes("a", scored(SPACE, 0)) | landscapes("b", scored(SPACE, 1))
    results = study_of(tmp_path, evidence, {"a": "same", "b": "same"})
    for part in PARTS:
        if part.kind != "finding":
            made = part.make(results)
            assert made.axes if part.kind == "figure" else len(made), part.name
    count = results.table("estimates", dataset="a", space="whole", metric="local_optima").value
    assert f"The space has {count.item():.0f} local optim" in findings(results, "a", "whole")
    assert "from that of whole" in findings(results, "a", "part")
    assert "xactly" not in findings(results, "a", "part")


@pytest.mark.parametrize("score", [np.nan, 0.5])
def test_nothing_is_said_of_values_that_are_missing(tmp_path, score):
    table = scored(SPACE, invalid=0).assign(test=score, validation=score, predictions=0)
    results = study_of(tmp_path, landscapes("a", table), {"a": ""})
    for part in PARTS:
        if part.kind != "finding":
            part.make(results)
    said = findings(results, "a", "whole") + findings(results, "a", "part")
    assert "nan" not in said and "–" not in said and "variance" not in said
