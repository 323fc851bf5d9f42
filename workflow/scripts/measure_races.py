from pathlib import Path

import pandas as pd

from pipescape.race.tables import race_tables, read_runs
from pipescape.study.job import running
from pipescape.study.spaces import read_space

with running() as job:
    space = read_space(job.input.space, **job.params.geometry)
    optimum = None
    if evaluations := job.input.get("evaluations"):
        optimum = pd.read_parquet(evaluations, columns=["validation", "test"]).max()
    trials = read_runs(job.input.trials, job.params.names)
    tables = race_tables(trials, space, job.params.fitness, optimum)
    tables["probabilities"] = read_runs(job.input.probabilities, job.params.names)
    Path(job.output.tables).mkdir()
    for name, table in tables.items():
        table.to_parquet(Path(job.output.tables, f"{name}.parquet"), index=False)
