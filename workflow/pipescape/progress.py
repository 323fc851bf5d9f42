"""Progress and time left, for a terminal or for jobs that share one."""

from typing import TextIO

from tqdm import tqdm

LINE_EVERY_SECONDS = 20


class Lines:
    """Turns a bar's redraws into lines, which stay readable when several jobs print at once."""

    def __init__(self, *streams: TextIO) -> None:
        self._streams = streams

    def write(self, text: str) -> None:
        if line := text.strip():
            for stream in self._streams:
                print(line, file=stream, flush=True)


def bar(total: int, unit: str = "pipeline", enabled: bool = True) -> tqdm:
    """Shown once the work has taken a few seconds."""
    return tqdm(total=total, unit=unit, delay=3, smoothing=0.02, disable=not enabled)


def lines(description: str, total: int, unit: str, *streams: TextIO) -> tqdm:
    return tqdm(
        desc=description,
        total=total,
        unit=unit,
        file=Lines(*streams),  # type: ignore[call-overload]
        bar_format="{desc}: {n:,.0f} of {total:,} {unit}s in {elapsed}, about {remaining} left",
        delay=LINE_EVERY_SECONDS,
        mininterval=LINE_EVERY_SECONDS,
        maxinterval=10 * LINE_EVERY_SECONDS,
        miniters=0,
        smoothing=0.1,
    )
