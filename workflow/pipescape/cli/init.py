"""Write a commented study to edit. An existing file is never overwritten."""

import argparse
import shlex
from pathlib import Path

from pipescape.errors import UserError
from pipescape.paths import DEFAULT_STUDY, LOCAL_STUDY

HEADER = "# A pipescape study. These values are the defaults, which any key left out also takes."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "study", nargs="?", type=Path, default=LOCAL_STUDY, help="default: %(default)s"
    )


def run(options: argparse.Namespace) -> int:
    _, _, settings = DEFAULT_STUDY.read_text("utf-8").partition("\n\n")
    try:
        with options.study.open("x", encoding="utf-8") as file:
            file.write(f"{HEADER}\n\n{settings}")
    except FileExistsError:
        raise UserError(f"{options.study} exists already. Edit it, or name another file.") from None
    except OSError as error:
        raise UserError(f"Cannot write {options.study}: {error.strerror}.") from None
    command = shlex.join(["pipescape", "run", str(options.study)])
    print(f"Wrote {options.study}. Edit it, then start it with: {command}")
    return 0
