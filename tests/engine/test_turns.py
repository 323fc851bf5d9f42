import numpy as np
from scipy import sparse

from pipescape import evaluate
from pipescape.engine.fitting.fold import Fold

PROBE = "tests.engine.probes.Probe"
X = np.random.default_rng(0).normal(size=(10_000, 500))
y = (X[:, 0] > 0).astype(int)


def test_folds_too_large_to_keep_are_made_twice_and_not_for_each_classifier(tmp_path):
    finals = [f"{PROBE}(cut={cut})" for cut in range(4)]
    finals.insert(2, f"{PROBE}(cut='x')")
    texts = [f"{PROBE}(trace='{tmp_path}/fits') -> {final}" for final in finals]
    cramped = evaluate(texts, X, y, memory_mb=700)
    assert 5 < len((tmp_path / "fits").read_text().split()) <= 10
    assert list(cramped.status) == ["ok", "ok", "error", "ok", "ok"]
    np.testing.assert_array_equal(cramped.validation, evaluate(finals, X[:, :1], y).validation)


def test_a_timeout_between_turns_blames_its_own_pipeline():
    finals = [f"{PROBE}()", f"{PROBE}(cut=1)", f"{PROBE}(seconds=0.7)", f"{PROBE}(cut=2)"]
    table = evaluate(finals, X, y, memory_mb=700, timeout_seconds=2)
    assert list(table.status) == ["ok", "ok", "timeout", "ok"]


def test_a_sparse_matrix_is_known_by_its_entries_alone():
    one, other, doubled = (sparse.csr_matrix(np.eye(3) * factor) for factor in (1, 1, 2))
    assert other.has_canonical_format  # Which it now remembers.
    keys = [Fold(matrix, y[:3], ()).key for matrix in (one, other, doubled, one.tocsc())]
    assert keys[0] == keys[1]
    assert len(set(keys)) == 3
