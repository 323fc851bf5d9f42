import pytest
from scipy import sparse
from sklearn.ensemble import ExtraTreesClassifier, RandomTreesEmbedding
from sklearn.feature_selection import SelectFromModel
from sklearn.svm import LinearSVC

from pipescape.engine.shortcuts.trees.transformers import embed, select
from tests.engine.shortcuts.plain import plain_outputs
from tests.engine.shortcuts.trees.folds import KINDS, awkward_fold


def content(matrix):
    parts = (matrix.data, matrix.indices, matrix.indptr) if sparse.issparse(matrix) else (matrix,)
    return type(matrix), matrix.shape, [(p.dtype, p.strides, p.tobytes()) for p in parts]


def assert_same_outputs(shortcut, model, fold):
    assert [*map(content, shortcut(model, fold))] == [*map(content, plain_outputs(model, fold))]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("arguments", [{}, {"max_depth": 10, "min_samples_leaf": 3}])
def test_embedding_matches(kind, arguments):
    model = RandomTreesEmbedding(12, random_state=4, **arguments)
    assert_same_outputs(embed, model, awkward_fold(kind))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("arguments", [{}, {"bootstrap": True, "criterion": "entropy"}])
def test_selection_matches(kind, arguments):
    model = SelectFromModel(ExtraTreesClassifier(12, random_state=4, **arguments))
    assert_same_outputs(select, model, awkward_fold(kind))


def test_other_selections_are_declined():
    fold, trees = awkward_fold("tied"), ExtraTreesClassifier(random_state=0)
    assert select(SelectFromModel(LinearSVC()), fold) is None
    assert select(SelectFromModel(trees, threshold="median"), fold) is None
