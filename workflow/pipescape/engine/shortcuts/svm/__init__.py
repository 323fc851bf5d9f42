"""Shortcuts for kernel support vector machines."""

from pipescape.engine.shortcuts.svm import family

__all__ = ["family"]
