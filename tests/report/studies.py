"""Folders of results whose made-up fitness is measured by the real code."""

import json
from collections import defaultdict

import numpy as np
import pandas as pd
import yaml

from pipescape.grammar.distance import Distances
from pipescape.grammar.load import load_space
from pipescape.landscape.landscape import Landscape, Sample, Walk
from pipescape.landscape.overview import overview
from pipescape.landscape.tables import TABLES
from pipescape.paths import DEFAULT_STUDY
from pipescape.report.results import Results

ERROR = "ValueError: <img src=x onerror=alert(1)>"
LABEL = "<script>alert(1)</script>"
SAMPLE_SIZE = 30
READ = {
    "source": "<b>mine</b>.csv",
    "checksum": "0f" * 32,
    "rows": 1500,
    "features": 4,
    "missing_values": True,
    "target": "$x_$",
    "classes": {LABEL: 1499, "=1+1": 1},
    "groups": None,
    "columns": [
        {"name": LABEL, "type": "number", "missing": 17, "treatment": "as is"},
        {"name": "id", "type": "text", "missing": 0, "treatment": "left out"},
    ],
    "notes": ["The column id was left out."],
    "split_notes": ["The class =1+1 is rare."],
}


def varied(rng, count):
    return np.where(rng.random(count) < 0.1, np.nan, rng.beta(*rng.uniform((4, 1), (9, 3)), count))


def constant(rng, count):
    return np.full(count, 0.5)


def failing(rng, count):
    return np.full(count, np.nan)


def write_study(
    folder,
    datasets=("iris",),
    spaces=("small",),
    enumerated=("small",),
    samples=3,
    walks=3,
    length=40,
    neighbours=4,
    fitness_of=lambda dataset, space: varied,
):
    rng = np.random.default_rng(0)
    space = load_space("tiny", 4)
    gathered = defaultdict(list)
    for dataset in datasets:
        for name in spaces:
            whole = name in enumerated
            count = space.size if whole or samples or walks else 0
            fitness = fitness_of(dataset, name)(rng, count)
            landscape = Landscape(
                space,
                _evaluations(fitness),
                fitness,
                [_sample(rng, space, fitness) for _ in range(samples)],
                [_walk(rng, fitness, length, neighbours) for _ in range(walks)],
                np.arange(count) if whole else None,
            )
            tables = {table: measure(landscape) for table, measure in TABLES.items()}
            tables["landscapes"] = overview(
                landscape,
                tables["metrics"],
                lambda rows: [str(space.root.unrank(int(r))) for r in rows],
            )
            for table, rows in tables.items():
                gathered[table].append(rows.assign(dataset=dataset, space=name))
    (folder / "tables").mkdir(parents=True)
    for table, rows in gathered.items():
        pd.concat(rows, ignore_index=True).to_parquet(folder / "tables" / f"{table}.parquet")
    config = yaml.safe_load(DEFAULT_STUDY.read_text()) | {
        "datasets": [{"name": name} for name in datasets],
        "spaces": [{"name": name, "enumerate": name in enumerated} for name in spaces],
        "samples": {"count": samples, "size": SAMPLE_SIZE},
        "walks": {"count": walks, "length": length, "neighbours": neighbours},
        "optimizers": {"names": []},
    }
    record = {
        "config": config,
        "datasets": dict.fromkeys(datasets, READ),
        "landscapes": {d: dict.fromkeys(spaces, config) for d in datasets},
        "fitness_code": {"scikit-learn": "1.2.3"},
        "python": "3.11.0",
        "packages": {"numpy": "4.5.6"},
    }
    (folder / "study.json").write_text(json.dumps(record))
    return Results(folder)


def _evaluations(fitness):
    invalid = np.isnan(fitness)
    status = np.where(invalid, np.where(np.arange(len(fitness)) % 5, "error", "timeout"), "ok")
    return pd.DataFrame({"status": status, "error": np.where(status == "error", ERROR, None)})


def _sample(rng, space, fitness):
    rows = rng.integers(len(fitness), size=SAMPLE_SIZE)
    rows = rows[~np.isnan(fitness[rows])]
    pipelines = [space.root.unrank(row) for row in rows.tolist()]
    return Sample(SAMPLE_SIZE, pipelines, fitness[rows], Distances(pipelines, space.geometry))


def _walk(rng, fitness, length, neighbours):
    """A walk among pipelines of like fitness, so that its steps are correlated."""
    ranked = np.argsort(fitness)[: (~np.isnan(fitness)).sum()]
    length *= len(ranked) > 0
    stride = len(fitness) // 6
    path = rng.integers(-stride, stride, length).cumsum()
    around = path[:, None] + rng.integers(-stride, stride, (length, neighbours))
    return Walk(ranked.take(path, mode="wrap"), ranked.take(around, mode="wrap"), fitness)
