"""The exact versions in the lock file and in the conda environment."""

import yaml
from packaging.requirements import Requirement

from tests.deployment.runs import CHECKOUT


def conda_environment():
    return yaml.safe_load((CHECKOUT / "envs" / "pipescape.yaml").read_text())


def conda_pins():
    return dict(pin.split("==") for pin in conda_environment()["dependencies"][-1]["pip"])


def locked():
    """Every requirement of the lock file, for any platform."""
    lines = (CHECKOUT / "requirements.lock").read_text().splitlines()
    return [Requirement(line.rstrip(" \\")) for line in lines if "==" in line]
