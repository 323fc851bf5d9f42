"""A study's files give back the trees that were drawn, and the noise of the folds."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from pipescape.analysis.reading import read_evidence
from tests.analysis.landscapes import NESTED, evidence_of, scored, space_of


def test_samples_and_walks_are_retraced_past_invalid_pipelines(tmp_path):
    space = space_of(NESTED)
    whole = evidence_of(space, scored(space, invalid=0.4), walk_length=40, seed=3)
    landscape = replace(whole.landscape, row_of_rank=None)
    files = SimpleNamespace(evaluations=tmp_path / "evaluations.parquet", measures=tmp_path)
    landscape.evaluations.to_parquet(files.evaluations)
    whole.replicates.to_parquet(tmp_path / "metrics.parquet")
    params = SimpleNamespace(
        samples={"count": 2, "size": 30, "seed": 3},
        walks={"count": 2, "length": 40, "seed": 3},
        measures={"fitness": "test"},
    )
    read = read_evidence(landscape, whole.texts_of, files, params)
    for path, walk in zip(read.paths, landscape.walks, strict=True):
        assert read.rows_of(path).tolist() == walk.rows.tolist()
    assert read.valid.units.fitness.tolist() == landscape.sampled_fitness.tolist()
    folds = landscape.evaluations.fold_test
    assert read.noise == pytest.approx(
        [f[2] - f[1] if f else float("nan") for f in folds], nan_ok=True
    )
