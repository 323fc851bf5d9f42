"""Fit FLAML on one split. It runs in FLAML's own environment, so it imports nothing of ours.

python flaml_peer.py TRAIN.parquet TEST.parquet SECONDS CORES SEED
"""

import sys
import warnings
from time import monotonic, process_time

import pandas as pd
from flaml import AutoML


def main() -> None:
    warnings.simplefilter("ignore")
    train, test = map(pd.read_parquet, sys.argv[1:3])
    seconds, cores, seed = map(int, sys.argv[3:])
    model = AutoML(metric="accuracy", time_budget=seconds, n_jobs=cores, seed=seed, verbose=0)
    clock, cpu = monotonic(), process_time()
    model.fit(train.iloc[:, :-1], train.iloc[:, -1], task="classification")
    spent = monotonic() - clock, process_time() - cpu
    print((model.predict(test.iloc[:, :-1]) == test.iloc[:, -1]).mean(), *spent)


if __name__ == "__main__":
    main()
