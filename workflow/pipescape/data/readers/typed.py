"""ARFF and Parquet, whose columns declare their types."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

import pandas as pd
import pyarrow as pa

from pipescape.data.limits import check_size
from pipescape.data.raw import RawTable, from_frame
from pipescape.errors import UserError

_ATTRIBUTE = r"""(?i)^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)"""
_INTEGER = re.compile(_ATTRIBUTE + r"integer\b.*")
_DATE = re.compile(_ATTRIBUTE + r"date\b.*")
_KEYWORD = re.compile(r"^\s*(@\w+)[ \t]+")


def read_arff(text: TextIO) -> RawTable:
    """Dense or sparse ARFF. Rows are counted from the first row of data."""
    import arff

    line_number = 0

    def lines() -> Iterator[str]:
        nonlocal line_number
        for line in text:
            line_number += 1
            yield _plain_declaration(line)

    try:
        content = arff.load(lines(), return_type=arff.DENSE_GEN)
        rows = []
        for row in content["data"]:
            rows.append(row)
            check_size(len(rows), len(row))
    except arff.ArffException as error:
        # The parser knows no line for rows that it yields one by one.
        reason = error.message.replace("%d", str(line_number))
        raise UserError(f"the file is not valid ARFF: {reason}") from None
    table = from_frame(pd.DataFrame(rows, columns=[name for name, _ in content["attributes"]]))
    kinds = zip(table.columns, content["attributes"], strict=True)
    table.nominal = {name for name, (_, kind) in kinds if isinstance(kind, list)}
    return table


def _plain_declaration(line: str) -> str:
    """The parser cuts the fractions off an `integer` column, and refuses dates and tabs."""
    return _DATE.sub(r"\1string", _INTEGER.sub(r"\1numeric", _KEYWORD.sub(r"\1 ", line)))


def read_parquet(path: Path) -> RawTable:
    """A Parquet file, without any unnamed index that pandas stored in it."""
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(path) as file:
            check_size(file.metadata.num_rows, file.metadata.num_columns)
            for column in file.schema_arrow:
                if pa.types.is_nested(column.type):
                    raise UserError(f"column {column.name!r} is nested. Give each value a column.")
            frame = file.read().to_pandas()
    except pa.ArrowException as error:
        raise UserError(f"the file is cut off, or is not Parquet: {error}") from None
    named = [name for name in frame.index.names if name is not None and name not in frame]
    table = from_frame(frame.reset_index(named) if named else frame)
    table.left_out = dict.fromkeys(list(table.columns)[: len(named)], "row index")
    return table
