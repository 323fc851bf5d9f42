"""A study's custom task: made from its entry, described, and checked against a grammar."""

import inspect
import pkgutil
from pathlib import Path
from typing import Any

from pipescape.engine.custom import CustomTask, answering_for, check_task
from pipescape.errors import UserError
from pipescape.files import file_digest
from pipescape.grammar.load import grammar_path, read_grammar


def build_task(entry: dict[str, Any]) -> CustomTask:
    """`entry` is as from `Study.custom_task`."""
    cls = _task_class(entry["task"])
    path = entry["path"] and Path(entry["path"]).expanduser()
    arguments = {"path": path, "seed": entry["seed"], **entry["settings"]}
    try:
        inspect.signature(cls).bind(**arguments)
    except TypeError as error:
        raise UserError(
            f"The task {entry['task']} cannot be given {', '.join(arguments)}: {error}. "
            "Correct its `settings`; its class must also take `path` and `seed`."
        ) from None
    with answering_for(cls, "__init__"):
        task = cls(**arguments)
    if not hasattr(task, "seed"):
        raise UserError(f"{cls.__name__}.__init__ must call super().__init__(path, seed).")
    return task


def task_summary(task: CustomTask, entry: dict[str, Any]) -> dict[str, Any]:
    """What stands for a dataset's summary. It has no ATT, and its grammar keeps <imputation>."""
    return {
        "source": entry["task"],
        "checksum": task.fingerprint,
        "task": entry["task"],
        "files": {str(file): file_digest(file) for file in task.files()},
        "features": None,
        "missing_values": True,
    }


def check_against(task: CustomTask, grammar: str) -> None:
    check_task(task, {call.name for call in read_grammar(grammar_path(grammar)).calls()})


def _task_class(name: str) -> type[CustomTask]:
    try:
        found = pkgutil.resolve_name(":".join(name.rsplit(".", 1)))
    except UserError:
        raise
    except Exception as error:
        raise UserError(
            f"The task {name} cannot be imported ({type(error).__name__}: {error}). Put its "
            "module beside the study, and install what it imports or name an `environment`."
        ) from None
    if not (isinstance(found, type) and issubclass(found, CustomTask)):
        raise UserError(f"{name} is not a task. Subclass pipescape.CustomTask, and define score.")
    return found
