"""The workloads that speed is measured on."""

import random
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pipescape import load_space
from pipescape.grammar.load import grammar_path, read_grammar
from pipescape.grammar.spelling import spell
from pipescape.steps.text import split_steps


@dataclass(frozen=True)
class Workload:
    """`size` counts prefixes, steps of walks, or sampled pipelines, by `kind`."""

    kind: str
    grammar: str
    size: int
    baseline_sample: int

    @property
    def name(self) -> str:
        return f"{self.kind}-{self.grammar}"

    def scaled(self, factor: float, cells: int) -> "Workload":
        """Larger tables get smaller workloads, so that each takes a few minutes."""
        shrink = min(SMALL_TABLE_CELLS / cells, 1) ** 0.5
        return replace(
            self,
            size=max(round(self.size * shrink * factor), 1),
            baseline_sample=max(round(self.baseline_sample * shrink), LEAST_BASELINE_SAMPLE),
        )

    def study(self, folder: Path, features: int, missing: bool) -> tuple[dict[str, Any], str]:
        """The study's keys, and its extent in words."""
        if self.kind == "sample":
            keys = {"spaces": [self.grammar], "samples": {"count": 1, "size": self.size}}
            return keys, f"{self.size:,} draws"
        if self.kind == "walk":
            walks = {"count": -(-self.size // STEPS), "length": STEPS, "neighbours": 50}
            return {"spaces": [self.grammar], "walks": walks}, f"{walks['count']} × {STEPS} steps"
        prefixes = _prefixes(self.grammar, features, missing)
        grammar = self.grammar
        if self.size < len(prefixes):
            chosen = sorted(random.Random(0).sample(prefixes, self.size))
            grammar = str(_with_prefixes(self.grammar, chosen, folder).resolve())
        extent = f"{min(self.size, len(prefixes)):,} of {len(prefixes):,} prefixes"
        return {"spaces": [{"grammar": grammar, "enumerate": True}]}, extent


SMALL_TABLE_CELLS = 6500
LEAST_BASELINE_SAMPLE = 40
STEPS = 3
"""Many short walks visit more of a space than one long walk, though they share less."""

WORKLOADS = [
    Workload("enumerate", "medium", size=54, baseline_sample=240),
    Workload("enumerate", "small", size=150, baseline_sample=60),
    Workload("walk", "large", size=135, baseline_sample=120),
    Workload("walk", "auto-sklearn", size=60, baseline_sample=100),
    Workload("sample", "large", size=4000, baseline_sample=120),
]


def _prefixes(grammar: str, features: int, missing: bool) -> list[str]:
    root = load_space(grammar, features, missing).root
    classifiers = root.alternatives[0].children[-1].size
    texts = (str(root.unrank(rank)) for rank in range(0, root.size, classifiers))
    return [" ".join(split_steps(text)[:-1]) for text in texts]


def _with_prefixes(name: str, prefixes: list[str], folder: Path) -> Path:
    grammar = read_grammar(grammar_path(name))
    lines = ["<Start> ::= <prefix> <classification>", "<prefix> ::= " + "\n  | ".join(prefixes)]
    for rule in ["classification", *sorted(grammar.reachable("classification"))]:
        lines.append(f"<{rule}> ::= " + " | ".join(map(spell, grammar.rules[rule].alternatives)))
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}.bnf"
    path.write_text("\n".join(lines))
    return path
