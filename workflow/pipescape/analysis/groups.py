"""The pipelines of an enumerated space that differ at one node only."""

from collections.abc import Iterator

import numpy as np

from pipescape.grammar.ranked import Site, sites
from pipescape.grammar.symbols import Choice


def groups(root: Choice) -> Iterator[tuple[Site, np.ndarray]]:
    """Each site with a matrix of ranks: a row for each rest of the tree, a column a subtree."""
    for site in sites(root, np.arange(root.size)):
        firsts = site.rows[site.ranks == 0]
        yield site, firsts[:, None] + site.stride * np.arange(site.symbol.size)
