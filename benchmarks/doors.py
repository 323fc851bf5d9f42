"""CPU time of each feature through the Python API, the command line and the workflow.

python -m benchmarks.doors
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from sklearn.datasets import load_breast_cancer, load_iris, make_classification

from benchmarks.runs import OFF, children_seconds
from pipescape.paths import ROOT

LANDSCAPE = "results/landscapes/data/space"
COMMANDS = {
    "Python": [sys.executable, "-c"],
    "command line": [str(Path(sys.executable).with_name("pipescape"))],
    "workflow": [
        *(sys.executable, "-m", "snakemake", "--snakefile", str(ROOT / "Snakefile")),
        *("--configfile", "study.yaml", "--cores", "1"),
    ],
}
READING = """
import pandas as pd, pipescape
X = pd.read_csv('data.csv'); y = X.pop('target')
space = pipescape.load_space('{grammar}', X.shape[1], gridded={whole})
"""
EVALUATING = f"pipescape.evaluate(pd.read_parquet('{LANDSCAPE}/samples.parquet').pipeline, X, y)"
MEASURING = f"pipescape.measure(pd.read_parquet('{LANDSCAPE}/evaluations.parquet'), space)"
RACING = """
from pipescape.grammar.space import stream
with pipescape.Fitness(X, y) as fitness:
    pipescape.optimize(space, fitness, 'hml-opt', {trials}, stream((0, 'race', 0)).getrandbits(31))
"""
MEASURES_DRAWS = {
    "samples": {"count": 5, "size": 200},
    "walks": {"count": 10, "length": 200, "neighbours": 10},
}

Row = tuple[str, str, float]
"""A feature, a door and CPU-seconds."""


@dataclass(frozen=True)
class Case:
    """A table with the number of pipelines to fit on it, and a space to enumerate on iris."""

    table: pd.DataFrame
    pipelines: int
    enumerated: str


def cases() -> dict[str, Case]:
    X, y = make_classification(20_000, 20, n_informative=10, n_classes=3, random_state=0)
    return {
        "small": Case(load_breast_cancer(as_frame=True).frame, 200, "tiny"),
        "large": Case(pd.DataFrame(X.round(4)).add_prefix("x").assign(target=y), 30, "medium"),
    }


def seconds(folder: Path, door: str, *arguments: str) -> float:
    """Of a new process and all that it starts, imports included."""
    before = children_seconds()
    done = subprocess.run([*COMMANDS[door], *arguments], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{door}, {arguments}:\n{done.stderr[-2000:]}")
    return children_seconds() - before


def run(folder: Path, door: str, *arguments: str) -> float:
    return seconds(folder, door, *["run", "--cores", "1"] * (door == "command line"), *arguments)


def study_in(root: Path, table: pd.DataFrame, grammar: str, whole: bool, **keys: Any) -> Path:
    folder = Path(tempfile.mkdtemp(dir=root))
    table.to_csv(folder / "data.csv", index=False)
    study = {
        "datasets": [{"name": "data", "path": "data.csv"}],
        "spaces": [{"grammar": grammar, "name": "space", "enumerate": whole}],
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(OFF | study | keys))
    return folder


def timings(root: Path, case: Case) -> Iterator[Row]:
    """Each door does the same work, from an empty cache."""
    sample = {"count": 1, "size": case.pipelines}
    race = {"names": ["hml-opt"], "runs": 1, "trials": case.pipelines}
    iris = load_iris(as_frame=True).frame
    for door in ("workflow", "command line"):
        sampled = study_in(root, case.table, "medium", False, samples=sample)
        yield "Evaluate a sample", door, run(sampled, door, "evaluate")
        raced = study_in(root, case.table, "medium", False, optimizers=race)
        yield "Run an optimizer", door, run(raced, door, f"{LANDSCAPE}/races")
        whole = study_in(root, iris, case.enumerated, True, **MEASURES_DRAWS)
        yield "Enumerate a space", door, run(whole, door, "evaluate")
        yield "Measure it", door, run(whole, door, f"{LANDSCAPE}/analyses")
        yield "Export and report", door, run(whole, door)
        yield "Nothing to do", door, run(whole, door)
    reading = READING.format(grammar="medium", whole=False)
    yield "Evaluate a sample", "Python", seconds(sampled, "Python", reading + EVALUATING)
    racing = RACING.format(trials=case.pipelines)
    yield "Run an optimizer", "Python", seconds(raced, "Python", reading + racing)
    reading = READING.format(grammar=case.enumerated, whole=True)
    enumerating = reading + "pipescape.evaluate(space, X, y)"
    yield "Enumerate a space", "Python", seconds(whole, "Python", enumerating)
    yield "Measure it", "Python", seconds(whole, "Python", reading + MEASURING)
    yield "Nothing to do", "Python", seconds(whole, "Python", "import pipescape")
    for command, folder in (("check", sampled), ("estimate", sampled), ("cache", whole)):
        yield f"pipescape {command}", "command line", seconds(folder, "command line", command)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", default=["small", "large"], choices=list(cases()))
    rows = []
    for name in parser.parse_args().cases:
        with tempfile.TemporaryDirectory() as root:
            for row in timings(Path(root), cases()[name]):
                rows.append((name, *row))
                print(name, *row[:2], f"{row[2]:.2f}", sep=", ", flush=True)
    table = pd.DataFrame(rows, columns=["case", "feature", "door", "seconds"])
    wide = table.pivot_table("seconds", "feature", ["case", "door"], sort=False)
    print(wide.round(1).to_string(na_rep=""))


if __name__ == "__main__":
    main()
