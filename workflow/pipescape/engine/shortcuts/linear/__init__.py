"""Shortcuts for linear classifiers."""

from pipescape.engine.shortcuts.linear import logistic

__all__ = ["logistic"]
