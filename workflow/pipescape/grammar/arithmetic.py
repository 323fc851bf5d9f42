"""The bounds of ranges: arithmetic on numbers and ATT, the dataset's feature count."""

import ast
import math
import operator
from collections.abc import Callable

OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
EXTREMES = {"min": min, "max": max}


def split_bounds(text: str) -> tuple[str, str]:
    """The two expressions in `(low, high)`; ValueError if there are not two."""
    match _parse(text):
        case ast.Tuple(elts=[low, high]):
            return ast.unparse(low), ast.unparse(high)
    raise ValueError("a range takes two bounds, as in RANDINT(1, 10)")


def compute(expression: str, n_features: int | None) -> float:
    """The value of `expression`; ValueError if it has none."""
    try:
        value = _compute(_parse(expression), n_features)
        if math.isfinite(value):
            return value
    except ArithmeticError:
        pass
    raise ValueError(f"{expression} is not a finite number")


def _parse(text: str) -> ast.expr:
    try:
        return ast.parse(text, mode="eval").body
    except (SyntaxError, RecursionError, MemoryError):
        raise ValueError(f"cannot read {text} as arithmetic on numbers and ATT") from None


def _compute(node: ast.expr, n_features: int | None) -> float:
    match node:
        case ast.Constant(value=int(value) | float(value)):
            return value
        case ast.Name(id="ATT"):
            if n_features is None:
                raise ValueError(
                    "ATT stands for the number of features, so pass n_features; "
                    "text and custom tasks have none"
                )
            return n_features
        case ast.UnaryOp(op, operand) if type(op) in OPERATORS:
            return OPERATORS[type(op)](_compute(operand, n_features))
        case ast.BinOp(left, op, right) if type(op) in OPERATORS:
            return OPERATORS[type(op)](_compute(left, n_features), _compute(right, n_features))
        case ast.Call(ast.Name(id=name), [_, *_] as arguments, []) if name in EXTREMES:
            return EXTREMES[name](_compute(argument, n_features) for argument in arguments)
    raise ValueError(
        f"{ast.unparse(node)} is not allowed here; use numbers, ATT, + - * / //, min and max"
    )
