"""How often changing one choice, and nothing else, changed a result."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from pipescape.analysis.choices.nodes import Path, choice_name, is_choice
from pipescape.analysis.estimates import EXACT, OBSERVED, Results
from pipescape.analysis.evidence import Evidence
from pipescape.analysis.groups import groups
from pipescape.analysis.mutation.moves import prediction_codes
from pipescape.grammar.symbols import Pipeline, Symbol
from pipescape.landscape.frames import table

MOST_ORIGINS, MOST_VARIANTS = 2000, 30


def analyse(evidence: Evidence) -> Results:
    """A context is a set of pipelines that differ at the choice alone, at least one being valid."""
    contexts: Counter[str] = Counter()
    changed: Counter[str] = Counter()
    for path, _, varied in comparisons(evidence):
        name = choice_name(evidence.landscape.space.root, path)
        contexts[name] += len(varied)
        changed[name] += varied.sum()
    rows = [(name, contexts[name], changed[name]) for name in sorted(+contexts)]
    found = table(rows, choice="str", contexts=int, changed=int)
    return {"choice_effects": found.assign(basis=EXACT if evidence.enumerated else OBSERVED)}


def comparisons(evidence: Evidence) -> Iterator[tuple[Path, Symbol, np.ndarray]]:
    """For each position of a choice, whether the results differ in each of its contexts."""
    landscape, outcome = evidence.landscape, prediction_codes(evidence.landscape)
    if landscape.row_of_rank is not None:
        for site, ranks in groups(landscape.space.root):
            if is_choice(site.symbol):
                yield site.path, site.symbol, _varied(outcome[landscape.row_of_rank[ranks]])
        return
    origins = dict.fromkeys(chain(*evidence.paths) if evidence.paths else evidence.draws)
    found = [each for origin in islice(origins, MOST_ORIGINS) for each in _variants(origin, ())]
    rows = iter(evidence.rows_of(tree for *_, trees in found for tree in trees).tolist())
    contexts = defaultdict(set)
    for path, symbol, trees in found:
        if len(evaluated := set(islice(rows, len(trees))) - {-1}) > 1:
            contexts[path, symbol].add(frozenset(evaluated))
    for (path, symbol), sets in contexts.items():
        yield path, symbol, np.concatenate([_varied(outcome[list(each)][None]) for each in sets])


def _varied(outcomes: np.ndarray) -> np.ndarray:
    greatest = outcomes.max(axis=1)
    return (outcomes.min(axis=1) < greatest)[greatest >= 0]


def _variants(tree: Pipeline, path: Path) -> Iterator[tuple[Path, Symbol, list[Pipeline]]]:
    """The tree with each other subtree at each of its small choices."""
    if is_choice(tree.symbol) and tree.symbol.size <= MOST_VARIANTS:
        yield path, tree.symbol, list(tree.symbol)
    for position, child in enumerate(tree.children):
        for below, symbol, others in _variants(child, (*path, (int(tree.value), position))):
            yield below, symbol, [tree.with_child(position, other) for other in others]
