"""The candidates of a search, and how they stand."""

import math
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pipescape.automl import confidence
from pipescape.automl.fitter import Order, Split
from pipescape.automl.validation import Metric
from pipescape.grammar.symbols import Pipeline
from pipescape.steps.text import split_steps

Family = tuple[float, str]
PER_FAMILY = 4
HOPELESS = 1.6
"""A candidate with this many times the leader's loss is of no use even for variety."""


@dataclass(eq=False)
class Candidate:
    """`status` ends as ok, dropped (by racing), error, timeout or memory, unless time runs out."""

    number: int
    pipeline: Pipeline
    status: str = "unfinished"
    error: str | None = None
    rows: int = 0
    """How many training rows it is fitted on."""
    logits: list[np.ndarray] = field(default_factory=list)
    splits: int = 0
    sharpness: float = 1.0
    losses: np.ndarray = field(default_factory=lambda: np.empty(0))
    """The Brier score of each held-out row so far."""
    loss: float = math.inf
    """The mean of those over all splits, estimated if it has not run them all."""
    score: float = math.nan
    cpu_seconds: float = 0.0
    fit_seconds: float = 0.0
    """The time on the clock of one fit."""
    kept: Order | None = None
    """The fit whose model is at hand."""

    @cached_property
    def family(self) -> Family:
        return family_of(self.pipeline)

    @property
    def probabilities(self) -> np.ndarray:
        return confidence.probabilities(np.concatenate(self.logits), self.sharpness)


def family_of(pipeline: Pipeline) -> Family:
    """The alternative of the start rule, and the classifier."""
    return pipeline.value, split_steps(str(pipeline))[-1].partition("(")[0]


class Board:
    """Candidates are compared by Brier score, which is far less noisy than a count of errors."""

    def __init__(self, y: np.ndarray, splits: list[Split], metric: Metric) -> None:
        self.candidates: dict[Pipeline, Candidate] = {}
        self.truth = y[np.concatenate([held_out for _, held_out in splits])]
        self.metric = metric
        self.finishers: list[Candidate] = []
        """Those that have run every split, best first."""

    def enter(self, pipeline: Pipeline) -> Candidate:
        self.candidates[pipeline] = Candidate(len(self.candidates), pipeline)
        return self.candidates[pipeline]

    def record(self, candidate: Candidate, split: int, logits: np.ndarray) -> None:
        """Add the next split's logits, or replace those of the last."""
        candidate.logits[split:] = [logits]
        candidate.splits = split + 1
        pooled = np.concatenate(candidate.logits)
        truth = self.truth[: len(pooled)]
        candidate.sharpness = confidence.best_sharpness(pooled, truth)
        errors = confidence.residuals(candidate.probabilities, truth)
        candidate.losses = np.square(errors).sum(axis=1)
        candidate.loss = float(candidate.losses.mean())
        if self.finishers:
            leader = self.finishers[0]
            candidate.loss += leader.loss - float(leader.losses[: len(truth)].mean())

    def finish(self, candidate: Candidate) -> None:
        candidate.status = "ok"
        candidate.score = self.metric(candidate.probabilities, self.truth)
        self.finishers.append(candidate)
        self.finishers.sort(key=lambda each: (each.loss, each.number))

    def contenders(self) -> list[Candidate]:
        """The best few finishers of each family."""
        seen: Counter[Family] = Counter()
        best = []
        for each in self.finishers:
            seen[each.family] += 1
            if seen[each.family] <= PER_FAMILY:
                best.append(each)
        return best

    def is_beaten(self, candidate: Candidate) -> bool:
        """Whether its rows so far show it behind the best of its family, or far behind all."""
        kin = (each for each in self.finishers if each.family == candidate.family)
        rivals = (next(kin, None), 1.0), (next(iter(self.finishers), None), HOPELESS)
        for rival, allowance in rivals:
            if rival:
                gaps = candidate.losses - allowance * rival.losses[: len(candidate.losses)]
                if gaps.mean() > gaps.std() / math.sqrt(len(gaps)):
                    return True
        return False

    def table(self, weights: dict[Candidate, float]) -> pd.DataFrame:
        rows = [
            {
                "trial": each.number,
                "pipeline": str(each.pipeline),
                "status": each.status,
                "validation": each.score,
                "brier": each.loss if each.splits else math.nan,
                "weight": weights.get(each, 0.0),
                "splits": each.splits,
                "rows": each.rows,
                "cpu_seconds": each.cpu_seconds,
                "error": each.error,
            }
            for each in self.candidates.values()
        ]
        return leaderboard(rows)


def leaderboard(rows: list[dict[str, Any]]) -> pd.DataFrame:
    columns = "trial pipeline status validation brier weight splits rows cpu_seconds error"
    table = pd.DataFrame(rows, columns=columns.split())
    return table.sort_values(["validation", "brier"], ascending=[False, True], ignore_index=True)
