"""Shortcuts for nearest-neighbour classifiers."""

from pipescape.engine.shortcuts.knn import family

__all__ = ["family"]
