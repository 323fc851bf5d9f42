"""Run the workflow from nothing, and count all that it costs."""

import os
import resource
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil
import yaml

from pipescape.paths import ROOT

OFF = {"samples": {"count": 0}, "walks": {"count": 0}, "optimizers": {"names": []}}


@dataclass
class JobCost:
    name: str
    """The rule and its wildcards, joined by slashes."""
    own_seconds: float = 0.0
    worker_seconds: float = 0.0
    peak_mb: float = 0.0


@dataclass
class Cost:
    cpu_seconds: float
    wall_seconds: float
    jobs: list[JobCost] = field(repr=False)


def run_workflow(
    folder: Path, study: dict[str, Any], cores: int, *targets: str, compiling: bool = True
) -> Cost:
    """If `compiling`, kernels are kept in `folder` too, so a new folder pays for compiling them."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "study.yaml").write_text(yaml.safe_dump(OFF | study))
    command = [sys.executable, "-m", "snakemake", *targets, "--snakefile", str(ROOT / "Snakefile")]
    command += ["--configfile", "study.yaml", "--cores", str(cores)]
    kernels = {"NUMBA_CACHE_DIR": str(folder.resolve() / "compiled")} if compiling else {}
    environment = os.environ | kernels
    cpu, wall = children_seconds(), time.monotonic()
    jobs: dict[str, JobCost] = {}
    with (folder / "snakemake.log").open("a") as log:
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        while process.poll() is None:
            _observe(process.pid, jobs)
            time.sleep(0.25)
    if process.returncode:
        raise SystemExit(f"The workflow failed: see {folder / 'snakemake.log'}")
    return Cost(children_seconds() - cpu, time.monotonic() - wall, list(jobs.values()))


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _observe(pid: int, jobs: dict[str, JobCost]) -> None:
    """Each job, known by its open log, as last seen: up to a quarter of a second short."""
    with suppress(psutil.Error):
        for process in psutil.Process(pid).children(recursive=True):
            for file in process.open_files():
                if name := file.path.partition("/results/logs/")[2].removesuffix(".log"):
                    job = jobs.setdefault(name, JobCost(name))
                    own = process.cpu_times()
                    workers = sum(sum(p.cpu_times()[:4]) for p in process.children(True))
                    job.own_seconds = own.user + own.system
                    job.worker_seconds = max(job.worker_seconds, sum(own[2:4]) + workers)
                    job.peak_mb = max(job.peak_mb, process.memory_info().rss / 2**20)
