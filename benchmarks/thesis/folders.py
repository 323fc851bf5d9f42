"""Where a study keeps a landscape's own files."""

from pathlib import Path


def landscape_folder(results: Path, dataset: str, space: str) -> Path:
    return results / "landscapes" / dataset / space
