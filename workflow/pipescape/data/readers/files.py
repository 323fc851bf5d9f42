"""Choosing a file's reader by its name, and putting the ways a file fails into words."""

import gzip
import zlib
from pathlib import Path
from typing import TextIO

from pipescape.data.limits import MAX_FILE_BYTES
from pipescape.data.raw import RawTable
from pipescape.data.readers.delimited import read_delimited
from pipescape.data.readers.excel import read_excel
from pipescape.data.readers.typed import read_arff, read_parquet
from pipescape.data.spec import DatasetSpec
from pipescape.errors import UserError, suggestion

_UNREAD_FORMATS = (".xls", ".xlsb", ".ods", ".numbers", ".json", ".jsonl", ".zip", ".bz2", ".xz")


def read_file(path: Path, spec: DatasetSpec) -> RawTable:
    """Read Parquet, Excel or ARFF by the file's suffix, and anything else as delimited text."""
    if not path.is_file():
        beside = (other.name for other in path.parent.glob("*") if other.is_file())
        raise UserError(f"there is no file {path.absolute()}.{suggestion(path.name, beside)}")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise UserError(f"the file is over {MAX_FILE_BYTES:,} bytes. Use a sample of its rows.")
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in _UNREAD_FORMATS:
        raise UserError(f"{suffix} files are not read. Save it as CSV, .xlsx, ARFF or Parquet.")
    try:
        if suffix in (".parquet", ".pq"):
            return read_parquet(path)
        if suffix in (".xlsx", ".xlsm"):
            return read_excel(path, spec)
        with _open_text(path, spec.encoding) as text:
            return read_arff(text) if suffix == ".arff" else read_delimited(text, spec)
    except UnicodeError:
        raise UserError(
            f"the file is not {spec.encoding.removesuffix('-sig')} text. Name its encoding, such "
            "as `encoding: cp1252` (Excel's CSV) or `encoding: utf-16` (its Unicode text)."
        ) from None
    except (OSError, EOFError, zlib.error) as error:
        raise UserError(f"the file cannot be read: {error}.") from None


def _open_text(path: Path, encoding: str) -> TextIO:
    if path.suffix.lower() == ".gz":
        return gzip.open(path, "rt", encoding=encoding)
    return path.open(encoding=encoding)
