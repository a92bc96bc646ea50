"""Heuristics for a slip in what was typed at the press. They question a value, and never refuse it."""

import statistics
from collections.abc import Sequence

from specimens.standards.verdicts import summarise

MAX_DENSITY_RANGE_PCT = 10.0  # of the mean, among the specimens of one sample
MAX_OFF_MOULD = 0.05  # as a share of a side or a diameter
# Far wider than any failing concrete, so that only a slip of a digit or a unit is questioned.
SHARES_OF_CLASS = (0.2, 4.0)
HARDENED_DAYS = 3  # A younger concrete may have next to no strength.


def stands_apart(value: float, others: Sequence[float], max_range_pct: float | None) -> bool:
    """Whether the values' range is too wide, and this one is to blame. Of only two, both are."""
    summary = summarise([value, *others], max_range_pct)
    if not (summary and summary.flags and max_range_pct):
        return False
    return 100 * abs(value - statistics.median([value, *others])) > summary.mean * max_range_pct / 2


def is_off_mould(measured_mm: float, mould_mm: float) -> bool:
    return abs(measured_mm - mould_mm) > MAX_OFF_MOULD * mould_mm


def is_far_from_class(strength_mpa: float, class_mpa: float, age_days: float) -> bool:
    low, high = SHARES_OF_CLASS
    return strength_mpa > high * class_mpa or (strength_mpa < low * class_mpa and age_days >= HARDENED_DAYS)
