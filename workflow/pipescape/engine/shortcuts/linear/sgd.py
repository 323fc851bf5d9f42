"""Arguments that a first fit by stochastic gradient descent never reads."""

from typing import Any

from sklearn.linear_model import Perceptron, SGDClassifier

from pipescape.engine.shortcuts.registry import Estimator, simplifies


@simplifies(SGDClassifier, Perceptron)
def drop_unread_arguments(model: Estimator) -> dict[str, Any]:
    """Only the elastic net mixes penalties, and each schedule has its own arguments."""
    arguments: dict[str, Any] = {"warm_start": False}
    if model.penalty in ("l1", "l2"):
        arguments["l1_ratio"] = 0.15
    if type(model) is SGDClassifier and model.learning_rate != "invscaling":
        arguments["power_t"] = 0.5
    if model.learning_rate == "optimal":
        arguments["eta0"] = 0.01
    return arguments
