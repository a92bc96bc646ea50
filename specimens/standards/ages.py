"""A specimen's age at its test, and which results count together where no age was planned for them."""

from collections.abc import Collection
from datetime import datetime, time
from typing import NamedTuple

from specimens.standards.rounding import half_up

# The usual ages of testing (1, 2, 3, 7, 14, 21, 28, 56 and 90 days) all lie further apart than this.
SAME_AGE_DAYS = 0.5
SAME_AGE_SHARE = 0.25
DAY_S = 86_400


class Age(NamedTuple):
    """An age in days, and the bounds of the true one if a time of day is not known."""

    days: float
    least_days: float
    most_days: float

    def nearest(self, planned_days: float) -> float:
        """The possible age that is closest to the plan. A lab is not judged by a time that it never gave."""
        return min(max(planned_days, self.least_days), self.most_days)


def is_date_alone(local: datetime) -> bool:
    """A date with no time of day is stored as the midnight that begins it."""
    return local.time() == time.min


def between(cast_at: datetime, tested_at: datetime) -> Age:
    """Return the age from two local times. If either is a date alone, it counts whole calendar days."""
    days = (tested_at.timestamp() - cast_at.timestamp()) / DAY_S
    earlier, later = is_date_alone(cast_at), is_date_alone(tested_at)
    whole_days = float((tested_at.date() - cast_at.date()).days)
    return Age(whole_days if earlier or later else days, days - earlier, days + later)


def rounded(age_days: float) -> float:
    return half_up(age_days, 1 if age_days >= 1 else 0.1)


def grouped(
    ages_days: Collection[float], stated_days: Collection[float] = (), pooled: bool = False
) -> dict[float, float]:
    """Map each true age to the age of the group in which its result is judged.

    Rounding each age alone would split results that were taken minutes apart, so they are grouped:

    - `stated_days` are the ages that a plan or a limit names. Once any result has such an age, every result
      that is close to it belongs to it.
    - Any other group starts with its youngest result, and holds those that are close to that one.
    - With `pooled`, as for pulls, a group also holds later results, up to the next stated age.
    """
    met = {*stated_days} & {*ages_days, *map(rounded, ages_days)}
    found: dict[float, float] = {}
    first = name = 0.0
    for age in sorted(ages_days):
        if near := [stated for stated in met if _are_close(age, stated)]:
            first = name = min(near, key=lambda stated: (abs(stated - age), -stated))
        elif not found or _begins_group(age, first, stated_days, pooled):
            first, name = age, rounded(age)
        found[age] = name
    return found


def _begins_group(age: float, first: float, stated_days: Collection[float], pooled: bool) -> bool:
    is_stated = any(_are_close(age, stated) and not _are_close(first, stated) for stated in stated_days)
    return not _are_close(age, first) and (is_stated or not pooled)


def _are_close(one: float, other: float) -> bool:
    return abs(one - other) <= max(SAME_AGE_DAYS, SAME_AGE_SHARE * min(one, other))
