"""How far the metrics move with the mutation weights, the distance costs and the families."""

from collections.abc import Iterator
from copy import copy

from pipescape.analysis.estimates import (
    Estimate,
    Results,
    across_replicates,
    estimates_table,
    of_correlation,
)
from pipescape.analysis.evidence import Evidence
from pipescape.analysis.mutation.reweighting import FACTOR, under_other_weights
from pipescape.grammar.distance import Distances
from pipescape.grammar.settings import FAMILIES, Costs, Geometry
from pipescape.landscape.landscape import Landscape, Sample
from pipescape.landscape.metrics import attempt
from pipescape.landscape.replicates import fdc

MOST_SAMPLES, MOST_DRAWS = 10, 1000
"""FDC's cost grows with a sample's size times its ties for best, and there are many variants."""


def analyse(evidence: Evidence) -> Results:
    rows = [("weights", *keys, *estimate) for *keys, estimate in under_other_weights(evidence)]
    rows += [(*keys, "fdc", *estimate) for *keys, estimate in _fdcs(evidence.landscape)]
    return {"sensitivity": estimates_table(rows, aspect="str", variant="str", metric="str")}


def _fdcs(landscape: Landscape) -> Iterator[tuple[str, str, Estimate]]:
    geometry = landscape.space.geometry
    heads = [
        (sample.pipelines[:MOST_DRAWS], sample.fitness[:MOST_DRAWS])
        for sample in landscape.samples[:MOST_SAMPLES]
    ]

    def estimate(layouts: list[Distances]) -> Estimate:
        attempts = [
            attempt(fdc, landscape, Sample(len(fitness), pipelines, fitness, distances))
            for (pipelines, fitness), distances in zip(heads, layouts, strict=True)
        ]
        return across_replicates(attempts, of_correlation)

    own = [Distances(pipelines, geometry) for pipelines, _ in heads]
    for aspect, variant, costs in _other_costs(geometry.costs):
        layouts = [copy(distances) for distances in own]
        for distances in layouts:
            distances.costs = costs
        yield aspect, variant, estimate(layouts)
    for variant, families in _other_families(geometry).items():
        other = geometry.model_copy(update={"families": families})
        yield "families", variant, estimate([Distances(pipelines, other) for pipelines, _ in heads])


def _other_costs(costs: Costs) -> Iterator[tuple[str, str, Costs]]:
    yield "costs", "study", costs
    yield "costs", "equal", Costs(**dict.fromkeys(Costs.model_fields, 1))
    for name, cost in costs:
        yield "costs", f"{name} × {FACTOR}", costs.model_copy(update={name: cost * FACTOR})
        yield "costs", f"{name} ÷ {FACTOR}", costs.model_copy(update={name: cost / FACTOR})
    yield "families", "one family", costs.model_copy(update={"family": costs.algorithm})


def _other_families(geometry: Geometry) -> dict[str, dict[str, list[str]]]:
    regrouped = {
        "all trees": FAMILIES["trees"] + FAMILIES["ensembles"],
        "kernel machines": ["SVC", "NuSVC"],
    }
    return {
        "each alone": {name: [name] for name in geometry.family_of()},
        "regrouped": geometry.families | regrouped,
    }
