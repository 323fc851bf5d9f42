"""However a run is stopped, running it again ends with the tables of an undisturbed one."""

import os
import random
import signal
import time
from contextlib import suppress

import psutil
import pytest

from pipescape.engine.engine import SAVE_EVERY_SECONDS
from tests.deployment.runs import assert_same_tables
from tests.processes import survivors
from tests.study.bench import METRICS, STUDY, Bench

SECONDS = 0.05
TEMPLATE = 4
"""Generations from Snakemake: the jobs' server, a job, its own server, a worker's template."""


def stop(process, how):
    family = psutil.Process(process.pid).children(recursive=True)
    if how == "worker":
        for child in family[::-1]:
            with suppress(psutil.Error):
                if len(child.parents()) - len(psutil.Process(process.pid).parents()) >= TEMPLATE:
                    child.kill()
                    break
    elif how == "run":
        process.kill()
    elif how == "terminate":
        process.terminate()
    else:
        os.killpg(process.pid, signal.SIGINT if how == "ctrl-c" else signal.SIGKILL)
    output = process.communicate()[0]
    assert survivors(family) == []
    assert how != "worker" or process.returncode == 0, output


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    """The tables to end with, and how long they take."""
    bench = Bench.create(tmp_path_factory.mktemp("undisturbed"))
    started = time.monotonic()
    bench.run(METRICS, cores=2)
    return bench, time.monotonic() - started


WAYS = ["run", "everything", "worker", "run", "everything"] * 4 + ["ctrl-c", "terminate"]
THOROUGH = pytest.mark.thorough


@pytest.mark.parametrize(
    ("seed", "how"),
    [pytest.param(seed, how, marks=[THOROUGH] * (seed > 0)) for seed, how in enumerate(WAYS)],
)
def test_a_stop_at_a_random_moment(undisturbed, fresh, seed, how):
    reference, seconds = undisturbed
    process = fresh.start(METRICS, cores=2)
    time.sleep(random.Random(seed).uniform(0.02, 0.9) * seconds)
    if process.poll() is None:
        stop(process, how)
    fresh.run(METRICS, cores=2)
    assert_same_tables(fresh.folder, reference.folder)


@pytest.mark.parametrize("how", ["everything", "ctrl-c", pytest.param("run", marks=THOROUGH)])
def test_a_stop_in_a_long_job_loses_seconds_of_work(fresh, how):
    kept = round(SAVE_EVERY_SECONDS / SECONDS)
    grammar = f"<S> ::= traced.Cut(at=RANDINT(1, {kept}), seconds={SECONDS})"
    (fresh.folder / "whole.bnf").write_text(grammar)
    fresh.configure(spaces=STUDY["spaces"][:1])
    process = fresh.start("evaluate")
    while len(fresh.fits()) < 1.4 * kept:
        assert process.poll() is None
        time.sleep(0.1)
    stop(process, how)
    assert len(fresh.fits()) < 2 * kept
    fresh.run("evaluate")
    assert len(set(fresh.fits())) == 2 * kept
    assert len(fresh.fits()) - 2 * kept <= kept + 10
    assert set(fresh.table("landscapes/own/whole/evaluations").status) == {"ok"}
