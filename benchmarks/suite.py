"""The suite of real tables, in the folder `suite` of the reference data."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.datasets import REFERENCE_FOLDER
from pipescape.data.subsample import stratified_subsample


def suite_index(role: str) -> pd.DataFrame:
    """The tables to `learn` from, or those to `test` on, by name."""
    index = pd.read_csv(_folder() / "index.csv", index_col="name")
    index["categories"] = index.categorical_columns.map(json.loads)
    return index[index.role == role]


def suite_table(about: Any, rows: int | None = None) -> pd.DataFrame:
    """For a row of the index: at most so many rows, with categories typed and the target last."""
    table = pd.read_csv(_folder() / f"{about.name}.csv.gz", keep_default_na=False, na_values=[""])
    table = table.astype(dict.fromkeys(about.categories, "str"))
    table = table.astype(dict.fromkeys(about.categories, "category"))
    target, numeric = table.iloc[:, -1], about.kind == "regression"
    table = table.astype({target.name: float if numeric else "str"})
    strata = np.zeros(len(table), int) if numeric else pd.factorize(target)[0]
    return table.iloc[stratified_subsample(np.arange(len(table)), strata, rows or len(table), 0)]


def _folder() -> Path:
    return Path(os.environ.get(REFERENCE_FOLDER, ".")) / "suite"
