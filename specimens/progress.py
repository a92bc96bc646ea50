"""How long-running work, such as an import or a training, reports its progress. No Django."""

import time
from collections.abc import Callable

Progress = Callable[[float, str], None]
"""A callback that gets the share done, from 0 to 1, and the present step. It may raise to cancel the work."""


def no_progress(share: float, message: str) -> None:
    """The callback of a caller who wants no reports."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Lets a step count from 0 to 1 while the whole goes from `start` to `end`."""
    return lambda share, message: progress(start + share * (end - start), message)


def throttled(progress: Progress, seconds: float) -> Progress:
    """Return a callback that passes a report on only if none was passed on for this many seconds."""
    last = time.monotonic()

    def report(share: float, message: str) -> None:
        nonlocal last
        if time.monotonic() - last > seconds:
            progress(share, message)
            last = time.monotonic()

    return report
