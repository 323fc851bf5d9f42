"""The decorators and casts that the kernels are written with."""

from typing import Any

import numba

# numba's annotations describe these as Python sees them, not as kernels do.
int64: Any = numba.int64
uint32: Any = numba.uint32
uint64: Any = numba.uint64
"""An unsigned index is spared the check for counting from the end."""

# Kernels allocate nothing, so they need not count references; wrappers only cost compile time.
_LEAN: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INNER: dict[str, Any] = _LEAN | {"no_cpython_wrapper": True}
kernel: Any = numba.njit(cache=True, **_LEAN)
inner: Any = numba.njit(**_INNER)
inlined: Any = numba.njit(forceinline=True, **_INNER)
