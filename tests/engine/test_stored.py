"""`stored/` is a cache as release 0.1.0 wrote it."""

import json
import shutil
from pathlib import Path

import pandas as pd
from sklearn.datasets import load_iris

from pipescape import evaluate
from pipescape.engine import versions
from pipescape.engine.cache import layout

STORED = Path(__file__).with_name("stored")


def test_a_released_cache_is_served_whole_and_agrees_with_new_fits(tmp_path, monkeypatch):
    then = json.loads(next(STORED.rglob("context.json")).read_text())["versions"]
    now = versions.fitness_versions()["pipescape"]
    assert now == then["pipescape"], (
        f"The code that computes fitness has changed. If no score or status has, put {now!r} in "
        "SAME_FITNESS in engine/versions.py, so that users keep their caches."
    )
    monkeypatch.setattr(layout, "fitness_versions", lambda: then)
    stored = pd.read_parquet(next(STORED.rglob("rows/*.parquet"))).sort_values("pipeline")
    X, y = load_iris(return_X_y=True)
    served = evaluate(stored.pipeline, X, y, cache=shutil.copytree(STORED, tmp_path / "cache"))
    pd.testing.assert_frame_equal(served, stored[served.columns].reset_index(drop=True))
    same = ["status", "error", "validation", "test", "predictions"]
    pd.testing.assert_frame_equal(evaluate(stored.pipeline, X, y)[same], served[same])
