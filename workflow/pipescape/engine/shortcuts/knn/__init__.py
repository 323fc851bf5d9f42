"""Shortcuts for nearest-neighbour classifiers."""

from pipescape.engine.shortcuts.knn import family, radius

__all__ = ["family", "radius"]
