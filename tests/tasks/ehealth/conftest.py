import pytest

from pipescape.tasks.ehealth import EHealth
from tests.tasks.ehealth.miniature import write_corpus


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path / "corpus")


@pytest.fixture
def task(corpus, tmp_path_factory):
    return EHealth(corpus, features=str(tmp_path_factory.getbasetemp() / "ehealth-features"))
