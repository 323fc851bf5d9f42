import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from pipescape.data.split import assign_folds, rare_classes
from pipescape.errors import UserError
from pipescape.study.job import running

with running() as job:
    dataset = pq.ParquetFile(job.input.table)
    labels = dataset.read(dataset.schema_arrow.names[-1:])[0].to_pylist()
    groups = pq.ParquetFile(job.input.groups).read()["group"].to_pylist() or None
    try:
        folds = assign_folds(labels, groups=groups, **job.params.split)
    except UserError as error:
        raise UserError(f"Dataset {job.wildcards.dataset}: {error}") from None
    pq.write_table(pa.table({"fold": folds}), job.output.folds)
    message = rare_classes(labels, folds)
    Path(job.output.notes).write_text(json.dumps([message] if message else []))
    if message:
        job.say(f"{job.wildcards.dataset}: {message}")
