"""CSV, TSV and their kin. DuckDB finds the dialect; the rows keep their line numbers."""

import csv
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TextIO

from pipescape.data.raw import RawTable
from pipescape.data.readers.grid import Row, read_grid
from pipescape.data.spec import DatasetSpec
from pipescape.errors import UserError

_SNIFFED_LINES = 200


def read_delimited(text: TextIO, spec: DatasetSpec) -> RawTable:
    head = list(islice(text, _SNIFFED_LINES))
    if any("\0" in line for line in head):
        raise UnicodeError
    dialect = _dialect(head, spec.delimiter)
    table = read_grid(_rows(chain(head, text), dialect), spec.header_row, ragged=False)
    table.point_is_usual = dialect["delimiter"] != ";"
    return table


def _dialect(head: list[str], delimiter: str | None) -> dict[str, Any]:
    import duckdb

    query = (
        "SELECT Delimiter, Quote, Escape FROM sniff_csv(?, all_varchar = true, "
        f"ignore_errors = true{', delim = ?' if delimiter else ''})"
    )
    config: dict[str, Any] = {"threads": 1, "autoinstall_known_extensions": False}
    with TemporaryDirectory() as folder, duckdb.connect(config=config) as database:
        sample = Path(folder, "sample.csv")
        sample.write_text("".join(line for line in head if line.strip()), encoding="utf-8")
        arguments = [str(sample), delimiter] if delimiter else [str(sample)]
        try:
            [(found, quote, escape)] = database.execute(query, arguments).fetchall()
        except duckdb.Error:
            raise UserError("no table was found in the file. Check `delimiter`.") from None
    return {
        "delimiter": found,
        "quotechar": "'" if quote == "'" else '"',
        "escapechar": "\\" if escape == "\\" else None,
    }


def _rows(lines: Iterator[str], dialect: dict[str, Any]) -> Iterator[Row]:
    reader = csv.reader(lines, skipinitialspace=True, **dialect)
    line = 1
    for cells in reader:
        yield line, cells
        line = reader.line_num + 1
