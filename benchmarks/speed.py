"""CPU time of the workflow, from a cold cache, against plain scikit-learn on the same pipelines.

python -m benchmarks.speed --datasets diabetes wilt mice-protein
"""

import argparse
import random
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.comparison import agrees, compare, print_differences
from benchmarks.datasets import dataset_entry, load_arrays
from benchmarks.plain import PlainLoop
from benchmarks.runs import run_workflow
from benchmarks.workloads import WORKLOADS, Workload
from pipescape.steps.text import split_steps

MEMORY_MB = 2048


def uniform_sample(evaluations: pd.DataFrame, size: int) -> pd.DataFrame:
    """Every k-th pipeline from a random start, so each has the same chance.

    They are ordered by their dearest kind of step and then by cost, which steadies the mean.
    """
    steps = pd.DataFrame(
        (row, step.partition("(")[0], seconds)
        for row, text, costs in evaluations[["pipeline", "step_seconds"]].itertuples()
        for step, seconds in zip(split_steps(text), costs, strict=False)
    ).set_axis(["row", "kind", "seconds"], axis=1)
    dearest = steps.groupby("kind").seconds.transform("mean").groupby(steps.row).max()
    ordered = evaluations.assign(kind=dearest).sort_values(["kind", "cpu_seconds", "id"])
    size = min(size, len(ordered))
    places = (np.arange(size) + random.Random(0).random()) * len(ordered) / size
    return ordered.iloc[places.astype(int)]


def memory_seconds(
    loop: PlainLoop, everything: pd.Series, sample: pd.DataFrame, plain: pd.DataFrame, limit: float
) -> np.ndarray:
    """What each sampled pipeline would cost in a loop over `everything` with `Pipeline(memory=…)`.

    A sample alone would never hit that cache. So the cost of filling it with a step is divided
    among all the pipelines that would share the entry.
    """
    prefixes = (split_steps(text)[:-1] for text in everything)
    sharers = Counter(prefix[: depth + 1] for prefix in prefixes for depth in range(len(prefix)))
    seconds = plain.seconds.to_numpy(copy=True)
    rerun = []
    for row, (text, costs) in enumerate(zip(sample.pipeline, sample.step_seconds, strict=True)):
        steps = split_steps(text)
        if plain.status.iloc[row] == "timeout":
            # In the baseline's favour: the whole limit goes to the dearest step, and is shared.
            dearest = int(np.argmax(costs)) if len(costs) else len(steps)
            seconds[row] /= max(sharers[steps[: dearest + 1]], 1)
        elif sharers[steps[:1]] > 1:
            rerun.append(row)
    texts = list(sample.pipeline.iloc[rerun])
    outcomes = replace(loop, sharers=sharers).limited(texts, 2 * limit, MEMORY_MB)
    seconds[rerun] = [outcome.seconds for outcome in outcomes]
    return seconds


def measure(
    workload: Workload, dataset: str, folder: Path, options: argparse.Namespace
) -> tuple[dict[str, object], pd.DataFrame]:
    X, y = load_arrays(dataset)
    workload = workload.scaled(options.scale, X.size)
    entry = dataset_entry(dataset)
    study, extent = workload.study(folder, X.shape[1], bool(np.isnan(X).any()))
    study["datasets"] = [entry]
    study["evaluation"] = {"timeout_seconds": options.timeout, "shards": options.shards}
    cost = run_workflow(folder, study, options.cores, "evaluate")
    results = folder / "results"
    evaluations = pd.read_parquet(next(results.glob("landscapes/*/*/evaluations.parquet")))
    loop = PlainLoop(X, y, pd.read_parquet(next(results.glob("splits/*.parquet"))).fold.to_numpy())
    sample = uniform_sample(evaluations, round(workload.baseline_sample * options.baseline_scale))
    texts = list(sample.pipeline)
    plain = pd.DataFrame(loop.limited(texts, options.timeout, MEMORY_MB)).assign(pipeline=texts)
    memory = memory_seconds(loop, evaluations.pipeline, sample, plain, options.timeout)
    baselines = {"plain": plain.seconds.to_numpy(), "memory": memory}
    ratios = min(baselines.values(), key=np.mean) * len(evaluations) / cost.cpu_seconds
    compared = compare(sample, plain).assign(memory_seconds=memory)
    compared.to_parquet(folder / "compared.parquet")
    shards = [job.own_seconds + job.worker_seconds for job in cost.jobs if "evaluate" in job.name]
    row = {
        "workload": workload.name,
        "dataset": entry["name"],
        "extent": extent,
        "pipelines": len(evaluations),
        "pipescape_s": round(cost.cpu_seconds),
        **{f"{name}_s": round(s.mean() * len(evaluations)) for name, s in baselines.items()},
        "ratio": round(ratios.mean(), 1),
        # From differences between neighbours, the usual estimate for a systematic sample.
        "ratio_error": round(np.sqrt(np.mean(np.diff(ratios) ** 2) / (2 * len(ratios))), 1),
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
    parser.add_argument("--baseline-scale", type=float, default=1, help="of the baselines' samples")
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
