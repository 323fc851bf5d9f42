import numba
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from pipescape.engine.shortcuts.networks.compiling import padded, padded_copy
from pipescape.engine.shortcuts.networks.logistic import POWERS, draw_from_logits
from pipescape.engine.shortcuts.networks.mlp_passes import LOGISTIC, activate
from pipescape.engine.shortcuts.networks.products import Product
from pipescape.engine.shortcuts.networks.twister import BLOCK, next_block, take_over
from tests.engine.shortcuts.test_rbm import SAME_EXPONENTIAL


def test_expit_is_scipys():
    random = np.random.default_rng(0)
    edges = [0, 1e-300, 36.7, 37, -709.78, -709.79, 1e300, np.inf, -np.inf, np.nan]
    spreads = [random.normal(size=200_000) * scale for scale in (0.01, 1, 20, 500, 1e5)]
    z = np.concatenate([*spreads, edges])[:, None]
    found = padded_copy(z)
    activate(found, LOGISTIC)
    np.testing.assert_allclose(found, expit(z), rtol=0 if SAME_EXPONENTIAL else 1e-14)


def test_draws_are_exact_however_close_the_call():
    random = np.random.default_rng(0)
    z = random.uniform(-30, 30, 400_000)
    nearness = np.repeat(10 ** random.uniform(-12, -1, len(z) // 8), 8)
    uniforms = np.minimum(expit(z) * (1 + nearness * random.choice([-1, 1], len(z))), 1 - 2**-53)
    drawn = padded_copy(z)
    numba.njit(lambda *arrays: draw_from_logits(arrays[0], arrays[1], POWERS))(drawn, uniforms)
    np.testing.assert_array_equal(drawn, uniforms < expit(z))


def test_blocks_continue_numpys_stream():
    ours, numpys = np.random.RandomState(7), np.random.RandomState(7)
    assert (ours.normal(size=5) == numpys.normal(size=5)).all()
    words, unused = take_over(ours)
    words, blocks = np.tile(words, 2), np.empty((4, BLOCK))
    advance = numba.njit(lambda words, block: next_block(words, block))
    for block in blocks:
        advance(words, block)
    stream = np.append(unused, blocks)
    np.testing.assert_array_equal(stream, numpys.uniform(size=len(stream)))


@given(st.tuples(*[st.integers(1, 40)] * 3), st.sampled_from("CF"), st.booleans())
def test_products_are_numpys(shape, layout, transposed):
    rows, depth, width = shape
    random = np.random.default_rng(shape)
    a = np.asarray(random.normal(size=(rows, depth)), order=layout)
    b = random.normal(size=(depth, width))
    b = padded_copy(b.T).T if transposed else padded_copy(b)
    bias, out = padded_copy(random.normal(size=width)), padded(rows, width)
    Product(a, b, out, bias)()
    np.testing.assert_array_equal(out, a @ b + bias)
