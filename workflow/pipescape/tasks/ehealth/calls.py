"""Run a call of the grammar as the Python function of that name."""

from collections.abc import Callable, Mapping
from inspect import signature
from typing import Any

from pipescape import Call, UserError


def apply(functions: Mapping[str, Callable[..., Any]], call: Call, *first: Any) -> Any:
    """A call that does not fit is the grammar's mistake, so it stops the study."""
    if not isinstance(call, Call) or call.name not in functions:
        raise UserError(f"{call} stands where one of these calls should: {', '.join(functions)}.")
    function = functions[call.name]
    try:
        signature(function).bind(*first, **call.arguments)
    except TypeError as error:
        known = ", ".join(list(signature(function).parameters)[len(first) :]) or "no arguments"
        raise UserError(f"{call}: {error}. {call.name} takes {known}.") from None
    return function(*first, **call.arguments)


def probability(value: Any) -> float:
    if not (isinstance(value, float) and 0 < value < 1):
        raise UserError(f"Write a threshold between 0 and 1 in place of {value!r}.")
    return value


def one_of(value: Any, *allowed: Any) -> Any:
    if value not in allowed:
        raise UserError(f"Write one of {', '.join(map(str, allowed))} in place of {value!r}.")
    return value
