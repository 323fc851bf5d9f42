"""How well the validation score, which optimizers see, predicts the test score."""

import numpy as np

from pipescape.analysis import weighted
from pipescape.analysis.estimates import OBSERVED, Estimate, Results, bare, exact, of_correlation
from pipescape.analysis.evidence import Evidence
from pipescape.landscape.metrics import Undefined, is_best

OF_SELECTION = "best_validation", "optimism", "selection_regret"
LACK = "no pipeline has both a validation and a test score"


def analyse(evidence: Evidence) -> Results:
    validation, test = evidence.column("validation"), evidence.column("test")
    known = ~np.isnan(validation + test + evidence.landscape.fitness)
    scored = evidence.valid.where(known[evidence.valid.units.row])

    def agreement(units: np.recarray) -> float:
        if not known.any():
            raise Undefined(LACK)
        return weighted.spearman(validation[units.row], test[units.row], units.weight)

    def among_elite(units: np.recarray) -> float:
        return agreement(units[weighted.is_elite(validation[units.row], units.weight)])

    eligible = known if known.any() else ~np.isnan(validation + evidence.landscape.fitness)
    return {
        "rank_agreement": scored.estimate(agreement, of_correlation),
        "rank_agreement_elite": scored.estimate(among_elite, of_correlation),
        **_selection(validation[eligible], test[eligible], evidence.enumerated),
    }


def _selection(validation: np.ndarray, test: np.ndarray, enumerated: bool) -> Results:
    """What choosing the best by validation costs on the test set, averaged over ties."""
    if not len(test):
        return dict.fromkeys(OF_SELECTION, bare(np.nan, OBSERVED, LACK))
    chosen = test[is_best(validation)].mean()
    values = validation.max(), validation.max() - chosen, test.max() - chosen

    def found(value: float) -> Estimate:
        if np.isnan(value):
            return bare(value, OBSERVED, LACK)
        return exact(value) if enumerated else bare(value, OBSERVED, "among those evaluated only")

    return dict(zip(OF_SELECTION, map(found, values), strict=True))
