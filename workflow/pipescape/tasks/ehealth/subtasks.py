"""The three subtasks. Each poses examples, knows their answers, and reads a model's chances."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from pipescape.tasks.ehealth.examples import Examples
from pipescape.tasks.ehealth.features import Features
from pipescape.tasks.ehealth.tags import NONE, from_tags, to_tags
from pipescape.tasks.ehealth.words import Knowledge, Phrase


@dataclass
class Problem:
    """The first `annotated` words have `gold`. `found` is what has been made of the others."""

    features: Features
    annotated: int
    gold: Knowledge
    seed: int
    found: Knowledge = field(default_factory=Knowledge)


class Subtask(Protocol):
    def lessons(self, problem: Problem) -> tuple[Examples, list[str]]: ...

    def questions(self, problem: Problem) -> Examples: ...

    def answer(self, problem: Problem, chances: np.ndarray, names: np.ndarray) -> None: ...


@dataclass
class Tagging:
    """A, or with `labelled` A and B at once."""

    labelled: bool
    threshold: float

    def lessons(self, problem: Problem) -> tuple[Examples, list[str]]:
        gold = problem.gold.phrases if self.labelled else dict.fromkeys(problem.gold.phrases, "")
        return _words(problem, range(problem.annotated)), to_tags(gold, problem.annotated)

    def questions(self, problem: Problem) -> Examples:
        return _words(problem, range(problem.annotated, len(problem.features.text.sentence)))

    def answer(self, problem: Problem, chances: np.ndarray, names: np.ndarray) -> None:
        skipped = problem.annotated
        found = from_tags(chances, names, problem.features.text.sentence[skipped:], self.threshold)
        problem.found.phrases = {
            Phrase(first + skipped, last + skipped): label for (first, last), label in found.items()
        }


@dataclass
class Labelling:
    """B."""

    def lessons(self, problem: Problem) -> tuple[Examples, list[str]]:
        gold = problem.gold.phrases
        return problem.features.of_phrases(list(gold), "phrase"), list(gold.values())

    def questions(self, problem: Problem) -> Examples:
        return problem.features.of_phrases(list(problem.found.phrases), "phrase")

    def answer(self, problem: Problem, chances: np.ndarray, names: np.ndarray) -> None:
        labels = names[chances.argmax(axis=1)].tolist()
        problem.found.phrases = dict(zip(problem.found.phrases, labels, strict=True))


@dataclass
class Relating:
    """C. It learns from a share, `negatives`, of the unrelated pairs, and allows for that."""

    reach: int
    negatives: float
    threshold: float

    def lessons(self, problem: Problem) -> tuple[Examples, list[str]]:
        gold, random = problem.gold, np.random.default_rng(problem.seed)
        pairs = problem.features.pairs(gold.phrases, self.reach)
        pairs = [
            pair for pair in pairs if pair in gold.relations or random.random() < self.negatives
        ]
        labels = [gold.relations.get(pair, NONE) for pair in pairs]
        return problem.features.of_pairs(pairs, gold.phrases), labels

    def questions(self, problem: Problem) -> Examples:
        phrases = problem.found.phrases
        return problem.features.of_pairs(problem.features.pairs(phrases, self.reach), phrases)

    def answer(self, problem: Problem, chances: np.ndarray, names: np.ndarray) -> None:
        related = names != NONE
        totals = chances @ np.where(related, 1, 1 / self.negatives)
        pairs = problem.features.pairs(problem.found.phrases, self.reach)
        chances = chances * related / totals[:, None]
        problem.found.relations = {
            pairs[row]: str(names[chances[row].argmax()])
            for row in np.flatnonzero(chances.max(axis=1) > self.threshold)
        }


def _words(problem: Problem, words: range) -> Examples:
    return problem.features.of_phrases([Phrase(word, word) for word in words], "word")
