"""How concrete gains strength with age, by EN 1992-1-1."""

from math import exp, sqrt

REFERENCE_DAYS = 28
# The ages that count as early, and those that count as the 28-day test.
EARLY_DAYS, FINAL_DAYS = (0.5, 21), (26, 31)
COEFFICIENTS = {"R": 0.20, "N": 0.25, "S": 0.38}  # s, for rapid, normal and slow cement
USUAL_CLASS = "N"


def share_of_28_days(age_days: float, cement_class: str = USUAL_CLASS) -> float:
    """f(t) / f(28) = exp(s (1 - sqrt(28 / t)))."""
    return exp(COEFFICIENTS[cement_class] * (1 - sqrt(REFERENCE_DAYS / age_days)))
