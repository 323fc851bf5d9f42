"""The metrics that have a value for each walk or sample. To add one, list its function below."""

from collections.abc import Callable, Iterator, Sequence

import pandas as pd

from pipescape.landscape import metrics
from pipescape.landscape.frames import table
from pipescape.landscape.landscape import Landscape, Sample, Walk
from pipescape.landscape.metrics import attempt


def neutrality(landscape: Landscape, walk: Walk) -> float:
    return metrics.neutrality(walk.differences, landscape.tolerance())


def correlation_length(landscape: Landscape, walk: Walk) -> float:
    return metrics.correlation_length(metrics.autocorrelation(walk.fitness))


def fdc(landscape: Landscape, sample: Sample) -> float:
    return metrics.fdc(sample.fitness, sample.distances.to_nearest(sample.best()))


def fdc_global(landscape: Landscape, sample: Sample) -> float:
    return metrics.fdc(sample.fitness, sample.distances.to_nearest(landscape.global_optima))


def invalid_share(landscape: Landscape, sample: Sample) -> float:
    return 1 - len(sample.fitness) / sample.size


OF_WALKS = [neutrality, correlation_length]
OF_SAMPLES = [fdc, invalid_share]
OF_SAMPLES_IF_ENUMERATED = [fdc_global]


def replicated(landscape: Landscape) -> Iterator[tuple[Callable[..., float], str, Sequence]]:
    """Each metric, with the name of what it is measured on, and those."""
    enumerated = landscape.row_of_rank is not None
    for of_walk in OF_WALKS:
        yield of_walk, "walks", landscape.walks
    for of_sample in OF_SAMPLES + OF_SAMPLES_IF_ENUMERATED * enumerated:
        yield of_sample, "samples", landscape.samples


def metric_values(landscape: Landscape) -> pd.DataFrame:
    rows = [("tolerance", 0, *attempt(landscape.tolerance))]
    rows += [
        (metric.__name__, number, *attempt(metric, landscape, replicate))
        for metric, _, replicates in replicated(landscape)
        for number, replicate in enumerate(replicates)
    ]
    return table(rows, metric="str", replicate=int, value=float, reason="str")
