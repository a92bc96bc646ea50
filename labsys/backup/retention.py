"""Which nightly backups are kept.

The rule counts backups and never looks at today's date. So a lab that was off for a year, or whose clock has
jumped, loses no more than it would on any other night.
"""

from collections.abc import Sequence
from datetime import datetime

LATEST, DAYS, WEEKS, MONTHS = 3, 7, 4, 12
RULE = (
    f"the latest {LATEST}, and the last one of each of the latest {DAYS} days, {WEEKS} weeks and "
    f"{MONTHS} months that have one"
)


def kept(times: Sequence[datetime]) -> set[int]:
    """Take the backups' local times, the latest first, and return the positions of those to keep."""
    positions = set(range(len(times))[:LATEST])
    for period, count in {"%Y-%m-%d": DAYS, "%G-%V": WEEKS, "%Y-%m": MONTHS}.items():
        last_of: dict[str, int] = {}
        for position, time in enumerate(times):
            last_of.setdefault(time.strftime(period), position)
        positions.update(list(last_of.values())[:count])
    return positions
