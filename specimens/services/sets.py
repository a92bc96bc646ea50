"""Registering specimens, and starting their creep tests."""

from collections.abc import Sequence
from datetime import datetime
from itertools import count

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet

from specimens.access import visible
from specimens.collation import SEPARATOR, fold, sort_key
from specimens.models.climate import Room
from specimens.models.creep import CreepTest, LoadLevel
from specimens.models.creep_methods import CreepMethod
from specimens.models.instruments import Instrument
from specimens.models.mixes import MixDesign
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.models.readings import GaugeSegment
from specimens.models.samples import Sample
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.models.text_keys import in_any_spelling, matching
from specimens.services import authorisations, curves, gauges, readings, records
from specimens.standards.findley import X0_SECONDS


@transaction.atomic
def register(*, user: User, specimen_set: SpecimenSet, specimens: Sequence[Specimen]) -> SpecimenSet:
    """Store a new set with its specimens, and give a code to whichever has none."""
    if specimen_set.mix_id:
        # Whoever is changing the recipe just now either finishes first, or finds it cast.
        records.lock(MixDesign, specimen_set.mix_id)
    project = specimen_set.project
    specimen_set.code = specimen_set.code or free_code(project, project.sets.count() + 1)
    records.save(user=user, record=specimen_set)
    add_specimens(user=user, specimen_set=specimen_set, specimens=specimens)
    return specimen_set


@transaction.atomic
def add_specimens(*, user: User, specimen_set: SpecimenSet, specimens: Sequence[Specimen]) -> None:
    """Store specimens in a set. Their numbers go on from all that the set has ever had."""
    earlier = Specimen.history.filter(set=specimen_set).order_by().values("id").distinct().count()
    for number, specimen in enumerate(specimens, start=earlier + 1):
        specimen.project, specimen.set = specimen_set.project, specimen_set
        specimen.code = specimen.code or f"{specimen_set.code}-{number}"
        records.save(user=user, record=specimen)


@transaction.atomic
def plan_creep(*, user: User, specimen_set: SpecimenSet, load: LoadLevel, method: CreepMethod) -> None:
    load = known_load(user=user, load=load)
    for specimen in specimen_set.specimens.all():
        records.save(user=user, record=CreepTest(specimen=specimen, load_level=load, method=method))


def known_load(*, user: User, load: LoadLevel) -> LoadLevel:
    """Return the project's load level with these values, and create it if there is none."""
    values = {name: getattr(load, name) for name in ("stress_kpa", "force_n", "weights_kg", "plate_kg")}
    return load.project.load_levels.filter(**values).first() or records.save(user=user, record=load)


@transaction.atomic
def start(
    *,
    user: User,
    test: CreepTest,
    loaded_at: datetime,
    gauge: GaugeSegment | None = None,
    gauge_at_60_s_mm: float | None = None,
) -> CreepTest:
    """Put a specimen under its load. Without `gauge`, one that counts up from zero is assumed."""
    if test.is_started:
        raise records.Conflict(f"The test of {test.specimen} has been started already.")
    authorisations.require_for_creep(user, test)
    test.loaded_at, test.state = loaded_at, CreepTest.State.RUNNING
    test.room = test.room or Room.only_one()
    records.save(user=user, record=test, reason="Test started")
    gauge = gauge or GaugeSegment()
    gauge.test = test
    records.save(user=user, record=gauge)
    if gauge_at_60_s_mm is not None:
        if error := curves.direction_error(test, gauge.deformation_of(gauge_at_60_s_mm)):
            raise ValidationError({"value_mm": error})
        _log_at_60_s(user, test, gauge_at_60_s_mm, from_gauge=True)
    return test


@transaction.atomic
def add_past(*, user: User, tests: Sequence[CreepTest]) -> list[GaugeSegment]:
    """Store new tests that have ended, and return their gauge settings. They get no room and no end time."""
    for test in tests:
        test.is_past, test.state = True, CreepTest.State.ENDED
    records.create_all(user=user, model=CreepTest, new=tests)
    settings = [GaugeSegment(test=test) for test in tests]
    records.create_all(user=user, model=GaugeSegment, new=settings)
    records.mark_changed(Q(set__in={test.specimen.set_id for test in tests}))
    return settings


@transaction.atomic
def correct_loading(*, user: User, test: CreepTest, loaded_at: datetime, reason: str) -> None:
    """Correct the loading time, or give a past test one.

    Readings that were given as times under load move with it. So does the one at 60 s, which gives X0.
    """
    records.lock_unchanged(test)
    first = test.readings.live().filter(observed_at=_at_60_s(test), from_elapsed=False).first()
    if first:
        readings.void(user=user, reading=first, reason=reason)
    has_moved = readings.move_with_loading(test, loaded_at)
    test.loaded_at = loaded_at
    records.save(user=user, record=test, reason=reason)
    if has_moved:
        gauges.rebuild(user, test, reason)
    if first:
        _log_at_60_s(user, test, first.value_mm, from_gauge=first.from_gauge, is_strain=first.is_strain)


def rig_warning(*, user: User, test: CreepTest) -> str:
    """Return a warning if another test in the same room uses this rig, or else an empty text."""
    others = _other_active_tests(test).filter(matching("rig", test.rig))
    if test.room_id:
        others = others.filter(Q(room=test.room_id) | Q(room=None))
    return _in_use(user, f"Rig {test.rig}", others.first() if test.rig else None)


def gauge_warning(*, user: User, test: CreepTest, instrument: Instrument | None) -> str:
    """Return a warning if another test uses this gauge, or else an empty text."""
    if instrument is None:
        return ""
    others = _other_active_tests(test).filter(segments__instrument=instrument).prefetch_related("segments")
    holder = next((one for one in others if one.gauge.instrument_id == instrument.pk), None)
    return _in_use(user, f"Gauge {instrument}", holder)


def _other_active_tests(besides: CreepTest) -> QuerySet[CreepTest]:
    states = [CreepTest.State.RUNNING, CreepTest.State.RECOVERING]
    return CreepTest.objects.filter(state__in=states).exclude(pk=besides.pk)


def _in_use(user: User, what: str, holder: CreepTest | None) -> str:
    if holder is None:
        return ""
    is_visible = visible(user, CreepTest).filter(pk=holder.pk).exists()
    return f"{what} is in use by {holder.specimen if is_visible else 'a test of another project'}."


def _at_60_s(test: CreepTest) -> datetime:
    return test.moment_at(X0_SECONDS / 3600)


def _log_at_60_s(
    user: User, test: CreepTest, value_mm: float, *, from_gauge: bool, is_strain: bool = False
) -> None:
    entry = readings.ReadingEntry(test.specimen.code, _at_60_s(test), value_mm, from_gauge, is_strain)
    readings.log(user=user, entries=[entry], typed=True)


def free_code(project: Project, first_number: int) -> str:
    """Return a code that no sample or set has, and that no specimen's code starts with."""
    # The lock makes two people who register at once take turns.
    records.lock(Project, project.pk)
    codes = (f"{project.code}-{number:03}" for number in count(first_number))
    return next(code for code in codes if not _is_taken(code))


def _is_taken(code: str) -> bool:
    return (
        Sample.objects.filter(in_any_spelling("code", code)).exists()
        or SpecimenSet.objects.filter(code_key__startswith=sort_key(code)).exists()
        or Specimen.objects.filter(code_key__contains=SEPARATOR + fold(f"{code}-")).exists()
    )
