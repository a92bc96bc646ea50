"""Casting or registering specimens for breaking tests, measuring them, and changing their plan."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q

from specimens.access import require_write
from specimens.breaking.registry import all_kinds
from specimens.models.people import User
from specimens.models.planning import PlannedTest
from specimens.models.results import Result
from specimens.models.specimens import SIZE, Specimen, SpecimenSet
from specimens.services import records, sets

MAX_SPECIMENS = 200


class ConfirmationRequired(ValidationError):
    """The value is implausible, and is stored only if the person confirms it."""


@dataclass(frozen=True)
class Plan:
    """The specimens to cast for one kind of test, one for each age. None stands for any age."""

    kind: str
    ages_days: Sequence[float | None]
    size: Mapping[str, float | None] = field(default_factory=dict)


@transaction.atomic
def cast(*, user: User, like: SpecimenSet, plans: Sequence[Plan]) -> list[SpecimenSet]:
    """Store the specimens in sets that are copies of `like`, and share one sample."""
    require_some_specimens(plans)
    made: list[SpecimenSet] = []
    for kind, age_days, specimens in replicates(plans):
        new = copy(like)
        if made:
            new.sample = made[0].sample
        made.append(register(user=user, specimen_set=new, specimens=specimens, kind=kind, age_days=age_days))
    return made


def require_some_specimens(plans: Sequence[Plan]) -> None:
    if not 0 < sum(len(plan.ages_days) for plan in plans) <= MAX_SPECIMENS:
        raise ValidationError(f"Plan 1 to {MAX_SPECIMENS} specimens.")


def replicates(plans: Sequence[Plan]) -> Iterator[tuple[str, float | None, list[Specimen]]]:
    """Yield the test, the age and the new specimens of each set, at their nominal size.

    Each test and age has its own set, so that a set's mean is that of replicates.
    """
    for plan in plans:
        is_nominal = any(plan.size.values())
        for age_days, count in Counter(plan.ages_days).items():
            yield (
                plan.kind,
                age_days,
                [Specimen(size_is_nominal=is_nominal, **plan.size) for _ in range(count)],
            )


@transaction.atomic
def register(
    *, user: User, specimen_set: SpecimenSet, specimens: Sequence[Specimen], kind: str, age_days: float | None
) -> SpecimenSet:
    """Store one set of replicates, and plan their test."""
    require_write(user, specimen_set)
    if specimen_set.mix_id and not specimen_set.cast_at:
        raise ValidationError({"cast_at": "Say when the mix was cast."})
    if kind not in (kinds := all_kinds()):
        raise ValidationError({"kind": f"The test must be one of {', '.join(kinds)}."})
    sets.register(user=user, specimen_set=specimen_set, specimens=specimens)
    for specimen in specimens:
        records.save(user=user, record=PlannedTest(specimen=specimen, kind=kind, age_days=age_days))
    return specimen_set


@transaction.atomic
def measure(
    *,
    user: User,
    specimen: Specimen,
    measured: Mapping[str, float | None],
    confirmed: bool = False,
    reason: str = "",
) -> Specimen:
    """Store a specimen's mass, its size, or both. Without a size, the one that it has is kept."""
    require_write(user, specimen)
    set_measured(specimen, measured)
    records.save(user=user, record=specimen, reason=reason or "Measured")
    if specimen.size_warning and not confirmed:
        raise ConfirmationRequired({"mass_g": specimen.size_warning})
    return specimen


def set_measured(specimen: Specimen, measured: Mapping[str, float | None]) -> None:
    """Give the specimen these values, without storing it. A mould's size is replaced whole or not at all."""
    if specimen.size_is_nominal and any(name in measured for name in SIZE):
        if missing := [name for name in SIZE if getattr(specimen, name) and name not in measured]:
            raise ValidationError(dict.fromkeys(missing, "Give the whole size."))
        specimen.size_is_nominal = False
    vars(specimen).update(measured)


@transaction.atomic
def change_age(*, user: User, specimen_set: SpecimenSet, age_days: float | None, reason: str) -> None:
    """Move all of a set's tests, so that they stay replicates. The limits for their age move with them."""
    require_write(user, specimen_set)
    records.lock_specimens(Q(set=specimen_set))
    plans = PlannedTest.objects.filter(specimen__set=specimen_set).select_related("specimen__set")
    moved = [one for one in plans if one.age_days != age_days]
    tested = set(Result.objects.live().filter(specimen__set=specimen_set).values_list("specimen", "kind"))
    if any((one.specimen_id, one.kind) in tested for one in moved):
        raise ValidationError(
            {"age_days": "A specimen of this set has been tested, so its planned age stays."}
        )
    kinds = all_kinds()
    left = {(one.key, plan.age_days) for plan in moved if plan.age_days for one in kinds[plan.kind].yields}
    for limits in specimen_set.specifications.select_related("property"):
        if (limits.property.key, limits.age_days) not in left:
            continue
        if specimen_set.specifications.filter(property=limits.property, age_days=age_days).exists():
            clash = f"{limits.property} would have two specifications at this age. Delete one first."
            raise ValidationError({"age_days": clash})
        limits.age_days = age_days
        records.save(user=user, record=limits, reason=reason)
    for planned in moved:
        planned.age_days = age_days
        records.save(user=user, record=planned, reason=reason)


@transaction.atomic
def cancel(*, user: User, planned: PlannedTest, reason: str = "") -> None:
    """Take a test off the due list. The specimen is kept, and a report names it with the reason."""
    require_write(user, planned)
    records.lock_specimens(Q(set=planned.specimen.set_id))
    if records.lock_unchanged(planned).done:
        raise records.Conflict(f"{planned.specimen} has been tested already.")
    records.delete(user=user, record=planned, reason=reason)
