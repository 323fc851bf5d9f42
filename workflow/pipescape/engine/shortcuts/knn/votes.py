"""Nearest-neighbour votes for many `k` from one search, with the rows that rounding could change.

Every search of scikit-learn's sees each distance to within a margin, and breaks ties in its own
way. A vote is settled when one class wins whichever tied rows are taken and wherever in their
margins the distances lie.
"""

import numpy as np
from numba import njit

UNSETTLED = -1
MAX_POWER = 15
BLOCK_CELLS = 1 << 17
EPSILON = np.finfo(float).eps


def settled_votes(
    X: np.ndarray, y: np.ndarray, queries: np.ndarray, p: float, ks: list[int], dot_products: bool
) -> np.ndarray:
    """Labels or `UNSETTLED`, indexed by `k`, weighting (uniform, distance) and query.

    `p` is infinite or an integer up to `MAX_POWER`; `ks` ascend and stay below the row count.
    `dot_products` widens the margin to cover Euclidean distances expanded into dot products.
    """
    n_rows, n_features = X.shape
    power = 1 if p == np.inf else int(p)
    n_classes, depth = int(y.max()) + 1, ks[-1] + 1
    label_mask = (1 << n_classes.bit_length()) - 1

    extent = np.maximum(np.abs(X).max(axis=0), np.abs(queries).max(axis=0))
    diameter = 2 * extent.sum()
    if not diameter < 1e280 ** (1 / max(power, 2)):
        raise OverflowError("distances are too large to bound their rounding")
    # A ball tree prunes by a difference of long distances, so the margin is absolute. The 1,000
    # covers the rounded exponent of a root, and the last term powers that underflow.
    roundings = 1000 + 8 * (n_features + label_mask + depth)
    margin = roundings * EPSILON * diameter + 1e-290 ** (1 / power)
    squared_margin = 4 * (n_features + 4) * EPSILON * (extent @ extent) + 1e-290

    columns, k_array = np.array(X.T, order="C"), np.array(ks)
    votes = np.empty((len(queries), len(ks), 2), dtype=np.int64)
    step = max(1, BLOCK_CELLS // n_rows)
    buffer = np.empty((step, n_rows))
    for start in range(0, len(queries), step):
        block = queries[start : start + step].copy()
        powers = buffer[: len(block)]
        _sum_powers(columns, block, 0 if p == np.inf else power, powers)
        # With the label in a distance's last bits, NumPy's vectorised value sorts are enough.
        keys = powers.view(np.int64)
        keys &= ~label_mask
        keys |= y
        keys.partition(depth - 1)
        keys[:, :depth].sort()
        distances = (keys[:, :depth] & ~label_mask).view(float) ** (1 / power)
        error = margin
        if dot_products:
            error = margin + squared_margin / np.maximum(distances, np.sqrt(squared_margin))
        least, most = np.maximum(distances - error, 1e-300), distances + error
        tie_limits = ((distances + 2 * error)[:, k_array - 1] ** power).copy().view(np.int64)
        tallies = np.empty((3, n_classes))
        _vote(keys, label_mask, least, most, tie_limits, k_array, tallies, votes[start:])
    return votes.transpose(1, 2, 0)


@njit(cache=True)
def _sum_powers(columns: np.ndarray, queries: np.ndarray, power: int, out: np.ndarray) -> None:
    """Sum the gaps between each query and row, raised to `power`; for 0, take the largest."""
    n_features, n_rows = columns.shape
    for query in range(len(queries)):
        for row in range(n_rows):
            out[query, row] = 0.0
        for feature in range(n_features):
            value = queries[query, feature]
            for row in range(n_rows):
                gap = abs(columns[feature, row] - value)
                square = gap * gap
                fourth = square * square
                low = (gap if power & 1 else 1.0) * (square if power & 2 else 1.0)
                high = (fourth if power & 4 else 1.0) * (fourth * fourth if power & 8 else 1.0)
                total = out[query, row]
                largest = gap if gap > total else total
                out[query, row] = total + low * high if power else largest


@njit(cache=True, error_model="numpy")
def _vote(
    keys: np.ndarray,
    label_mask: int,
    least: np.ndarray,
    most: np.ndarray,
    tie_limits: np.ndarray,
    ks: np.ndarray,
    tallies: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Fill `votes`, given bounds on the sorted distances that open each row of `keys`."""
    n_classes, depth = tallies.shape[1], least.shape[1]
    tied, floor, ceiling = tallies[0], tallies[1], tallies[2]
    for query in range(len(keys)):
        for position in range(len(ks)):
            # The first `sure` rows are neighbours in any search; tied ones fill the other seats.
            k = sure = ks[position]
            while sure > 0 and most[query, sure - 1] >= least[query, k]:
                sure -= 1
            seats, n_tied = k - sure, 0
            for label in range(n_classes):
                tied[label] = 0.0
            for rank in range(sure, keys.shape[1] if seats else 0):
                if keys[query, rank] <= tie_limits[query, position] | label_mask:
                    tied[keys[query, rank] & label_mask] += 1.0
                    n_tied += 1
                elif rank < depth:
                    break

            for weighted in range(2):
                for label in range(n_classes):
                    floor[label] = ceiling[label] = 0.0
                for rank in range(sure):
                    label = keys[query, rank] & label_mask
                    floor[label] += 1.0 / most[query, rank] if weighted else 1.0
                    ceiling[label] += 1.0 / least[query, rank] if weighted else 1.0
                light = 1.0 / most[query, k - 1] if weighted else 1.0
                heavy = 1.0 / least[query, sure] if weighted else 1.0

                winner, best = 0, -1.0
                for label in range(n_classes):
                    expected = floor[label] + light * seats * tied[label] / (n_tied or 1)
                    if expected > best:
                        winner, best = label, expected
                verdict = winner
                for rival in range(n_classes):
                    forced = seats - (n_tied - tied[winner])
                    worst = floor[winner] + (light * forced if forced > 0 else 0.0)
                    threat = ceiling[rival] + heavy * (
                        tied[rival] if tied[rival] < seats else seats
                    )
                    wins_draw = not weighted and winner < rival
                    if rival != winner and (threat > worst or (threat == worst and not wins_draw)):
                        verdict = UNSETTLED
                votes[query, position, weighted] = verdict
