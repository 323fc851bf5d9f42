"""A dataset's best pipeline, as files to take away."""

from pathlib import Path
from typing import Any

import pandas as pd

from pipescape.engine.settings import Limits
from pipescape.errors import UserError
from pipescape.race.model import save_model
from pipescape.race.script import script
from pipescape.study.evaluating import read_task


def export(
    best: pd.Series, dataset: str, split: str, engine: dict[str, Any], folder: Path
) -> dict[str, Any]:
    """Write model.pkl and pipeline.py, and describe them. Neither's failure ends the study."""
    task = read_task(dataset, split, engine["metric"], engine["seed"])
    limits = Limits(**{key: engine[key] for key in Limits.model_fields})
    script_error = None
    try:
        source = script(best.pipeline, task, (best.validation, best.test), folder, dataset, split)
        (folder / "pipeline.py").write_text(source, encoding="utf-8")
    except UserError as error:
        script_error = str(error)
    return {
        "pipeline": best.pipeline,
        "metric": task.metric,
        "validation": float(best.validation),
        "test": float(best.test),
        "model_error": save_model(best.pipeline, task, limits, folder / "model.pkl"),
        "script_error": script_error,
    }
