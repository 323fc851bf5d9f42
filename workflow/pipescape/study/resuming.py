"""Clear away what a killed run left behind: Snakemake's locks, and jobs in SLURM's queue."""

import fcntl
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

STATE = Path(".snakemake")
CANCEL_SECONDS = 120


def enter_folder() -> bool:
    """Whether no other run is alive in the working directory; if so, its locks are removed.

    Every run shares a lock on one file, which the kernel releases however the run ends. Where the
    file system has no such locks, Snakemake's own stay.
    """
    alone = False
    with suppress(OSError):
        STATE.mkdir(exist_ok=True)
        presence = os.open(STATE / "alive", os.O_RDWR | os.O_CREAT, 0o666)
        with suppress(BlockingIOError):
            fcntl.flock(presence, fcntl.LOCK_EX | fcntl.LOCK_NB)
            alone = True
            for lock in STATE.glob("locks/*.lock"):
                lock.unlink()
        fcntl.flock(presence, fcntl.LOCK_SH)
    return alone


def cancel_abandoned_jobs() -> None:
    """SLURM jobs outlive a killed run, and would write the files that this run is about to."""
    logs = (STATE / "slurm_logs").resolve()
    if logs.is_dir() and shutil.which("squeue") and (jobs := _jobs_logging_to(logs)):
        print(f"Cancelling the SLURM jobs of an earlier run: {' '.join(jobs)}", file=sys.stderr)
        subprocess.run(["scancel", *jobs], check=False)
        deadline = time.monotonic() + CANCEL_SECONDS
        while _jobs_logging_to(logs) and time.monotonic() < deadline:
            time.sleep(2)


def _jobs_logging_to(folder: Path) -> list[str]:
    command = ["squeue", "--me", "--noheader", "--Format=JobID:30,StdOut:4096"]
    lines = subprocess.run(command, capture_output=True, text=True, check=False).stdout.splitlines()
    return [line.split()[0] for line in lines if f" {folder}/" in line]
