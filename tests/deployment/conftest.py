import shutil
import sys
from pathlib import Path

import pytest

from tests.deployment.pins import locked
from tests.deployment.runs import CHECKOUT, PIPESCAPE, call


def pytest_addoption(parser):
    parser.addoption("--study", type=Path, help="the study that the deployment checks run")


@pytest.fixture(scope="session")
def study(request):
    return (
        request.config.getoption("study", None) or Path(__file__).with_name("study.yaml")
    ).resolve()


@pytest.fixture(scope="session")
def reference(study, tmp_path_factory):
    """The folder of a local run from the checkout."""
    folder = tmp_path_factory.mktemp("reference")
    call(PIPESCAPE, "run", study, cwd=folder)
    return folder


@pytest.fixture(scope="session")
def install(tmp_path_factory):
    """Make a fresh environment with `pip install` and the locked versions; give its bin folder."""

    def install(source):
        folder = tmp_path_factory.mktemp("environment")
        versions = folder / "versions.txt"
        versions.write_text("\n".join(map(str, locked())))
        call(sys.executable, "-m", "venv", folder, cwd=folder)
        call(folder / "bin" / "pip", "install", "-c", versions, source, cwd=folder)
        return folder / "bin"

    return install


@pytest.fixture(scope="session")
def from_wheel(install, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", CHECKOUT, cwd=folder)
    return install(next(folder.glob("*.whl")))


@pytest.fixture(scope="session")
def from_git(install):
    """Holds what is committed, not what is edited."""
    return install(f"git+{CHECKOUT.as_uri()}")


@pytest.fixture(scope="session")
def conda_bin(tmp_path_factory):
    if conda := shutil.which("conda"):
        return Path(conda).parent
    if not shutil.which("micromamba"):
        pytest.fail("This check needs conda or micromamba on the PATH.")
    folder = tmp_path_factory.mktemp("conda")
    call(
        "micromamba",
        "create",
        "-y",
        "-p",
        folder / "base",
        "-c",
        "conda-forge",
        "conda",
        cwd=folder,
    )
    return folder / "base" / "bin"
