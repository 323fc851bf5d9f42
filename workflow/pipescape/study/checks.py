"""The checks that need the installed estimators, made before any job."""

from contextlib import suppress

from pipescape.config import Study
from pipescape.engine.settings import Evaluation
from pipescape.errors import UserError
from pipescape.grammar.load import grammar_path, load_space, read_grammar, shipped_grammars
from pipescape.study.spaces import expand

FEW_FEATURES, MANY_FEATURES = 2, 1000


def check_study(study: Study) -> None:
    """scikit-learn is imported only for what the user wrote, since that takes a second."""
    for entry in study.spaces:
        if entry.grammar not in shipped_grammars():
            check_grammar(entry.grammar, study.geometry.depth)
        loadable = False
        with suppress(UserError):
            loadable = bool(load_space(entry.grammar, FEW_FEATURES, depth=study.geometry.depth))
        if loadable:
            expand(entry.model_dump() | {"depth": study.geometry.depth}, FEW_FEATURES, False)
    if study.evaluation.metric != Evaluation().metric:
        from pipescape.engine.fitting.scoring import named_scorer

        named_scorer(study.evaluation.metric)


def check_grammar(grammar: str, depth: int) -> None:
    from pipescape.steps.check import check_estimators

    load_space(grammar, MANY_FEATURES, missing_values=True, depth=depth)
    check_estimators(read_grammar(grammar_path(grammar)))
