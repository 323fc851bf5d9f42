"""Shortcuts for linear classifiers."""

from pipescape.engine.shortcuts.linear import logistic, ridge, sgd, svc

__all__ = ["logistic", "ridge", "sgd", "svc"]
