"""CPU time of the workflow, from a cold cache, against plain scikit-learn on the same pipelines.

python -m benchmarks.speed --datasets diabetes wilt mice-protein
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.baselines import Baselines
from benchmarks.comparison import agrees, compare, print_differences
from benchmarks.datasets import dataset_entry, load_arrays
from benchmarks.plain import PlainLoop
from benchmarks.runs import run_workflow
from benchmarks.workloads import WORKLOADS, Workload


def measure(
    workload: Workload, dataset: str, folder: Path, options: argparse.Namespace
) -> tuple[dict[str, object], pd.DataFrame]:
    X, y = load_arrays(dataset)
    workload = workload.scaled(options.scale, X.size)
    entry = dataset_entry(dataset)
    study, extent = workload.study(folder, X, y)
    study["datasets"] = [entry]
    study["evaluation"] = {"timeout_seconds": options.timeout, "shards": options.shards}
    cost = run_workflow(folder, study, options.cores, "evaluate")
    results = folder / "results"
    evaluations = pd.read_parquet(next(results.glob("landscapes/*/*/evaluations.parquet")))
    loop = PlainLoop(X, y, pd.read_parquet(next(results.glob("splits/*.parquet"))).fold.to_numpy())
    baselines = Baselines(loop, evaluations, options.timeout)
    estimates = baselines.estimate(options.baseline_seconds)
    faster = min(estimates.values())
    plain = pd.DataFrame(baselines.plain.values()).assign(pipeline=list(baselines.plain))
    compared = compare(evaluations, plain)
    compared.to_parquet(folder / "compared.parquet")
    shards = [job.own_seconds + job.worker_seconds for job in cost.jobs if "evaluate" in job.name]
    row = {
        "workload": workload.name,
        "dataset": entry["name"],
        "extent": extent,
        "pipelines": len(evaluations),
        "pipescape_s": round(cost.cpu_seconds),
        **{f"{name}_s": f"{e.seconds:.0f}±{e.error:.0f}" for name, e in estimates.items()},
        "ratio": round(faster.seconds / cost.cpu_seconds, 1),
        "ratio_error": round(faster.error / cost.cpu_seconds, 1),
        "slowest_shard": round(max(shards) / np.mean(shards), 2),
        **{
            verdict: (compared.verdict == verdict).sum()
            for verdict in ("same", "different", "limit")
        },
    }
    return row, compared


def main() -> None:
    names = [workload.name for workload in WORKLOADS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", nargs="+", default=["diabetes", "wilt", "mice-protein"])
    parser.add_argument("--workloads", nargs="+", default=names, choices=names)
    parser.add_argument("--scale", type=float, default=1, help="of the workloads' sizes")
    parser.add_argument("--baseline-seconds", type=float, default=120, help="for timing them")
    parser.add_argument("--timeout", type=float, default=30, help="the time limit, on both sides")
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--shards", type=int, default=4)
    parser.add_argument("--keep", type=Path, help="a folder to leave the runs in")
    options = parser.parse_args()
    rows, comparisons = [], []
    for workload in (each for each in WORKLOADS if each.name in options.workloads):
        for dataset in options.datasets:
            prefix = f"{workload.name}-{Path(dataset).stem}-"
            with tempfile.TemporaryDirectory(prefix=prefix) as scratch:
                folder = options.keep / Path(scratch).name if options.keep else Path(scratch)
                row, compared = measure(workload, dataset, folder, options)
            print(*(f"{key}={value}" for key, value in row.items()), flush=True)
            print_differences(compared)
            rows.append(row)
            comparisons.append(compared)
    table = pd.DataFrame(rows)
    print(table.to_string(index=False), end="\n\nGeometric means:\n")
    print(
        np.exp(np.log(table.ratio).groupby(table.workload, sort=False).mean()).round(1).to_string()
    )
    sys.exit(0 if agrees(pd.concat(comparisons)) else "The engine and the plain loop disagree.")


if __name__ == "__main__":
    main()
