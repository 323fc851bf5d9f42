import json
import platform
from importlib import metadata
from pathlib import Path

from pipescape.engine.versions import fitness_versions
from pipescape.study.job import running

with running() as job:
    datasets = {
        Path(summary).parent.name: json.loads(Path(summary).read_text())
        | {"split_notes": json.loads(Path(notes).read_text())}
        for summary, notes in zip(job.input.summaries, job.input.notes, strict=True)
    }
    record = {
        "config": job.params.study,
        "datasets": datasets,
        "fitness_code": fitness_versions(),
        "python": platform.python_version(),
        "packages": dict(sorted((each.name, each.version) for each in metadata.distributions())),
    }
    Path(job.output.record).write_text(json.dumps(record, indent=2))
