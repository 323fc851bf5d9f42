"""Where the workflow and the shipped grammars are: in the wheel, or in the checkout."""

from pathlib import Path

PACKAGE = Path(__file__).parent
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent.parent
GRAMMARS = ROOT / "grammars"
ENVIRONMENTS = ROOT / "envs"
DEFAULT_STUDY = ROOT / "config.yaml"
LOCAL_STUDY = Path("study.yaml")
