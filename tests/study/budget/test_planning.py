import random

import pytest

from pipescape.study.budget.allocation import Demand, allocate, narrowed
from pipescape.study.budget.history import STREAM, Piece
from pipescape.study.budget.outlook import outlook_rows, sentences
from pipescape.study.budget.records import Allotment, Done
from pipescape.study.budget.replay import carried_out
from pipescape.study.costs import Machine
from tests.study.budget.simulation import Simulation, Truth

CHEAP, COSTLY, FLAT = ("a", "cheap"), ("b", "costly"), ("a", "flat")
MIXED = {CHEAP: Truth(0.02), COSTLY: Truth(0.5), FLAT: Truth(0.02, spread=0.05)}


def total_width(demands, shares):
    return sum(narrowed(d.width, d, own) for d, own in zip(demands, shares, strict=True))


@pytest.mark.parametrize("seed", range(20))
def test_no_other_division_narrows_the_intervals_more(seed):
    chance = random.Random(seed)
    demands = [Demand(*(10 ** chance.uniform(0, 2) for _ in range(3))) for _ in range(4)]
    seconds = chance.uniform(0.1, 0.9) * sum(demand.most for demand in demands)
    shares = allocate(demands, seconds)
    assert sum(shares) == pytest.approx(seconds)
    assert all(0 <= own <= d.most for own, d in zip(shares, demands, strict=True))
    for _ in range(50):
        other, (giver, taker) = list(shares), chance.sample(range(4), 2)
        moved = chance.random() * min(other[giver], demands[taker].most - other[taker])
        other[giver], other[taker] = other[giver] - moved, other[taker] + moved
        assert total_width(demands, shares) <= total_width(demands, other) + 1e-9


@pytest.mark.parametrize("seconds", [60, 600, 20_000])
@pytest.mark.parametrize("clock", ["cpu", "wall"])
@pytest.mark.parametrize("slots", [1, 4])
def test_a_study_ends_near_its_budget(clock, seconds, slots):
    study = Simulation(MIXED, Machine(slots))
    assert study.run(budget={f"{clock}_seconds": seconds}).ending == "spent"
    assert getattr(study.spent, clock) == pytest.approx(seconds, rel=0.1)


def test_a_queue_counts_against_the_clock():
    study = Simulation(MIXED, Machine(20, is_cluster=True), waiting=60)
    study.run(budget={"wall_seconds": 1800})
    assert study.spent.wall == pytest.approx(1800, rel=0.1)


def test_time_goes_where_it_narrows_most():
    study = Simulation(MIXED)
    study.run(budget={"cpu_seconds": 3000})
    own = study.history.landscapes
    # The optimum gives draws in proportion to (spread / price)^(2/3).
    assert own[CHEAP].draws / own[FLAT].draws == pytest.approx(4, rel=0.1)
    assert own[CHEAP].draws / own[COSTLY].draws == pytest.approx(8, rel=0.1)


@pytest.mark.parametrize("share", [0.1, 0.5])
def test_optimizers_get_their_share(share):
    study = Simulation(MIXED)
    study.run(budget={"cpu_seconds": 1000, "search_share": share})
    history = study.history
    spent = history.seconds("optimizers") / history.seconds("optimizers", "pairs")
    assert spent == pytest.approx(share, rel=0.3)


@pytest.mark.parametrize("budget", [{}, {"cpu_seconds": 100_000}])
def test_a_landscape_at_its_precision_gets_no_more(budget):
    study = Simulation(MIXED)
    assert study.run(budget=budget, precision={"neutrality": 0.02}).ending == "precise"
    draws = {key: own.draws for key, own in study.history.landscapes.items()}
    assert draws[FLAT] == 60
    assert 400 <= draws[CHEAP] <= 450 and 400 <= draws[COSTLY] <= 450


def test_a_space_is_enumerated_only_where_that_is_cheaper():
    shared, unshared = ("a", "shared"), ("a", "unshared")
    truths = {
        shared: Truth(0.05, size=50_000, enumeration=40),
        unshared: Truth(0.05, size=50_000, enumeration=2500),
    }
    study = Simulation(truths)
    study.run(budget={"cpu_seconds": 600})
    own = study.history.landscapes
    assert own[shared].is_enumerated and not own[unshared].is_enumerated
    assert own[unshared].seconds("space") < 30
    assert not own[unshared].files("space", "evaluations")


