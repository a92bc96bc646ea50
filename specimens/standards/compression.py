"""Compressive strength by EN 12390-3 and ASTM C39."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from specimens.standards.rounding import half_up

Pairs = Sequence[Sequence[float]]

# Length over diameter, and its factor. EN 12390-3 has none.
ASTM_C39_FACTORS = ((1.0, 0.87), (1.25, 0.93), (1.5, 0.96), (1.75, 0.98))
FACTORS_STATED_MPA = (14, 41)  # the strengths for which ASTM C39 states its factors
# Planned age in days, and the hours by which it may be missed.
AGE_WINDOWS = ((1, 0.5), (3, 2), (7, 6), (28, 20), (90, 48))
OTHER_AGE_SHARE = 0.02  # the window of an age that is not listed, as a share of it
OUTSIDE_WINDOW = "outside the window of"  # Stored flags are found by these words.


@dataclass(frozen=True)
class Strength:
    """`mpa` is corrected for shape and unrounded."""

    mpa: float
    shape_factor: float
    flags: tuple[str, ...]


def strength(
    peak_force_n: float,
    area_mm2: float,
    length_to_diameter: float | None = None,
    factors: Pairs = (),
) -> Strength:
    """Peak force over measured area. A cylinder is corrected only if the method has `factors`."""
    if not (0 < peak_force_n < math.inf and 0 < area_mm2 < math.inf):
        raise ValueError("The peak force and the loaded area must be above zero.")
    factor = 1.0 if length_to_diameter is None else shape_factor(length_to_diameter, factors)
    measured_mpa = peak_force_n / area_mm2
    low, high = FACTORS_STATED_MPA
    flags = []
    if factor != 1 and not low <= measured_mpa <= high:
        flags.append(f"The shape factor {factor:.3f} is stated for {low} to {high} MPa only.")
    return Strength(factor * measured_mpa, factor, tuple(flags))


def shape_factor(length_to_diameter: float, factors: Pairs = ASTM_C39_FACTORS) -> float:
    """Linear interpolation in `factors`, at the ratio rounded to 0.01; 1 above the table."""
    if not factors:
        return 1.0
    ratios, values = zip(*sorted(map(tuple, factors)), strict=True)
    ratio = half_up(length_to_diameter, 0.01)
    if ratio < ratios[0]:
        raise ValueError(
            f"The length is {ratio:g} times the diameter; the method needs at least {ratios[0]:g}."
        )
    return float(np.interp(ratio, ratios, values, right=1.0))


def age_window_hours(planned_days: float, windows: Pairs = AGE_WINDOWS) -> float:
    """How far from its planned age a specimen may be broken; 2 % of an age that is not listed."""
    return next(
        (hours for days, hours in windows if days == planned_days), OTHER_AGE_SHARE * 24 * planned_days
    )


def age_flag(
    age_hours: float, planned_days: float, windows: Pairs = AGE_WINDOWS, at_least: bool = False
) -> str | None:
    window_hours = age_window_hours(planned_days, windows)
    off_hours = round(age_hours - 24 * planned_days, 6)
    if abs(off_hours) <= window_hours:
        return None
    return (
        f"Broken {'at least ' * at_least}{abs(off_hours):.1f} h {'late' if off_hours > 0 else 'early'}, "
        f"{OUTSIDE_WINDOW} {planned_days:g} d ± {window_hours:g} h."
    )


def peak_force(load_curve: ArrayLike) -> float:
    """The largest force of a machine's curve, in its unit, whichever sign the machine gives compression."""
    force = np.abs(np.asarray(load_curve, dtype=float))
    force = force[np.isfinite(force)]
    if force.size < 2 or np.ptp(force) == 0:
        raise ValueError("The load curve shows no rise in force. Check that the force column was chosen.")
    return float(force.max())
