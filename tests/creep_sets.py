"""Creep sets whose specimens follow Findley's law exactly, to a chosen strain at 10 years."""

from datetime import timedelta

from django.utils import timezone

from specimens.models.creep import CreepTest, LoadLevel
from specimens.models.creep_methods import CreepMethod
from specimens.models.events import CreepEvent
from specimens.models.materials import Material
from specimens.models.people import User
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import events, readings, records, sets

DAYS = (7, 14, 32, 53, 90, 100, 122, 200, 304)
THICKNESS_MM = 50


def _manager():
    return User.objects.get(username="manager")


def strain_on(day, ten_years_pct):
    """At 25 years it is 12.1 % more than at 10."""
    return ten_years_pct * (0.4 + 0.6 * (day / 3650) ** 0.2 * (day >= 1))


def creep_set(project, stress_kpa, strains_pct, material="Board", last_day=122, days_ago=400, **options):
    """The options are a `method`, the specimens' `descriptors`, and `past` for undated tests of strain."""
    user, past = _manager(), options.get("past", False)
    if isinstance(material, str):
        known = Material.objects.filter(project=project, name=material).first()
        material = known or records.save(user=user, record=Material(project=project, name=material))
    size = {} if past else {"length_mm": 100, "width_mm": 100, "thickness_mm": THICKNESS_MM}
    specimens = [Specimen(**size, descriptors=options.get("descriptors", {})) for _ in strains_pct]
    made = SpecimenSet(project=project, material=material)
    sets.register(user=user, specimen_set=made, specimens=specimens)
    load, method = (
        LoadLevel(project=project, stress_kpa=stress_kpa),
        options.get("method", CreepMethod.default()),
    )
    if past:
        records.save(user=user, record=load)
        sets.add_past(
            user=user, tests=[CreepTest(specimen=one, load_level=load, method=method) for one in specimens]
        )
    else:
        sets.plan_creep(user=user, specimen_set=made, load=load, method=method)
    loaded_at = timezone.now().replace(microsecond=0) - timedelta(days=days_ago)
    entries = []
    for test, strain_pct in zip(members(made), strains_pct, strict=True):
        if not past:
            sets.start(user=user, test=test, loaded_at=loaded_at)
        for day in (day for day in (60 / 86400, *DAYS) if day <= last_day):
            value = round(strain_on(day, strain_pct) * (1 if past else THICKNESS_MM / 100), 6)
            entries.append(
                readings.ReadingEntry(
                    test.specimen.code, test.moment_at(24 * day), value, is_strain=past, from_elapsed=True
                )
            )
    if entries:
        readings.log(user=user, entries=entries)
    return made


def members(specimen_set):
    return list(CreepTest.objects.filter(specimen__set=specimen_set))


def edit(record, **values):
    record.refresh_from_db()
    for name, value in values.items():
        setattr(record, name, value)
    records.save(user=_manager(), record=record)


def happen(test, kind, day):
    event = CreepEvent(test=test, kind=kind, happened_at=test.moment_at(24 * day), why="As it went")
    events.record(user=_manager(), event=event)
