"""Whether a reading fits the specimen's own curve. These checks question a value; they never refuse it."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from specimens.standards.findley import ROUNDING_MM, Rules, readings

# All limits here are heuristic. The first two allow for the gauge's resolution, in its divisions.
FALL_DIVISIONS = 3
RISE_DIVISIONS = 5
# Shares of the deformation so far that it may rise by: beyond its trend, and while it has no trend yet.
RISE_SHARE = 0.05
FIRST_RISE_SHARE = 0.15
# Real foams speed up as the seasons change, to several times their recent slope in log time.
TREND_FACTOR = 3
MIN_LOG_INTERVAL = 0.1  # in ln t; two readings closer than this differ by noise, which is no trend to project


def expected(
    hours: ArrayLike, deformation_mm: ArrayLike, at_hours: float, division_mm: float = Rules.gauge_division_mm
) -> tuple[float, float] | None:
    """The plausible range in mm of a reading at `at_hours`; None without an earlier one.

    With x the last reading, at the time t, and s the slope in ln t since the reading nearest to t / 2:

        low  = x − FALL_DIVISIONS · division
        high = x + RISE_DIVISIONS · division + RISE_SHARE · |x| + TREND_FACTOR · s · ln(at_hours / t)
    """
    t, x = readings(hours, deformation_mm)
    earlier = (t > 0) & (t <= at_hours)
    if not earlier.any():
        return None
    t, x = t[earlier], x[earlier]
    last_hours, last_mm = float(t[-1]), float(x[-1])
    rise_mm = FIRST_RISE_SHARE * abs(last_mm)
    if (before := t < last_hours).any():
        half = np.abs(np.log(t[before] / (last_hours / 2))).argmin()
        slope_mm = max(0.0, last_mm - float(x[half])) / max(math.log(last_hours / t[half]), MIN_LOG_INTERVAL)
        rise_mm = RISE_SHARE * abs(last_mm) + TREND_FACTOR * slope_mm * math.log(at_hours / last_hours)
    low = last_mm - FALL_DIVISIONS * division_mm - ROUNDING_MM
    return low, last_mm + rise_mm + RISE_DIVISIONS * division_mm


def falls(deformation_mm: ArrayLike, division_mm: float = Rules.gauge_division_mm) -> NDArray[np.bool_]:
    """For readings in time order under one load: which lie over three divisions below an earlier one."""
    x = np.asarray(deformation_mm, dtype=float)
    return np.fmax.accumulate(x) - x > FALL_DIVISIONS * division_mm + ROUNDING_MM
