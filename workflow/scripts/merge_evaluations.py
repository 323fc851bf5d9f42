import json
from pathlib import Path

from pipescape.study.job import running
from pipescape.study.merging import merge_evaluations

with running() as job:
    merge_evaluations(job.input.shards, job.output.evaluations)
    Path(job.output.sharding).write_text(json.dumps(job.params.sharding))
