import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest

from pipescape.cli import main
from pipescape.cli.run import add_arguments, snakemake_settings
from pipescape.errors import ERROR_MARK
from pipescape.paths import ROOT

PIPESCAPE = sys.executable, "-c", "import sys, pipescape.cli; sys.exit(pipescape.cli.main())"
SNAKEMAKE = sys.executable, "-m", "snakemake", "--cores=1", "--snakefile", ROOT / "Snakefile"
TARGET = "results/datasets/monks.parquet"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def settings(*arguments):
    parser = argparse.ArgumentParser(allow_abbrev=False)
    add_arguments(parser)
    options, options.others = parser.parse_known_args(arguments)
    return snakemake_settings(options)[1]


def test_the_study_is_the_named_one_then_the_folders_then_the_default(tmp_path):
    assert not settings().configfile
    for name in ("study.yaml", "mine.yaml", "bare"):
        Path(name).write_text("seed: 1")
    assert settings().configfile == [tmp_path / "study.yaml"]
    assert settings("bare").configfile == [tmp_path / "bare"]
    assert settings("--configfile", "mine.yaml").configfile == [tmp_path / "mine.yaml"]
    late = settings("--cores", "3", "mine.yaml", "evaluate")
    assert (late.configfile, late.targets, late.cores) == (
        [tmp_path / "mine.yaml"],
        ["evaluate"],
        3,
    )


@pytest.mark.parametrize(
    "arguments",
    [
        "mine.yaml --cores 1 evaluate 1",
        "evaluate --cores 1 mine.yaml --keep-going 1",
        "mine.yaml --cores 1 --forcerun all -- evaluate 1",
    ],
)
def test_targets_may_stand_between_flags(arguments, tmp_path):
    Path("mine.yaml").write_text("seed: 1")
    found = settings(*arguments.split())
    assert (found.configfile, found.cores) == ([tmp_path / "mine.yaml"], 1)
    assert sorted(found.targets) == ["1", "evaluate"]


def test_all_cores_unless_told():
    assert settings().cores == len(os.sched_getaffinity(0))
    assert settings("--cores", "1").cores == 1
    assert settings("--jobs", "1").cores is None


def test_slurm_is_the_shipped_profile_unless_the_user_has_one():
    shipped = settings("--profile", "slurm")
    assert (shipped.executor, shipped.cores, shipped.rerun_incomplete) == ("slurm", None, True)
    Path("slurm").mkdir()
    Path("slurm/config.yaml").write_text("jobs: 7")
    assert settings("--profile", "slurm").jobs == 7


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.yaml"], "Cannot read the study absent.yaml"),
        (["broken.yaml"], "not valid YAML"),
        (["a.yaml", "b.yaml"], "Name one study"),
        (["absent.csv"], "absent.csv"),
        (["--target", "label"], "goes with a table"),
        (["--cors", "1"], "--cors is not a flag"),
    ],
)
def test_a_wrong_study_is_one_message(arguments, message, capsys):
    Path("broken.yaml").write_text("seed: [")
    assert main(["run", *arguments]) == 1
    error = capsys.readouterr().err
    assert message in error.partition(ERROR_MARK)[2]
    assert "Traceback" not in error


@pytest.mark.parametrize(
    "command", [(*PIPESCAPE, "run"), SNAKEMAKE], ids=["pipescape", "snakemake"]
)
def test_a_live_run_blocks_another_and_a_killed_one_does_not(command):
    with subprocess.Popen([*command, TARGET], stderr=subprocess.DEVNULL) as first:
        try:
            while not Path("results/logs/fetch_dataset/monks.log").exists():
                assert first.poll() is None
                time.sleep(0.01)
            psutil.Process(first.pid).suspend()
            second = subprocess.run([*command, TARGET, "-f"], capture_output=True, text=True)
            jobs = psutil.Process(first.pid).children(recursive=True)
        finally:
            first.kill()
    psutil.wait_procs(jobs, timeout=3)
    assert second.returncode == 1
    assert "cannot be locked" in second.stderr

    Path(TARGET).parent.mkdir(parents=True, exist_ok=True)
    Path(TARGET).write_text("half")
    assert subprocess.run([*command, TARGET]).returncode == 0
    assert Path(TARGET).read_bytes().startswith(b"PAR1")


@pytest.mark.thorough
def test_the_thesis_study_can_be_planned():
    command = *PIPESCAPE, "run", ROOT / "studies" / "thesis.yaml", "--dry-run", "--quiet", "rules"
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    counts = dict(words for line in done.stdout.splitlines() if len(words := line.split()) == 2)
    assert (counts["fetch_dataset"], counts["measure_landscape"]) == ("9", "36")


def test_a_study_runs_where_no_home_folder_can_be_written(tmp_path):
    """A folder under a file cannot be made, even by root."""
    Path("file").touch()
    Path("g.bnf").write_text("<S> ::= GaussianNB() | DecisionTreeClassifier()")
    Path("study.yaml").write_text(
        "datasets: [{name: iris, builtin: iris}]\nevaluation: {shards: 1}\n"
        "spaces: [{grammar: g.bnf, enumerate: true}]"
    )
    variables = {name: value for name, value in os.environ.items() if "XDG_" not in name}
    variables["HOME"] = str(tmp_path / "file" / "home")
    subprocess.run([*PIPESCAPE, "run", "evaluate"], env=variables, check=True)
    table = pd.read_parquet("results/landscapes/iris/g/evaluations.parquet")
    assert list(table.status) == ["ok", "ok"]
