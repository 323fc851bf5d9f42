"""The thesis' mutation: redraw one subtree, chosen with a chance proportional to its weight."""

from collections.abc import Iterator
from random import Random

from pipescape.grammar.symbols import Pipeline

PATIENCE = 2000
"""Draws in a row that give back the origin, after which it is taken to have no neighbour."""


def mutate(tree: Pipeline, random: Random) -> Pipeline:
    """One mutation, which may give the same pipeline again."""
    return _redraw(tree, random.random() * tree.mass, random)


def neighbours(origin: Pipeline, random: Random) -> Iterator[Pipeline]:
    """Mutations that differ from `origin`, with replacement; endless unless there are none."""
    repeats = 0
    while origin.mass and repeats < PATIENCE:
        neighbour = mutate(origin, random)
        if neighbour.text == origin.text:
            repeats += 1
        else:
            repeats = 0
            yield neighbour


def _redraw(tree: Pipeline, point: float, random: Random) -> Pipeline:
    """Lay the nodes' weights end to end, children first, and redraw the node at `point`."""
    for position, child in enumerate(tree.children):
        if point < child.mass:
            return tree.with_child(position, _redraw(child, point, random))
        point -= child.mass
    return tree.symbol.sample(random)
