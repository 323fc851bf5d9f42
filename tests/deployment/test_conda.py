import json
import os

import pytest
from packaging.utils import canonicalize_name

from tests.deployment.pins import conda_pins
from tests.deployment.runs import PIPESCAPE, assert_same_tables, call

pytestmark = pytest.mark.conda


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return tmp_path_factory.mktemp("environments")


@pytest.fixture(params=["checkout", "wheel"])
def run(request, study, prefix, conda_bin, tmp_path):
    program = PIPESCAPE
    if request.param == "wheel":
        program = request.getfixturevalue("from_wheel") / "pipescape"
    command = program, "run", study, "--sdm", "conda", "--conda-prefix", prefix
    path = f"{conda_bin}{os.pathsep}{os.environ['PATH']}"
    return lambda *flags: call(*command, *flags, cwd=tmp_path, PATH=path)


def test_a_study_gives_the_local_tables_from_the_pinned_packages(run, reference, tmp_path):
    run()
    assert_same_tables(tmp_path, reference)
    seen = json.loads((tmp_path / "results" / "study.json").read_text())["packages"]
    seen = {canonicalize_name(name): version for name, version in seen.items()}
    assert seen.items() >= conda_pins().items()
    assert seen.keys() - conda_pins().keys() <= {"pip", "setuptools", "wheel"}


def test_a_package_that_the_environment_lacks_is_not_taken_from_the_host(run, prefix, tmp_path):
    run("--conda-create-envs-only")
    package = next(prefix.glob("*/lib/python*/site-packages/xxhash"))
    hidden = package.rename(package.with_name("hidden"))
    try:
        with pytest.raises(AssertionError, match="No module named 'xxhash'"):
            run()
    finally:
        hidden.rename(package)
