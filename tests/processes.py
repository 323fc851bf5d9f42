import time

import psutil


def survivors(processes, patience=30):
    """Those still running once they have had time to end."""
    deadline = time.monotonic() + patience
    while (alive := list(filter(_running, processes))) and time.monotonic() < deadline:
        time.sleep(0.1)
    return alive


def _running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
