"""How the networks' kernels are compiled and cached, and the arrays that they take."""

import math
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from pipescape.engine.shortcuts.networks.lanes import LANES, Array, Value

VECTOR = types.float64[::1]
MATRIX = types.float64[:, ::1]
STRIDED = types.Array(types.float64, 2, "A", readonly=True)

Function = Callable[..., Any]

OPTIONS: dict[str, Any] = {"cache": True, "error_model": "numpy", "_nrt": False}
"""No check for division by zero, and no counting of references to arrays."""


def padded(*shape: int) -> np.ndarray:
    """Aligned zeros with room behind them: vector code reads and writes past an array's end."""
    size = math.prod(shape)
    memory = np.zeros(size + 2 * LANES)
    start = -(memory.ctypes.data // memory.itemsize) % LANES
    return memory[start : start + size].reshape(shape)


def padded_copy(array: np.ndarray) -> np.ndarray:
    copy = padded(*array.shape)
    copy[...] = array
    return copy


def kernel(*argument_types: types.Type) -> Callable[[Function], Function]:
    """Compile a function that allocates nothing, for one signature, on its first call."""

    def decorate(function: Function) -> Function:
        @cache
        def compiled() -> Function:
            return numba.njit(argument_types, **OPTIONS)(function)

        return wraps(function)(lambda *arguments: compiled()(*arguments))

    return decorate


def inlined(function: Function) -> Function:
    """A part of a kernel, compiled only within its caller."""
    return numba.njit(inline="always")(function)


def traced(emit: Function) -> Function:
    """Let kernels call a function written with `lanes`, which gets stand-ins for its arguments.

    It returns nothing or a truth value, as its annotation says.
    """
    returns = types.boolean if emit.__annotations__["return"] else types.void

    def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
        def stand_in(kind: types.Type, code: Any) -> Array | Value:
            if not isinstance(kind, types.Array):
                return Value(builder, code)
            array = context.make_array(kind)(context, builder, code)
            shape, strides = (
                [Value(builder, number) for number in cgutils.unpack_tuple(builder, numbers)]
                for numbers in (array.shape, array.strides)
            )
            strides = [stride // (kind.dtype.bitwidth // 8) for stride in strides]
            return Array(builder, array.data, shape, strides, Value(builder, array.nitems))

        result = emit(*map(stand_in, signature.args[0], cgutils.unpack_tuple(builder, packed[0])))
        return result and result.code

    def declare(_: Any, *arguments: types.Type) -> tuple[Any, Function]:
        return returns(types.StarArgTuple.from_types(arguments)), generate

    return intrinsic(declare)
