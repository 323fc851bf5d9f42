import json
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.deployment.runs import PIPESCAPE, assert_same_tables, call

pytestmark = pytest.mark.slurm

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("slurm")


@pytest.fixture(scope="module")
def jobs(study, folder):
    command = sys.executable, HERE / "disturbed.py", PIPESCAPE, "run", study
    return json.loads(call(HERE / "cluster.sh", *command, cwd=folder))


def test_a_disturbed_study_gives_the_local_tables(jobs, folder, reference):
    assert_same_tables(folder, reference)


def test_a_cancelled_job_is_retried_with_twice_the_memory_and_time(jobs):
    first, second = jobs["cancelled"], jobs["retried"]
    assert first["state"] == "CANCELLED"
    assert int(second["memory"].removesuffix("M")) == 2 * int(first["memory"].removesuffix("M"))
    assert pd.Timedelta(second["time"]) == 2 * pd.Timedelta(first["time"])


def test_a_running_job_outlives_a_killed_snakemake(jobs):
    assert jobs["retried"]["state"] == "COMPLETED"


def test_resuming_cancels_what_the_killed_run_left_in_the_queue(jobs):
    assert jobs["queued"]["state"] == "CANCELLED"


def test_downloads_and_trivial_steps_stay_on_the_login_node(jobs):
    submitted = " ".join(job["rule"] for job in jobs["all"])
    assert "merge_evaluations" in submitted
    for rule in ("fetch_dataset", "split_dataset", "expand_grammar", "draw_samples"):
        assert rule not in submitted
