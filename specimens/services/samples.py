"""Booking a sample with its specimens, and removing one that was booked by mistake."""

from collections import Counter
from collections.abc import Sequence
from itertools import count

from django.db import transaction
from django.db.models import Q

from specimens.access import require_write
from specimens.collation import fold
from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.models.people import User
from specimens.models.planning import PlannedTest
from specimens.models.projects import Project
from specimens.models.samples import Sample, shared_values
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.models.text_keys import matching
from specimens.services import casting, records, sets

SUGGESTED = 50
USUAL_WHEN_FRESH = {
    "air_pct": ("An air content", 0, 12, "%"),
    "temperature_c": ("A temperature", 2, 40, "°C"),
}


@transaction.atomic
def book(*, user: User, sample: Sample, plans: Sequence[casting.Plan], curing: str = "") -> Sample:
    """Store a new sample, with a set for each test and age. Its material may be new too.

    The sample P-012 gets the sets P-012-7d and P-012-28d, and the specimens P-012-1, P-012-2 and P-012-3.
    """
    require_write(user, sample)
    casting.require_some_specimens(plans)
    sample.code = sample.code or _new_code(sample.project)
    if sample.material and not sample.material.pk:
        sample.material = records.save(user=user, record=sample.material)
    records.save(user=user, record=sample)
    numbers, endings = count(1), Counter[str]()
    for kind, age_days, specimens in casting.replicates(plans):
        ending = f"{age_days:g}d" if age_days else kind
        endings[ending] += 1
        code = f"{sample.code}-{ending}" + (f"-{endings[ending]}" if endings[ending] > 1 else "")
        for specimen in specimens:
            specimen.code = f"{sample.code}-{next(numbers)}"
        new = SpecimenSet(code=code, sample=sample, curing=curing, **shared_values(sample))
        casting.register(user=user, specimen_set=new, specimens=specimens, kind=kind, age_days=age_days)
    return sample


def _new_code(project: Project) -> str:
    """Return a code that no sample has ever had, since the labels of a removed one may still lie about."""
    earlier = Sample.history.filter(project=project, history_type="+")
    codes = (sets.free_code(project, number) for number in count(earlier.count() + 1))
    return next(code for code in codes if not earlier.filter(code=code).exists())


def is_tested(sample: Sample) -> bool:
    """Say whether any specimen has a result, even a void one, or a creep test."""
    has_test = Q(results__isnull=False) | Q(creep_test__isnull=False)
    return Specimen.objects.filter(has_test, set__sample=sample).exists()


@transaction.atomic
def remove(*, user: User, sample: Sample, reason: str = "") -> None:
    """Delete a booking that was a mistake, with its sets, specimens and planned tests."""
    require_write(user, sample)
    specimens = records.lock_specimens(Q(set__sample=sample))
    if is_tested(sample):
        raise records.Conflict(f"Testing of {sample} has begun, so it is kept. Correct it instead.")
    plans = PlannedTest.objects.filter(specimen__in=specimens)
    # The last query runs last, since a sample that says nothing of its own goes with its last set.
    for rows in (plans, specimens.values(), sample.sets.all(), Sample.objects.filter(pk=sample.pk)):
        for record in rows:
            records.delete(user=user, record=record, reason=reason)


def warnings_of(sample: Sample) -> dict[str, str]:
    """Return what a person should confirm before the sample is stored, by the field that it is about."""
    warnings = {}
    others = Sample.objects.filter(matching("reference", sample.reference), project=sample.project_id)
    if sample.reference and (earlier := others.exclude(pk=sample.pk).first()):
        warnings["reference"] = f"Ticket {sample.reference} was booked before, as {earlier}."
    for name, (what, lowest, highest, unit) in USUAL_WHEN_FRESH.items():
        if (value := getattr(sample, name)) is not None and not lowest <= value <= highest:
            warnings[name] = f"{what} of {value:g} {unit} is outside the usual {lowest} to {highest} {unit}."
    return warnings


def have_same_ticket(one: Sample, other: Sample) -> bool:
    return bool(one.reference) and fold(one.reference) == fold(other.reference)


def product_named(project: Project, name: str) -> MixDesign | Material:
    """Return the mix's newest revision or the material of this name, or else a new material.

    The project's own go before those that all projects share.
    """
    for owner in (project, None):
        named = matching("name", name) & Q(project=owner)
        mix = MixDesign.objects.filter(named).order_by("revision").last()
        if found := mix or Material.objects.filter(named).first():
            return found
    return Material(project=project, name=name)


def product_names(project: Project) -> list[str]:
    """Return what a booking suggests: the names that the project's latest samples have, and its mixes."""
    latest = project.samples.order_by("-pk").values_list("mix__name", "material__name")[:SUGGESTED]
    mixes = MixDesign.objects.filter(project=project).order_by("-pk").values_list("name", flat=True)
    return list(dict.fromkeys([*(mix or material for mix, material in latest), *mixes[:SUGGESTED]]))
