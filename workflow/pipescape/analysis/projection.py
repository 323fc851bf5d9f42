"""A map: sampled pipelines placed in a plane so that their distances are kept as well as can be."""

import numpy as np

from pipescape.analysis.estimates import Results
from pipescape.analysis.evidence import Evidence
from pipescape.grammar.distance import CLASSIFIER, Distances, outline
from pipescape.grammar.symbols import Pipeline
from pipescape.landscape.frames import table
from pipescape.landscape.metrics import is_best

POINTS, BEST_POINTS = 300, 5


def analyse(evidence: Evidence) -> Results:
    """`kept` is the share of the distances' variance that the plane shows."""
    landscape = evidence.landscape
    pipelines = _points(evidence)
    layout = Distances(pipelines, landscape.space.geometry)
    x, y, kept = classical_scaling(np.array([layout.to(pipeline) for pipeline in pipelines]))
    rows = evidence.rows_of(pipelines)
    best = is_best(landscape.fitness)[rows]
    cells = zip(
        map(str, pipelines),
        map(_groups, pipelines),
        x,
        y,
        landscape.fitness[rows],
        best,
        strict=True,
    )
    types = {
        "pipeline": "str",
        "groups": "str",
        "x": float,
        "y": float,
        "fitness": float,
        "best": bool,
    }
    return {"map": table(cells, **types).assign(kept=kept)}


def classical_scaling(distances: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The distance adds up mismatches like a squared Euclidean one, so it is not squared."""
    if not distances.any():
        return np.zeros(len(distances)), np.zeros(len(distances)), 1.0
    centring = np.eye(len(distances)) - 1 / len(distances)
    variances, axes = np.linalg.eigh(-centring @ distances @ centring / 2)
    y, x = (axes[:, -2:] * np.sqrt(variances[-2:].clip(0))).T
    return x, y, variances[-2:].clip(0).sum() / np.abs(variances).sum()


def _groups(pipeline: Pipeline) -> str:
    slots = outline(pipeline, {}).algorithms.keys() - {CLASSIFIER}
    return " + ".join(sorted(group for group, _ in slots)) or "none"


def _points(evidence: Evidence) -> list[Pipeline]:
    landscape = evidence.landscape
    space, best = landscape.space, is_best(landscape.fitness)
    texts = evidence.texts_of(np.flatnonzero(best)[:BEST_POINTS])
    walked = [pipeline for path in evidence.paths for pipeline in path]
    drawn = space.sample(2 * POINTS, ("map",)) if evidence.enumerated else evidence.draws or walked
    distinct = list(dict.fromkeys(drawn))
    valid = np.flatnonzero(~np.isnan(landscape.fitness[evidence.rows_of(distinct)]))
    return list(dict.fromkeys([*(distinct[at] for at in valid[:POINTS]), *map(space.parse, texts)]))