@pytest.mark.parametrize(("enumeration", "exact"), [(3, True), (3000, False)])
def test_a_first_block_that_paid_for_compiling_does_not_decide(enumeration, exact):
    small = Truth(0.02, size=1701, enumeration=enumeration, compiling=3)
    study = Simulation({CHEAP: small, COSTLY: Truth(0.1)})
    study.run(budget={"cpu_seconds": 60 if exact else 2000})
    own = study.history.landscapes[CHEAP]
    assert own.is_enumerated == exact
    assert own.draws < 1701 if exact else len({piece.round for piece in own.of("space")}) <= 3


@pytest.mark.parametrize(("budget", "exact"), [({"cpu_seconds": 100}, False), ({}, True)])
def test_a_declared_enumeration_is_made_if_the_budget_allows(budget, exact):
    study = Simulation({CHEAP: Truth(0.02, size=50_000, enumeration=500, declared=True)})
    study.run(budget=budget, precision={"neutrality": 0.05})
    assert study.history.landscapes[CHEAP].is_enumerated == exact


def test_a_larger_budget_goes_on_with_every_stream():
    study = Simulation(MIXED, Machine(4))
    study.run(budget={"cpu_seconds": 300})
    before = study.history.landscapes[CHEAP].draws
    study.run(budget={"cpu_seconds": 1500})
    assert study.spent.cpu == pytest.approx(1500, rel=0.1)
    parts = [piece.done.allotment for piece in study.history.landscapes[CHEAP].of("pairs")]
    numbers = [n for part in parts for n in range(part.first, part.first + part.draws)]
    assert len(set(numbers)) == len(numbers) > 3 * before
    assert max(numbers) > STREAM
    assert all(number % STREAM == 0 or number - 1 in {*numbers} for number in numbers[::50])


def test_the_outlook_is_what_a_larger_budget_gives():
    study = Simulation(MIXED)
    last = study.run(budget={"cpu_seconds": 500})
    rows = outlook_rows(study.needs, last)
    study.run(budget={"cpu_seconds": 5000})
    for row in rows:
        reached = study.half_widths((row["dataset"], row["space"]))[row["metric"]]
        assert row["half_width_10x"] == pytest.approx(reached, rel=0.1)


def test_only_landscapes_that_need_more_time_are_named_and_the_costliest_first():
    study = Simulation(MIXED)
    study.run(budget={"cpu_seconds": 500})
    needs = {"precise": 0, "cheap": 10, "costly": 50, "unknown": None}
    rows = [
        {"dataset": "d", "space": space, "metric": "neutrality", "state": "open"}
        | dict.fromkeys(["half_width_2x", "half_width_10x"], 0.01)
        | {"half_width": None if more is None else 0.03, "cpu_seconds_to_target": more}
        for space, more in needs.items()
    ]
    said = " ".join(sentences(rows, study.needs, study.history.rounds))
    assert "for costly on d and cheap on d, fits need about 60 s more" in said


def test_too_small_a_budget_gives_the_least_study_and_says_so():
    study = Simulation(MIXED)
    last = study.run(budget={"cpu_seconds": 1})
    assert len(study.history.rounds) == 2
    assert all(own.draws and own.trials for own in study.history.landscapes.values())
    said = sentences(outlook_rows(study.needs, last), study.needs, study.history.rounds)
    assert "too small" in said[0]


def test_a_landscape_whose_first_draw_never_finishes_is_named():
    study = Simulation({COSTLY: Truth(0.5)}, searches=False)
    last = study.run(budget={"cpu_seconds": 20})
    given_up = Allotment(space="costly", stage="pairs")
    study.history.landscapes[COSTLY].pieces[:] = [
        Piece(number, "", Done(allotment=given_up, seconds=lost, lost_seconds=lost))
        for number, lost in enumerate([9, 4], 1)
    ]
    said = sentences([], study.needs, [last])
    assert "costly on b stop at a pipeline" in said[-1]


def test_the_recorded_plan_has_counts_and_no_times():
    study = Simulation(MIXED)
    study.run(budget={"cpu_seconds": 500})
    rounds = carried_out(study.history)
    parts = [part for each in rounds for job in each.jobs for part in job.allotments]
    assert not any(part.seconds or part.run_seconds for part in parts)
    own = study.history.landscapes.values()
    assert sum(part.draws for part in parts) == sum(each.draws for each in own)
    assert sum(sum(part.trials) for part in parts) == sum(each.trials for each in own)
