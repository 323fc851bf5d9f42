"""A smaller grammar, without the alternatives that seldom lead to good pipelines or do nothing.

It is chosen on validation scores where there are any, so what it keeps of the best test score is
found out and not built in.
"""

from collections import defaultdict
from functools import cache
from math import prod

import numpy as np

from pipescape.analysis import weighted
from pipescape.analysis.choices.inert import comparisons
from pipescape.analysis.choices.nodes import nodes
from pipescape.analysis.estimates import EXACT, OBSERVED, Results, binomial
from pipescape.analysis.evidence import Evidence
from pipescape.grammar.notation import read_rules
from pipescape.grammar.space import format_size
from pipescape.grammar.symbols import Choice, Symbol, symbols_below
from pipescape.grammar.syntax import Grammar
from pipescape.landscape.frames import table
from pipescape.landscape.metrics import attempt

WEAK = 0.5
"""An alternative goes if it reaches the best tenth less than this times as often as its rule."""

Rules = dict[str, list[str]]
Dropped = set[tuple[str, str]]
"""Names of rules, each with the label of an alternative."""


def analyse(evidence: Evidence) -> Results:
    root, units = evidence.landscape.space.root, evidence.population.units
    rules = _rules(root)
    whole = _grammar(rules)
    dropped = {
        (name, label) for name, label in _needless(evidence) if name not in whole.reachable(name)
    }
    rules = {
        name: [x for x in labels if (name, x) not in dropped] for name, labels in rules.items()
    }
    used = _grammar(rules).reachable(root.name) | {root.name}
    kept = np.ones(len(units), bool)
    for _, symbol, own, taken in nodes(evidence):
        if isinstance(symbol, Choice):
            gone = np.array([(symbol.name, each.label) in dropped for each in symbol.alternatives])
            kept[own[gone[taken]]] = False
    size = _size(root, dropped)
    best, best_kept = (
        np.fmax.reduce(f, initial=np.nan) for f in (units.fitness, units.fitness[kept])
    )
    among = "all pipelines" if evidence.enumerated else "the sampled pipelines"
    header = f"# Keeps {format_size(size)} of {format_size(root.size)} pipelines on this dataset.\n"
    if not np.isnan(best_kept):
        header += f"# Among {among}, its best fitness is {best_kept:.4f}, against {best:.4f}.\n"
    text = header + "\n" + _text({name: labels for name, labels in rules.items() if name in used})
    numbers = {
        "space_share": size / root.size,
        "best_fitness": best,
        "best_kept": best_kept,
        "best_share": best_kept / best if best > 0 else np.nan,
        "mean_fitness": attempt(weighted.mean, units.fitness, units.weight)[0],
        "mean_kept": attempt(weighted.mean, units.fitness[kept], units.weight[kept])[0],
    }
    row = format_size(size), *numbers.values(), EXACT if evidence.enumerated else OBSERVED, text
    types = dict.fromkeys(numbers, float)
    return {"suggested_grammar": table([row], size="str", **types, basis="str", grammar="str")}


def _needless(evidence: Evidence) -> Dropped:
    """Every rule keeps an alternative, and the best pipeline keeps all of its own."""
    units = evidence.population.units
    score = np.where(np.isnan(units.fitness), np.nan, evidence.column("validation")[units.row])
    score = units.fitness if np.isnan(score).all() else score
    if np.isnan(score).all():
        return set()
    elite, champion = weighted.is_elite(score, units.weight), np.nanargmax(score)
    tallies: dict[str, dict[str, np.ndarray]] = defaultdict(
        lambda: defaultdict(lambda: np.zeros(3))
    )
    for _, symbol, own, taken in nodes(evidence):
        if isinstance(symbol, Choice):
            terms = units.weight[own] * elite[own], units.weight[own], own == champion
            sums = np.array([np.bincount(taken, term, len(symbol.alternatives)) for term in terms])
            for alternative, tally in zip(symbol.alternatives, sums.T, strict=True):
                tallies[symbol.name][alternative.label] += tally
    inert = _inert_rules(evidence)
    dropped = set()
    for name, by_label in tallies.items():
        hits, mass, needed = np.array(list(by_label.values())).T
        rate = hits.sum() / mass.sum()
        if name in inert:
            weak = np.arange(len(mass)) != needed.argmax()
        else:
            weak = hits < WEAK * rate * mass
        if not evidence.enumerated:
            weak &= [binomial(*counts)[1] < rate for counts in zip(hits, mass, strict=True)]
        dropped |= {
            (name, x) for x, goes in zip(by_label, weak & (needed == 0), strict=True) if goes
        }
    return dropped


def _inert_rules(evidence: Evidence) -> set[str]:
    """Rules that change no result anywhere, which only an enumerated space can show."""
    active: dict[str, bool] = defaultdict(bool)
    for _, symbol, varied in comparisons(evidence) if evidence.enumerated else ():
        active[symbol.name] |= bool(varied.any())
    return {name for name, matters in active.items() if not matters}


def _rules(root: Choice) -> Rules:
    """The start comes first. Of a rule's copies at several depths, the fullest stands for all."""
    rules: Rules = {}
    for symbol in reversed(symbols_below(root)):
        if isinstance(symbol, Choice) and len(symbol.alternatives) > len(
            rules.get(symbol.name, ())
        ):
            rules[symbol.name] = [alternative.label for alternative in symbol.alternatives]
    return rules


def _text(rules: Rules) -> str:
    lines = []
    for name, labels in rules.items():
        line = f"<{name}> ::= " + " | ".join(labels)
        lines.append(line if len(line) <= 100 else f"<{name}> ::=\n    " + "\n  | ".join(labels))
    return "\n".join(lines) + "\n"


def _grammar(rules: Rules) -> Grammar:
    source = "the suggested grammar"
    return Grammar(source, next(iter(rules)), {r.name: r for r in read_rules(_text(rules), source)})


def _size(root: Choice, dropped: Dropped) -> int:
    @cache
    def size(symbol: Symbol) -> int:
        if not isinstance(symbol, Choice):
            return symbol.size
        kept = (each for each in symbol.alternatives if (symbol.name, each.label) not in dropped)
        return sum(prod(map(size, alternative.children)) for alternative in kept)

    return size(root)
