"""The order in which a tree with a limit on its leaves splits them: the best gain first.

Equal gains are common, and their order decides the random stream. So this heap makes the moves of
the GNU C++ library's, with which scikit-learn is built on Linux.
"""

from numpy import ndarray as Array

from pipescape.engine.shortcuts.compiling import inner, int64


@inner
def push(heap: Array, size: int, node: int, gains: Array) -> None:
    """Add a node to the first `size` entries."""
    hole = size
    while hole and gains[heap[(hole - 1) >> 1]] < gains[node]:
        heap[hole], hole = heap[(hole - 1) >> 1], (hole - 1) >> 1
    heap[hole] = node


@inner
def pop(heap: Array, size: int, gains: Array) -> int:
    """Take the best of `size` nodes. Its hole sinks to the bottom, where the last one starts."""
    best, hole, last = heap[0], int64(0), size - 1
    while 2 * hole + 1 < last:
        child = 2 * hole + 1
        child += child + 1 < last and not gains[heap[child + 1]] < gains[heap[child]]
        heap[hole], hole = heap[child], child
    push(heap, hole, heap[last], gains)
    return best
