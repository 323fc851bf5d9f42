"""Shortcuts for everything made of trees."""

from pipescape.engine.shortcuts.trees import (
    adaboost,
    forests,
    gradient_boosting,
    single,
    transformers,
)

__all__ = ["adaboost", "forests", "gradient_boosting", "single", "transformers"]
