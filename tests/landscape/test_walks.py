import numpy as np

from pipescape import load_space
from pipescape.landscape.walks import neighbourhoods, ranked_neighbourhoods, walk

SPACE = load_space("tiny", 8)


def is_valid(pipeline):
    return "PCA" not in str(pipeline)


def are_valid(texts):
    return list(map(is_valid, texts))


def steps_of(length):
    return [(0, step, at) for step, at in enumerate(walk(SPACE, 0, length, 0, is_valid))]


def test_a_longer_walk_extends_a_shorter_one():
    path = [at for *_, at in steps_of(200)]
    assert len(path) == 200
    assert all(map(is_valid, path))
    assert all(map(SPACE.distance, path, path[1:]))
    assert steps_of(50) == steps_of(200)[:50]


def test_neighbourhoods_do_not_depend_on_the_batch_or_the_size():
    steps = steps_of(12)
    large = neighbourhoods(steps, 20, 0, are_valid)
    assert all(len(found) == 20 and all(are_valid(found)) for found in large)
    assert neighbourhoods(steps[5:7], 8, 0, are_valid) == [found[:8] for found in large[5:7]]


def test_looked_up_neighbourhoods_extend_too():
    valid, ids = np.array(are_valid(SPACE)), np.arange(SPACE.size)
    path = np.array([SPACE.root.rank(at) for *_, at in steps_of(30)])
    large = ranked_neighbourhoods(SPACE, path, 20, (0, 0), ids, valid)
    assert (large >= 0).all() and valid[large].all() and (large != path[:, None]).all()
    small = ranked_neighbourhoods(SPACE, path[:9], 4, (0, 0), ids, valid)
    np.testing.assert_array_equal(small, large[:9, :4])


def test_they_give_up_at_five_and_ten_times_their_size():
    asked = []
    assert list(walk(SPACE, 0, 7, 0, asked.append)) == []
    assert len(asked) == 35
    asked.clear()
    assert neighbourhoods(steps_of(1), 6, 0, lambda texts: list(map(asked.append, texts))) == [[]]
    assert len(asked) == 60


def test_they_end_in_a_space_of_one(space_of):
    space = space_of("<S> ::= A()")
    (only,) = walk(space, 0, 100, 0, is_valid)
    assert neighbourhoods([(0, 0, only)], 5, 0, are_valid) == [[]]
    zero = np.zeros(1, int)
    assert (ranked_neighbourhoods(space, zero, 5, (0, 0), zero, np.ones(1, bool)) == -1).all()
