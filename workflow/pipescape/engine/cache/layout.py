"""Where in the cache a task's results live."""

import json
from pathlib import Path

import xxhash

from pipescape.engine.fitting.task import Task
from pipescape.engine.versions import fitness_versions
from pipescape.files import replacing

FORMAT = "v1"
DESCRIPTION = "context.json"


def context_folder(cache: Path, task: Task, label: str) -> Path:
    """One folder for each task and version of the code; `label` is only for people to read."""
    context = {"task": task.fingerprint, "versions": fitness_versions()}
    folder = cache / FORMAT / xxhash.xxh3_64_hexdigest(json.dumps(context).encode())
    about = {"label": label, "shape": task.X.shape, "metric": task.metric, "seed": task.seed}
    if not (folder / DESCRIPTION).exists():
        with replacing(folder / DESCRIPTION) as temporary:
            temporary.write_text(json.dumps(about | context, indent=2))
    return folder
