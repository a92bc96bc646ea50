"""Which results count together where no age was planned for them."""

from collections.abc import Collection, Iterable

from specimens.standards.rounding import half_up

# The usual ages of testing (1, 2, 3, 7, 14, 21, 28, 56 and 90 days) all lie further apart than this.
SAME_AGE_DAYS = 0.5
SAME_AGE_SHARE = 0.25


def rounded(age_days: float) -> float:
    return half_up(age_days, 1 if age_days >= 1 else 0.1)


def grouped(
    ages_days: Iterable[float], stated_days: Collection[float] = (), pooled: bool = False
) -> dict[float, float]:
    """For each true age, the age of its group. `stated_days` are those that a plan or a limit names.

    Rounding each age alone would split results that were taken minutes apart. So a group takes in all that
    follow its first result closely. If `pooled`, it goes on until results of a later stated age begin.
    """
    groups: list[list[float]] = []
    for age in sorted(ages_days):
        if groups and not _begins_group(age, groups[-1][0], stated_days, pooled):
            groups[-1].append(age)
        else:
            groups.append([age])
    found: dict[float, float] = {}
    for group in groups:
        names = [rounded(age) for age in group]
        found |= dict.fromkeys(group, next((name for name in names if name in stated_days), names[0]))
    return found


def _begins_group(age: float, first: float, stated_days: Collection[float], pooled: bool) -> bool:
    if rounded(age) == rounded(first):
        return False
    if rounded(age) in stated_days and rounded(first) in stated_days:
        return True
    is_stated = any(_are_close(age, stated) and not _are_close(first, stated) for stated in stated_days)
    return not _are_close(age, first) and (is_stated or not pooled)


def _are_close(one: float, other: float) -> bool:
    return abs(one - other) <= max(SAME_AGE_DAYS, SAME_AGE_SHARE * min(one, other))
