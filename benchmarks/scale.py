"""What everything but fitting costs on a very large enumeration, and the gain of a second core.

python -m benchmarks.scale
"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.datasets import dataset_entry, load_arrays
from benchmarks.runs import Cost, run_workflow
from pipescape import evaluate, load_space

# Texts as long as medium's, and as many for each prefix, of which all but two are equivalent.
NEARLY_FREE = """
<Start> ::= StandardScaler(with_std=True, with_mean=True) Binarizer(threshold=RANDINT(1, {})) <knn>
<knn> ::= KNeighborsClassifier(n_neighbors=5, weights=<weights>, algorithm=brute,
                               leaf_size=RANDINT(1, 400), p=RANDINT(1, 10), metric=manhattan)
<weights> ::= uniform | distance
"""
PER_PREFIX = 8000
THESIS_DRAWS = {
    "samples": {"count": 10, "size": 10_000},
    "walks": {"count": 10, "length": 15_000, "neighbours": 50},
}


def show(title: str, cost: Cost) -> None:
    jobs = pd.DataFrame(cost.jobs)
    by_rule = jobs.groupby(jobs.name.str.partition("/")[0].rename("rule"))
    totals = by_rule.agg({"own_seconds": "sum", "worker_seconds": "sum", "peak_mb": "max"})
    print(f"\n{title}: {cost.cpu_seconds:.0f} CPU-s in {cost.wall_seconds:.0f} s")
    print(totals.round(1).to_string(), flush=True)


def overhead(folder: Path, pipelines: int) -> None:
    grammar = folder / "free.bnf"
    grammar.write_text(NEARLY_FREE.format(pipelines // PER_PREFIX))
    spaces = [{"grammar": str(grammar), "enumerate": True}]
    study = {"datasets": [dataset_entry("iris")], "spaces": spaces}
    show(f"{pipelines:,} pipelines", run_workflow(folder, study, 2, "evaluate"))


def medium(folder: Path, dataset: str) -> None:
    spaces = [{"grammar": "medium", "enumerate": True}]
    study = {"datasets": [dataset_entry(dataset)], "spaces": spaces}
    # An installation compiles its kernels once, so that is done first.
    evaluate(load_space("medium", 4).sample(100), *load_arrays("iris"), progress=False)
    for cores in (1, 2):
        cost = run_workflow(folder / str(cores), study, cores, "evaluate", compiling=False)
        show(f"medium, {cores} cores", cost)
    show("The thesis' draws on it", run_workflow(folder / "2", study | THESIS_DRAWS, 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pipelines", type=int, nargs="*", default=[1_000_000, 4_000_000])
    parser.add_argument(
        "--datasets", nargs="*", default=["diabetes"], help="to enumerate medium on"
    )
    options = parser.parse_args()
    for measure, cases in ((overhead, options.pipelines), (medium, options.datasets)):
        for case in cases:
            with tempfile.TemporaryDirectory() as folder:
                measure(Path(folder), case)


if __name__ == "__main__":
    main()
