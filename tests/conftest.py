import os
from pathlib import Path

import pytest
from hypothesis import settings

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
