"""The thesis' semantic distance (its Algorithm 1), from one pipeline to many at once."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pipescape.grammar.settings import Geometry
from pipescape.grammar.symbols import Interval, Pipeline, Step

CLASSIFIER = ("", 0)


@dataclass(frozen=True)
class Outline:
    """What the distance sees of a pipeline.

    `algorithms` maps each group in use to its algorithm, the last step's group being CLASSIFIER.
    A key of `values` holds the group, the algorithm and the conditions of a hyperparameter, so two
    pipelines share a key exactly when that hyperparameter is to be compared.
    """

    algorithms: dict[tuple[str, int], int]
    family: str
    values: dict[Hashable, Hashable]


def outline(pipeline: Pipeline, family_of: dict[str, str]) -> Outline:
    steps = list(_steps(pipeline, (), pipeline.symbol.name))
    algorithms = {}
    values: dict[Hashable, Hashable] = {}
    seen: Counter[str] = Counter()
    family = ""
    for number, (step, node, groups) in enumerate(steps, 1):
        seen[groups[0]] += 1
        slot = groups[0], seen[groups[0]]
        if number == len(steps):
            slot = CLASSIFIER
            fallback = f"<{groups[-1]}>" if len(groups) > 1 else step.name
            family = family_of.get(step.name) or family_of.get(
                step.name.rpartition(".")[2], fallback
            )
        algorithms[slot] = step.algorithm
        for position, child in enumerate(step.children):
            _add_values(node.children[child], (slot, step.algorithm, position), values)
    return Outline(algorithms, family, values)


class Distances:
    """Pipelines laid out in columns, so that distances to all of them take a few array passes."""

    def __init__(self, pipelines: Iterable[Pipeline], geometry: Geometry) -> None:
        self.costs = geometry.costs
        self._family_of = geometry.family_of()
        outlines = [outline(pipeline, self._family_of) for pipeline in pipelines]
        self._count = len(outlines)
        self._codes: dict[Hashable, int] = {}
        self._steps = np.array([len(each.algorithms) for each in outlines])
        self._family = np.array([self._code(each.family) for each in outlines])
        self._algorithms = self._columns([each.algorithms for each in outlines])
        self._values = self._columns([each.values for each in outlines])

    def to(self, pipeline: Pipeline) -> np.ndarray:
        target = outline(pipeline, self._family_of)
        distance = self._preprocessing(target) + self._classifier(target)
        for key, value in target.values.items():
            if key in self._values:
                rows, codes = self._values[key]
                distance[rows] += self.costs.hyperparameter * (codes != self._code(value))
        return distance

    def to_nearest(self, pipelines: Iterable[Pipeline]) -> np.ndarray:
        nearest = np.full(self._count, np.inf)
        for pipeline in pipelines:
            np.minimum(nearest, self.to(pipeline), out=nearest)
        return nearest

    def _preprocessing(self, target: Outline) -> np.ndarray:
        own = len(target.algorithms) - 1
        if own <= 0:
            return self.costs.preprocessing * (self._steps > 1).astype(float)
        distance = self.costs.group * (self._steps - 1.0 + own)
        for slot, algorithm in target.algorithms.items():
            if slot != CLASSIFIER and slot in self._algorithms:
                rows, codes = self._algorithms[slot]
                other = codes != self._code(algorithm)
                distance[rows] += self.costs.algorithm * other - 2 * self.costs.group
        return np.where(self._steps > 1, distance, self.costs.preprocessing)

    def _classifier(self, target: Outline) -> np.ndarray:
        related = self._family == self._code(target.family)
        distance = np.where(related, self.costs.algorithm, self.costs.family).astype(float)
        if CLASSIFIER not in target.algorithms:
            distance[self._steps == 0] = 0
        elif CLASSIFIER in self._algorithms:
            rows, codes = self._algorithms[CLASSIFIER]
            distance[rows[codes == self._code(target.algorithms[CLASSIFIER])]] = 0
        return distance

    def _code(self, value: Hashable) -> int:
        return self._codes.setdefault(value, len(self._codes))

    def _columns(self, records: Sequence[dict]) -> dict[Hashable, np.ndarray]:
        """For each key, two rows: the records that have it, and the codes of their values."""
        cells = defaultdict(list)
        for row, record in enumerate(records):
            for key, value in record.items():
                cells[key].append((row, self._code(value)))
        return {key: np.array(pairs).T.copy() for key, pairs in cells.items()}


def _steps(
    node: Pipeline, groups: tuple[str, ...], holder: str
) -> Iterator[tuple[Step, Pipeline, tuple[str, ...]]]:
    """Each step, its node, and the groups above it; without one, the rule that lists it."""
    if node.symbol.role == "group":
        groups = (*groups, node.symbol.name)
    elif node.symbol.role != "algorithm":
        holder = node.symbol.name
    for entry in node.alternative.layout:
        if isinstance(entry, Step):
            yield entry, node, groups or (holder,)
        else:
            yield from _steps(node.children[entry], groups, holder)


def _add_values(node: Pipeline, key: tuple, values: dict[Hashable, Hashable]) -> None:
    if isinstance(node.symbol, Interval):
        values[key] = node.value
        return
    label = node.alternative.label
    if len(node.symbol.alternatives) > 1:
        values[key] = label
    for position, child in enumerate(node.children):
        _add_values(child, (key, label, position), values)
