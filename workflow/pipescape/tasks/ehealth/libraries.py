"""The optional libraries, and which of the grammar's calls need each."""

from importlib import import_module
from importlib.util import find_spec

from pipescape import UserError
from pipescape.tasks.ehealth.models.network import load_keras

ENCODERS = {"Bert", "XlmRoberta"}
PARSED = {"RemoveStopWords", "Lemmatize", "PosPatterns", "PosTags", "Dependencies", "WordVectors"}
NEEDED_BY = {
    "gensim": {"Collocations", "Word2Vec"},
    "keras": {"Network"},
    "lightgbm": {"Boosting"},
    "nltk": {"Stem"},
    "sklearn_crfsuite": {"CRF"},
    "spacy": PARSED,
    "torch": {"Network", *ENCODERS},
    "transformers": ENCODERS,
}


def require(names: set[str]) -> None:
    missing = [each for each, calls in NEEDED_BY.items() if calls & names and not find_spec(each)]
    if missing:
        calls = sorted(names & set().union(*map(NEEDED_BY.__getitem__, missing)))
        raise UserError(
            f"eHealth-KD needs {', '.join(missing)} for {', '.join(calls)}. In pipescape's folder, "
            "run `pip install '.[ehealth]'`; or give the dataset `environment: ehealth` and run "
            "with `--sdm conda`; or take those calls out of the grammar."
        )


def import_installed() -> None:
    """Import what pipelines fit with, so that the first of them is not charged for it."""
    for library in filter(find_spec, ("gensim", "lightgbm", "nltk", "sklearn_crfsuite")):
        import_module(library)
    if find_spec("keras") and find_spec("torch"):
        load_keras()
