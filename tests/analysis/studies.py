"""A folder of results with the analyses' tables, from made-up scores."""

import json
from collections import defaultdict

import numpy as np
import pandas as pd

from pipescape.analysis.across.difficulty import metric_against_regret
from pipescape.analysis.across.separation import separation
from pipescape.analysis.across.splits import split_variation
from pipescape.analysis.across.transfer import scores, transfer
from pipescape.analysis.registry import analyse
from pipescape.report.results import Results


def study_of(folder, evidence, checksums):
    """`evidence` is by dataset and space."""
    parts = defaultdict(list)
    for (dataset, space), own in evidence.items():
        for name, table in analyse(own).items():
            parts[name].append(table.assign(dataset=dataset, space=space))
    tables = {name: pd.concat(own, ignore_index=True) for name, own in parts.items()}
    enumerated = {landscape: own.enumerated for landscape, own in evidence.items()}
    races = pd.DataFrame(
        [(*landscape, name) for landscape in evidence for name in ("random", "tpe")],
        columns=["dataset", "space", "optimizer"],
    )
    races = races.assign(validation=np.random.default_rng(0).random(len(races)), regret=np.nan)
    estimates = tables["estimates"]
    tables |= {
        "separation": separation(estimates),
        "transfer": transfer(checksums, enumerated, lambda *at: scores(evidence[at])),
        "split_variation": split_variation(estimates, checksums),
        "metric_against_regret": metric_against_regret(races, estimates, checksums),
    }
    (folder / "tables").mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        table.to_parquet(folder / "tables" / f"{name}.parquet", index=False)
    spaces = {space: {} for _, space in evidence}
    names = {"datasets": checksums, "spaces": spaces}
    config = {key: [{"name": name} for name in own] for key, own in names.items()}
    config |= {"evaluation": {"metric": "f1_weighted"}, "landscape": {"fitness": "test"}}
    datasets = {name: {"checksum": checksum} for name, checksum in checksums.items()}
    record = {"config": config, "datasets": datasets, "landscapes": dict.fromkeys(datasets, spaces)}
    (folder / "study.json").write_text(json.dumps(record))
    return Results(folder)
