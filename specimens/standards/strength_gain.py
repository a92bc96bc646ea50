"""How concrete gains strength with age, by EN 1992-1-1."""

from math import exp, sqrt

from specimens.standards.ages import Age
from specimens.standards.compression import Pairs, age_flag

REFERENCE_DAYS = 28
# The ages that count as early, and those that count as the 28-day test.
EARLY_DAYS, FINAL_DAYS = (0.5, 21), (26, 31)
COEFFICIENTS = {"R": 0.20, "N": 0.25, "S": 0.38}  # s, for rapid, normal and slow cement
USUAL_CLASS = "N"
YOUNGEST_DAYS = 0.01  # The curve is zero at the moment of casting.


def share_of_28_days(age_days: float, cement_class: str = USUAL_CLASS) -> float:
    """f(t) / f(28) = exp(s (1 - sqrt(28 / t)))."""
    return exp(COEFFICIENTS[cement_class] * (1 - sqrt(REFERENCE_DAYS / age_days)))


def bounds_at(specified_days: float, mpa: float, age: Age | None, windows: Pairs) -> tuple[float, float]:
    """Return the least and the most that a specimen would have given at the specified age.

    Within its age window, both are its strength. Outside, it has gained anything from nothing to what slow
    cement gains between the two ages.
    """
    if not (age and age_flag(24 * age.nearest(specified_days), specified_days, windows)):
        return mpa, mpa
    specified, tested = (
        share_of_28_days(max(days, YOUNGEST_DAYS), "S") for days in (specified_days, age.days)
    )
    moved = mpa * specified / tested
    return min(mpa, moved), max(mpa, moved)
