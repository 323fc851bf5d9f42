import os
from pathlib import Path

import pytest
from hypothesis import settings

from pipescape import load_space

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"


@pytest.fixture(scope="session")
def data_folder():
    """The papers' datasets and recorded OpenML answers, which the repository does not carry."""
    if "PIPESCAPE_TEST_DATA" not in os.environ:
        pytest.skip("set PIPESCAPE_TEST_DATA to the folder of reference datasets")
    return Path(os.environ["PIPESCAPE_TEST_DATA"]).resolve()


@pytest.fixture
def space_of(tmp_path):
    """Load a space from a grammar's text."""

    def load(text, *arguments, **keywords):
        path = tmp_path / "mine.bnf"
        path.write_text(text, encoding="utf-8")
        return load_space(path, *arguments, **keywords)

    return load
