"""The choices that pipelines make, under the names that a reader knows them by."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pipescape.analysis.evidence import Evidence
from pipescape.grammar.ranked import sites
from pipescape.grammar.symbols import Choice, Interval, Pipeline, Step, Symbol
from pipescape.grammar.template import Template

MOST_VALUES, BANDS = 16, 8
"""A range with more values than the first is cut into as many bands as the second."""

Path = tuple[tuple[int, int], ...]


class Node(NamedTuple):
    """One position in the trees: the `units` of the population that have it, and what they take."""

    path: Path
    symbol: Symbol
    units: np.ndarray
    taken: np.ndarray


class Column(NamedTuple):
    """For each unit of the population, its position in `options`; -1 if it lacks the choice."""

    options: list[str]
    codes: np.ndarray


def is_choice(symbol: Symbol) -> bool:
    return (len(symbol.alternatives) if isinstance(symbol, Choice) else symbol.size) > 1


def nodes(evidence: Evidence) -> Iterator[Node]:
    """`taken` is the position of an alternative, or the rank within a range."""
    root = evidence.landscape.space.root
    if not evidence.enumerated:
        yield from _drawn_nodes(root, (), np.arange(len(evidence.draws)), evidence.draws)
        return
    for symbol, path, _, units, taken in sites(root, np.arange(root.size)):
        if is_choice(symbol):
            if isinstance(symbol, Choice):
                ends = np.cumsum([alternative.size for alternative in symbol.alternatives])
                taken = np.searchsorted(ends, taken, side="right")
            yield Node(path, symbol, units, taken)


def columns(evidence: Evidence) -> dict[str, Column]:
    """Positions of one name are one choice; its second use within a pipeline is another."""
    root, count = evidence.landscape.space.root, len(evidence.population.units)
    options: dict[str, dict[str, int]] = defaultdict(dict)
    codes: dict[str, np.ndarray] = defaultdict(lambda: np.full(count, -1, np.int32))
    for path, symbol, units, taken in nodes(evidence):
        labels, taken = _options(symbol, taken)
        name, use = choice_name(root, path), 1
        while len(units):
            key = name if use == 1 else f"{name} ({use})"
            known = options[key]
            numbers = np.array([known.setdefault(label, len(known)) for label in labels])
            free = codes[key][units] < 0
            codes[key][units[free]] = numbers[taken[free]]
            units, taken, use = units[~free], taken[~free], use + 1
    return {name: Column(list(options[name]), codes[name]) for name in sorted(codes)}


def choice_name(root: Choice, path: Path) -> str:
    """`<rule>` for a choice of steps, and `Algorithm.argument` for a hyperparameter."""
    symbol: Symbol = root
    owner, name = "", f"<{root.name}>"
    for index, position in path:
        assert isinstance(symbol, Choice)
        alternative, parent = symbol.alternatives[index], symbol
        symbol = alternative.children[position]
        for step in alternative.layout:
            if isinstance(step, Step) and position in step.children:
                owner = f"{step.name}."
        if keyword := _keyword(alternative.template, position):
            name = owner + keyword
        elif is_choice(parent) or len(alternative.children) > 1 or alternative.layout:
            name = f"{owner}<{symbol.name}>"
            if isinstance(symbol, Interval):
                name += f"[{position + 1}]"
    return name


def _keyword(template: Template, position: int) -> str | None:
    if template.parts == (position,) and template.opening.endswith("="):
        return template.opening[:-1]
    inner = (_keyword(part, position) for part in template.parts if isinstance(part, Template))
    return next(filter(None, inner), None)


def _options(symbol: Symbol, taken: np.ndarray) -> tuple[list[str], np.ndarray]:
    if isinstance(symbol, Choice):
        return [alternative.label or "nothing" for alternative in symbol.alternatives], taken
    if symbol.size <= MOST_VALUES:
        return [str(value) for value in symbol], taken.astype(int)
    cuts = np.linspace(0, float(symbol.size), BANDS + 1)
    if symbol.integer and symbol.log:
        cuts = np.geomspace(float(symbol.low), symbol.high + 1.0, BANDS + 1) - symbol.low
    cuts = np.unique(cuts.round())
    ends = [(symbol.unrank(int(a)), symbol.unrank(int(b) - 1)) for a, b in pairwise(cuts)]
    labels = [f"{first.value:.4g} to {last.value:.4g}" for first, last in ends]
    return labels, np.searchsorted(cuts[1:-1], taken.astype(float), side="right")


def _drawn_nodes(
    symbol: Symbol, path: Path, units: np.ndarray, trees: list[Pipeline]
) -> Iterator[Node]:
    """In the order of `sites`: the last alternative first, and its children from the left."""
    if symbol.size == 1 or not trees:
        return
    if isinstance(symbol, Interval):
        yield Node(path, symbol, units, np.array([symbol.rank(tree) for tree in trees], float))
        return
    taken = np.array([tree.value for tree in trees])
    if is_choice(symbol):
        yield Node(path, symbol, units, taken)
    for index in np.unique(taken)[::-1].tolist():
        own = np.flatnonzero(taken == index)
        for position, child in enumerate(symbol.alternatives[index].children):
            below = [trees[at].children[position] for at in own.tolist()]
            yield from _drawn_nodes(child, (*path, (index, position)), units[own], below)
