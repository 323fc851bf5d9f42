"""The multi-start local search for SMAC's expected improvement.

SMAC 2.4.1's own counts an inactive variable, held as NaN, as changed in every neighbour. It
discards neighbours with several changes, and so never moves in a conditional space.
"""

from ConfigSpace import Configuration
from ConfigSpace.util import get_one_exchange_neighbourhood
from smac.acquisition.maximizer import AbstractAcquisitionMaximizer

MOST_STEPS = 10

Scored = tuple[float, Configuration]


class Climber(AbstractAcquisitionMaximizer):
    def _maximize(self, previous_configs: list[Configuration], n_points: int) -> list[Scored]:
        """The ends of the climbs, best first, then what they passed, and last what was tried."""
        drawn = [self._configspace.sample_configuration() for _ in range(n_points)]
        promising = self._sort_by_acquisition_value(previous_configs)[:n_points]
        starts = drawn + [configuration for _, configuration in promising]
        assert self._acquisition_function is not None
        climbing = list(zip(self._acquisition_function(starts)[:, 0], starts, strict=True))
        ends: list[Scored] = []
        passed: list[Scored] = []
        for _ in range(MOST_STEPS):
            higher: list[Scored] = []
            for here, around in zip(climbing, self._neighbourhoods(climbing), strict=True):
                passed += around
                best = max([here, *around], key=_value)
                (ends if best is here else higher).append(best)
            if not (climbing := higher):
                break
        ranked = [each for own in (ends + climbing, passed) for each in _best_first(own)]
        tried = set(map(_key, previous_configs))
        distinct = {_key(each[1]): each for each in ranked}
        return [distinct[key] for key in sorted(distinct, key=tried.__contains__)]

    def _neighbourhoods(self, points: list[Scored]) -> list[list[Scored]]:
        """Scored in one call, since the forest is slow to ask."""
        assert self._acquisition_function is not None
        around = [
            list(get_one_exchange_neighbourhood(point, seed=self._rng.randint(2**31)))
            for _, point in points
        ]
        values = iter(self._acquisition_function([each for own in around for each in own])[:, 0])
        return [[(next(values), each) for each in own] for own in around]


def _value(scored: Scored) -> float:
    return float(scored[0])


def _best_first(points: list[Scored]) -> list[Scored]:
    return sorted(points, key=_value, reverse=True)


def _key(configuration: Configuration) -> bytes:
    return configuration.get_array().tobytes()
