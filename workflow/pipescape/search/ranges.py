"""A range as the unit interval, on its own scale and with an equal cell for each whole number."""

import math

from pipescape.grammar.symbols import Interval, Pipeline


def edges(interval: Interval) -> tuple[float, float]:
    margin = 0.5 * interval.integer
    return interval.low - margin, interval.high + margin


def share_of(interval: Interval, value: float) -> float:
    low, high = edges(interval)
    scale = math.log if interval.log else float
    return (scale(min(max(value, low), high)) - scale(low)) / (scale(high) - scale(low))


def value_at(interval: Interval, share: float) -> float:
    low, high = edges(interval)
    share = min(max(share, 0), 1)
    return low ** (1 - share) * high**share if interval.log else low * (1 - share) + high * share


def derive_at(interval: Interval, share: float) -> Pipeline:
    return interval.derive(value_at(interval, share))
