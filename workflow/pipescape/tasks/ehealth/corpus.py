"""The eHealth-KD 2018 files: a text, and one file of annotations for each subtask."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from pipescape import UserError

SOURCE = "https://github.com/TASS18-Task3/data"
SCENARIO = "scenario1-ABC"


@dataclass
class Annotations:
    """Each part keeps its file's order, on which the official metric depends."""

    spans: dict[int, tuple[int, int]] = field(default_factory=dict)
    labels: dict[int, str] = field(default_factory=dict)
    relations: list[tuple[str, int, int]] = field(default_factory=list)


class Document(NamedTuple):
    name: str
    text_file: Path
    gold_folder: Path

    def text(self) -> str:
        return _read(self.text_file)

    def gold(self) -> Annotations:
        return read_annotations(self.gold_folder, self.name)

    def files(self) -> list[Path]:
        return [self.text_file, *_annotation_files(self.gold_folder, self.name)]


def documents(corpus: Path, part: str) -> list[Document]:
    """The documents of `training`, of `develop`, or of the first scenario of `test`."""
    scenario = SCENARIO if part == "test" else ""
    inputs, gold = (corpus / part / kind / scenario for kind in ("input", "gold"))
    texts = sorted(inputs.glob("input_*.txt"))
    found = [Document(text.stem.removeprefix("input_"), text, gold) for text in texts]
    needed = [file for each in found for file in each.files()] or [inputs / "input_NAME.txt"]
    for file in needed:
        if not file.is_file():
            raise UserError(
                f"The eHealth-KD corpus lacks {file}. Give as `path` a folder with training, "
                f"develop and test, such as a clone of {SOURCE}."
            )
    return found


def read_annotations(folder: Path, name: str) -> Annotations:
    """As the official scorer does, this skips a relation whose ends are not both integers."""
    spans, labels, relations = _annotation_files(folder, name)
    return Annotations(
        dict(
            _rows(spans, "id start end", lambda id, start, end: (int(id), (int(start), int(end))))
        ),
        dict(_rows(labels, "id label", lambda id, label: (int(id), label))),
        list(filter(None, _rows(relations, "label from_id to_id", _relation))),
    )


def write_annotations(annotations: Annotations, folder: Path, name: str) -> None:
    spans = [(id, *span) for id, span in annotations.spans.items()]
    tables: list[Iterable[tuple]] = [spans, annotations.labels.items(), annotations.relations]
    folder.mkdir(parents=True, exist_ok=True)
    for file, rows in zip(_annotation_files(folder, name), tables, strict=True):
        file.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")


def _annotation_files(folder: Path, name: str) -> list[Path]:
    return [folder / f"output_{subtask}_{name}.txt" for subtask in "ABC"]


def _relation(label: str, source: str, target: str) -> tuple[str, int, int] | None:
    try:
        return label, int(source), int(target)
    except ValueError:
        return None


def _rows(file: Path, layout: str, convert: Callable[..., Any]) -> Iterator[Any]:
    for number, line in enumerate(_read(file).split("\n"), 1):
        try:
            if fields := line.split():
                yield convert(*fields)
        except (TypeError, ValueError):
            raise UserError(f"{file}, line {number}: write `{layout}`, not {line!r}.") from None


def _read(file: Path) -> str:
    """Offsets count a line's end as one character, and a byte-order mark as none."""
    try:
        return file.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise UserError(f"Cannot read {file} as UTF-8 text: {error}.") from None
