"""From a dataset's entry in the config to the table that is evaluated."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pipescape.data.features import MISSING, Column, FeatureReader, encode
from pipescape.data.numerals import NumberReader
from pipescape.data.raw import RawTable, as_text, first_cell, is_text, setting, some
from pipescape.data.readers.builtin import read_builtin
from pipescape.data.readers.files import read_file
from pipescape.data.spec import DatasetSpec
from pipescape.data.target import read_labels, read_values
from pipescape.errors import UserError


@dataclass(frozen=True)
class Dataset:
    table: pd.DataFrame
    """The features as evaluated, all float64 with NaN for missing, or else the text; then the
    target, which is float64 for regression alone."""
    groups: np.ndarray | None
    """The group of each row, numbered in order of appearance."""
    summary: dict[str, Any]
    """What was read, ready for JSON; `summary.describe` puts it in words."""


def load_dataset(spec: DatasetSpec, *, openml_server: str) -> Dataset:
    """Read, check and encode a dataset. Any fault in it is a `UserError` that names the source."""
    try:
        if spec.builtin is not None:
            source = f"scikit-learn's {spec.builtin}"
            raw = read_builtin(spec.builtin)
        elif spec.path is not None:
            source = spec.path
            raw = read_file(Path(spec.path).expanduser(), spec)
        else:
            from pipescape.data.readers.openml import read_openml

            source = f"OpenML {spec.openml}"
            raw = read_openml(spec, openml_server)
        return _understand(raw, spec, source)
    except UserError as error:
        raise UserError(f"Dataset {spec.name} ({source}): {error}") from None


def _understand(raw: RawTable, spec: DatasetSpec, source: str) -> Dataset:
    if all(cells.empty for cells in raw.columns.values()):
        raise UserError("there is a header, but no rows.")
    text = None if spec.text is None else raw.find(spec.text, "text")
    target, group, roles = _roles(raw, spec, text)
    names = [name for name in raw.columns if name not in roles]
    numeric = [raw.columns[name] for name in names + [target] * spec.regression]
    reader = FeatureReader(
        raw,
        NumberReader(numeric, spec.decimal, raw.point_is_usual),
        categories={raw.find(name, "categories") for name in spec.categories},
        numbers={raw.find(name, "numbers") for name in spec.numbers},
        missing=spec.missing,
        letter_case=spec.letter_case,
        one_hot=spec.categorical == "one-hot",
    )
    cells = raw.columns[target].rename(target)
    if spec.regression:
        labels, classes = read_values(cells, reader.number_reader, spec.missing), {}
    else:
        labels = read_labels(cells, spec, declared=target in raw.nominal | reader.categories)
        classes = {str(label): int(n) for label, n in labels.value_counts().sort_index().items()}
    groups = None if group is None else _groups(raw.columns[group].rename(group), spec)
    entries = {name: _entry(name, raw, role) for name, role in roles.items()}
    entries[target]["type"] = "number" if spec.regression else "category"
    if text is None:
        columns = [reader.read(name) for name in names]
        entries |= {column.name: _feature_entry(column) for column in columns}
        matrix, feature_names = encode(columns)
        if target in feature_names:
            raise UserError(f"a one-hot feature would be named {target!r}. Rename the target.")
        table = pd.DataFrame(matrix, columns=feature_names, copy=False)
    else:
        table = _text_table(raw, text, names, reader.notes)
        matrix = table.to_numpy(object)
    table[target] = labels.array
    summary = {
        "source": source,
        "checksum": _checksum(matrix, labels, groups),
        "rows": len(table),
        "features": None if text else matrix.shape[1],
        "missing_values": not text and bool(np.isnan(matrix).any()),
        "target": target,
        "classes": classes,
        "groups": None if groups is None else int(groups.max()) + 1,
        "columns": [entries[name] for name in raw.columns],
        "notes": raw.notes + reader.notes + _remarks(classes, groups),
    }
    return Dataset(table, groups, summary)


def _roles(
    raw: RawTable, spec: DatasetSpec, text: str | None
) -> tuple[str, str | None, dict[str, str]]:
    """The target, the group column, and what becomes of each column that is not a feature."""
    roles = {name: f"left out ({reason})" for name, reason in raw.left_out.items()}
    dropped = [raw.find(name, "drop") for name in spec.drop]
    roles |= dict.fromkeys(dropped, "left out (dropped)")
    group = None if spec.group is None else raw.find(spec.group, "group")
    if group is not None:
        roles[group] = "group"
    if named := spec.target or raw.target:
        target = raw.find(named, "target")
    else:
        candidates = [name for name in raw.columns if name not in raw.left_out and name != text]
        target = (candidates or [*raw.columns])[-1]
    if target == group or target in dropped:
        raise UserError(
            f"column {target!r} is the target, so `drop` and `group` cannot name it. "
            "Name the column of classes with `target`."
        )
    if text == target or text in dropped:
        raise UserError(f"column {text!r} is the text, so `target` and `drop` cannot name it.")
    return target, group, roles | {target: "target"} | ({text: "text"} if text else {})


def _text_table(raw: RawTable, text: str, others: list[str], notes: list[str]) -> pd.DataFrame:
    """Every cell is text, whatever it spells, and an absent one is the empty text."""
    if others:
        raise UserError(
            f"with `text`, pipelines get that column alone, and {some(others)} would go unused. "
            f"Write {setting('drop', *others)} to leave them out."
        )
    cells = as_text(raw.columns[text]).rename(text)
    empty = cells[cells == ""]
    if len(empty) == len(cells):
        raise UserError(f"column {text!r} holds no text. Name the right column with `text`.")
    if not empty.empty:
        notes.append(f"The text {first_cell(empty)}. Such rows are kept.")
    return cells.reset_index(drop=True).to_frame()


def _groups(cells: pd.Series, spec: DatasetSpec) -> np.ndarray:
    names = as_text(cells)
    absent = names.str.lower().isin(MISSING) | names.isin(spec.missing)
    if absent.any():
        raise UserError(f"the group {first_cell(names[absent])}. Give every row a group.")
    if spec.group_pattern is not None:
        matches = names.map(re.compile(spec.group_pattern).search)
        if matches.isna().any():
            unmatched = first_cell(names[matches.isna()])
            raise UserError(f"the group {unmatched}, where `group_pattern` finds no match.")
        names = matches.map(lambda match: match[0])
    return pd.factorize(names)[0]


def _feature_entry(column: Column) -> dict[str, Any]:
    if not column.feature_names:
        treatment = "left out (empty)" if column.type == "empty" else "left out (categorical)"
    elif column.type == "category":
        treatment = f"one-hot encoded as {len(column.levels)} features"
    else:
        treatment = "as is" if column.type == "number" else "as 0 and 1"
    missing = int(column.values.isna().sum())
    return {"name": column.name, "type": column.type, "missing": missing, "treatment": treatment}


def _entry(name: str, raw: RawTable, role: str) -> dict[str, Any]:
    cells = raw.columns[name]
    if role == "text":
        return {"name": name, "type": "text", "missing": 0, "treatment": "as is"}
    if role in ("target", "group"):
        return {"name": name, "type": "category", "missing": 0, "treatment": role}
    missing = cells.str.lower().isin(MISSING) if is_text(cells) else cells.isna()
    return {"name": name, "type": "unread", "missing": int(missing.sum()), "treatment": role}


def _remarks(classes: dict[str, int], groups: np.ndarray | None) -> list[str]:
    notes = []
    if like_gaps := [label for label in classes if label.lower() in MISSING]:
        notes.append(f"The label {some(like_gaps)} is taken as a class, not as a missing value.")
    if groups is not None and groups.max() + 1 == len(groups):
        notes.append(
            "Every row is a group of its own, so `group` keeps nothing together. If part of each "
            "cell names the group, match that part with `group_pattern`."
        )
    return notes


def _checksum(matrix: np.ndarray, labels: pd.Series, groups: np.ndarray | None) -> str:
    """SHA-256 of what is evaluated: the same for the same data in any format."""
    rest = [matrix.shape, labels.tolist(), None if groups is None else groups.tolist()]
    digest = hashlib.sha256(json.dumps(rest).encode())
    if matrix.dtype.hasobject:
        digest.update(json.dumps(matrix.tolist()).encode())
    else:
        digest.update(np.ascontiguousarray(np.where(np.isnan(matrix), np.nan, matrix + 0.0)).data)
    return digest.hexdigest()
