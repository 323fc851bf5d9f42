"""Check that the engine gives the plain loop's status and fitness on random pipelines.

python -m benchmarks.agreement --datasets breast-w car wine
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import pipescape
from benchmarks.comparison import LIMITS, agrees, compare, print_differences
from benchmarks.datasets import load_arrays
from benchmarks.plain import PlainLoop
from pipescape.data.split import assign_folds

SPACES = ["small", "medium", "large", "auto-sklearn", "hyperopt-sklearn"]


def check(dataset: str, space_name: str, options: argparse.Namespace) -> pd.DataFrame:
    X, y = load_arrays(dataset)
    space = pipescape.load_space(space_name, X.shape[1], bool(np.isnan(X).any()))
    distinct: dict[str, None] = {}
    for pipeline in space.draws(options.seed):
        distinct[str(pipeline)] = None
        if len(distinct) == min(options.count, space.size):
            break
    texts = list(distinct)
    name = f"{Path(dataset).stem}-{space_name}-{options.count}-{options.seed}-{options.timeout}"
    kept = options.keep and options.keep / f"{name}.parquet"
    if kept and kept.exists():
        plain = pd.read_parquet(kept)
    else:
        loop = PlainLoop(X, y, assign_folds(y, test_fraction=0.3, folds=5, seed=0))
        plain = pd.DataFrame(loop.limited(texts, options.timeout, 2048)).assign(pipeline=texts)
        if kept:
            plain.to_parquet(kept)
    if options.plain_only:
        return plain
    finished = plain[~plain.status.isin(LIMITS)]
    engine = pipescape.evaluate(finished.pipeline, X, y, progress=False)
    compared = compare(engine, finished)
    counts = compared.verdict.value_counts().to_dict()
    print(dataset, space_name, counts, f"plain loop hit a limit: {len(plain) - len(finished)}")
    print_differences(compared)
    return compared


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", nargs="+", default=["breast-w", "car", "wine"])
    parser.add_argument("--spaces", nargs="+", default=SPACES)
    parser.add_argument("--count", type=int, default=300, help="distinct pipelines of each space")
    parser.add_argument("--seed", type=int, default=0, help="of the sample")
    parser.add_argument("--timeout", type=float, default=5, help="the plain loop's time limit")
    parser.add_argument("--keep", type=Path, help="a folder to keep the plain loop's results in")
    parser.add_argument("--plain-only", action="store_true", help="only fill that folder")
    options = parser.parse_args()
    tables = [check(d, space, options) for space in options.spaces for d in options.datasets]
    sys.exit(0 if options.plain_only or agrees(pd.concat(tables)) else 1)


if __name__ == "__main__":
    main()
