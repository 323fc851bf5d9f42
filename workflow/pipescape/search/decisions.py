"""A grammar as a conditional space: variables that are active under others' values.

A rule of steps is one variable wherever it is used, so what is learned of a scaler holds beside any
other step; a derivation that uses it twice has two. Each algorithm has its own hyperparameters.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from pipescape.errors import UserError
from pipescape.grammar.space import Space
from pipescape.grammar.symbols import Choice, Interval, Pipeline, Symbol, symbols_below

MAX_DECISIONS = 5000


@dataclass(frozen=True, eq=False)
class Decision:
    """`below` has, for each alternative of a rule, the decisions of its children."""

    name: str
    symbol: Symbol
    below: tuple[tuple[Decision, ...], ...]

    @property
    def is_variable(self) -> bool:
        return len(self.below) > 1 if self.below else self.symbol.size > 1

    def derive(self, values: Mapping[str, float]) -> Pipeline:
        """`values` has a number, or the position of an alternative, for each active variable."""
        if isinstance(self.symbol, Interval):
            return self.symbol.derive(float(values.get(self.name, self.symbol.low)))
        index = int(values[self.name]) if self.is_variable else 0
        return self.symbol.derive(index, tuple(each.derive(values) for each in self.below[index]))


def first_variables(decisions: Iterable[Decision]) -> Iterator[Decision]:
    """The variables that are active as soon as `decisions` are."""
    for decision in decisions:
        if decision.is_variable:
            yield decision
        elif decision.below:
            yield from first_variables(decision.below[0])


class ConditionalSpace:
    """`variables` lists each after all those that depend on it."""

    def __init__(self, space: Space) -> None:
        self._name = space.name
        self._decisions: dict[Hashable, Decision] = {}
        self._most: dict[Symbol, Counter[Symbol]] = {}
        for symbol in symbols_below(space.root):
            self._most[symbol] = self._most_uses(symbol)
        self.root = self._decision(space.root, Counter(), ())
        self.variables = [each for each in self._decisions.values() if each.is_variable]

    def _most_uses(self, symbol: Symbol) -> Counter[Symbol]:
        """How often each symbol can occur in one derivation of `symbol`."""
        most = Counter([symbol])
        for alternative in symbol.alternatives if isinstance(symbol, Choice) else ():
            own = (child for child in alternative.children if not _starts_argument(symbol, child))
            most |= sum((self._most[child] for child in own), Counter())
        return most

    def _decision(self, symbol: Symbol, before: Counter[Symbol], owner: tuple) -> Decision:
        """`before` counts the uses that may precede this one; `owner` is a step's argument."""
        key = owner, symbol, tuple(before[each] for each in self._most[symbol])
        if key not in self._decisions:
            options = range(len(symbol.alternatives)) if isinstance(symbol, Choice) else ()
            below = tuple(tuple(self._children(key, index, before)) for index in options)
            if len(self._decisions) >= MAX_DECISIONS:
                raise UserError(
                    f"The space {self._name} unfolds into over {MAX_DECISIONS:,} variables, too "
                    "many for tpe and smac. Lower geometry.depth, or use another optimizer."
                )
            name = f"{len(self._decisions):04}:{symbol.name}"
            self._decisions[key] = Decision(name, symbol, below)
        return self._decisions[key]

    def _children(self, key: tuple, index: int, before: Counter[Symbol]) -> Iterator[Decision]:
        owner, symbol, _ = key
        for position, child in enumerate(symbol.alternatives[index].children):
            if _starts_argument(symbol, child):
                yield self._decision(child, Counter(), (key, index, position))
            else:
                yield self._decision(child, before, owner)
                before = before + self._most[child]


def _starts_argument(parent: Symbol, child: Symbol) -> bool:
    return child.role == "hyperparameter" and parent.role != "hyperparameter"
