import pytest

from tests.study.bench import Bench


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """The bench's study, run to its end. Tests read it, or change a copy."""
    bench = Bench.create(tmp_path_factory.mktemp("finished"))
    bench.run()
    return bench


@pytest.fixture
def bench(finished, tmp_path):
    return finished.copy(tmp_path)


@pytest.fixture
def fresh(tmp_path):
    return Bench.create(tmp_path)
