"""A simulated project that shows the bench's day: readings due, mishaps, climate and calibrations."""

import math
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.utils import timezone

from specimens.models.climate import Room
from specimens.models.creep import CreepTest, LoadLevel
from specimens.models.creep_methods import CreepMethod
from specimens.models.events import CreepEvent
from specimens.models.instruments import Calibration, Instrument
from specimens.models.materials import Material
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.models.readings import GaugeSegment
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import climate, events, notes, readings, records, sets
from specimens.standards import schedules

EventKind, UP, DOWN = CreepEvent.Kind, GaugeSegment.Direction.UP, GaugeSegment.Direction.DOWN


class Scenario(NamedTuple):
    family: str
    density_kg_m3: float
    thickness_mm: float
    stress_kpa: float
    findley: tuple[float, float, float]
    """The parameters X0, m and b of Findley's law."""
    days_ago: int
    read_to_day: int
    direction: int = UP


LONG = Scenario("XPS", 35, 50, 100, (0.22, 0.03381, 0.18591), days_ago=310, read_to_day=304)
DUE = Scenario("EPS", 20, 30, 20, (0.42, 0.06, 0.21), days_ago=18, read_to_day=14, direction=DOWN)
OVERLOADED = Scenario("EPS", 12, 30, 35, (1.9, 0.32, 0.23), days_ago=34, read_to_day=24)
UNLOADED = Scenario("PE", 30, 40, 8, (1.3, 0.22, 0.2), days_ago=125, read_to_day=122)
SCATTER = (0.97, 1, 1.03)


def load(admin: User) -> None:
    project = Project(
        code="SIM",
        name="Simulated bench",
        client="Demo client",
        deformation_limit_pct=10,
        design_life_years=25,
        learn_from=False,
    )
    records.save(user=admin, record=project)
    sensor = calibrated_instrument(admin, "TH-1", Instrument.Kind.CLIMATE_SENSOR, valid_days=200)
    room = records.save(user=admin, record=Room(name="Creep room (simulated)", sensor=sensor))
    _log_climate(admin, room)
    _, due, overloaded, unloaded = (
        _run_set(admin, project, room, scenario, first_rig=1 + 3 * place)
        for place, scenario in enumerate([LONG, DUE, OVERLOADED, UNLOADED])
    )
    shown_mm = due[1].gauge.last_shown_mm
    _event(
        admin,
        due[1],
        EventKind.REZERO,
        14.01,
        "The rig was knocked",
        gauge_before_mm=shown_mm,
        gauge_after_mm=20,
    )
    _event(admin, overloaded[2], EventKind.COLLAPSE, 27, "Buckled at one edge")
    notes.add(user=admin, specimen=overloaded[2].specimen, text="The plate tilted by about 5° as it buckled.")
    for test in unloaded:
        _recover(admin, test)


def _now() -> datetime:
    return timezone.now().replace(second=0, microsecond=0)


def calibrated_instrument(admin: User, code: str, kind: str, valid_days: int) -> Instrument:
    instrument = records.save(user=admin, record=Instrument(code=code, kind=kind, description="Simulated"))
    valid_until = timezone.localdate() + timedelta(days=valid_days)
    calibration = Calibration(
        instrument=instrument,
        calibrated_on=valid_until - timedelta(days=730),
        outcome=Calibration.Outcome.PASSED,
        valid_until=valid_until,
        certificate=f"Simulated {code}",
    )
    records.save(user=admin, record=calibration)
    return instrument


def _log_climate(admin: User, room: Room) -> None:
    """Log daily readings and then hourly ones, with an excursion to 27.5 °C for 9 h ten days ago."""
    now, entries = _now(), []
    for hours_ago in [*range(24 * LONG.days_ago, 720, -24), *range(720, -1, -1)]:
        swing = math.sin(hours_ago * math.tau / 24) / 2 + math.sin(hours_ago / 50) / 2
        temperature_c = 27.5 if 240 <= hours_ago < 249 else round(23 + 0.7 * swing, 1)
        when = now - timedelta(hours=hours_ago)
        entries.append(climate.ClimateEntry(room.name, when, temperature_c, round(50 - 2.5 * swing, 1)))
    climate.log(user=admin, entries=entries)


def _run_set(
    admin: User, project: Project, room: Room, scenario: Scenario, first_rig: int
) -> list[CreepTest]:
    name = f"Simulated {scenario.family} {scenario.density_kg_m3:g}"
    material = Material(
        project=project, name=name, family=scenario.family, density_kg_m3=scenario.density_kg_m3
    )
    code = f"SIM-{scenario.family}-{scenario.stress_kpa:g}"
    made = SpecimenSet(
        code=code, project=project, material=records.save(user=admin, record=material), simulated=True
    )
    mass_g = scenario.density_kg_m3 * scenario.thickness_mm / 100
    specimens = [
        Specimen(
            length_mm=100, width_mm=100, thickness_mm=scenario.thickness_mm, mass_g=round(mass_g / scale, 1)
        )
        for scale in SCATTER
    ]
    sets.register(user=admin, specimen_set=made, specimens=specimens)
    level = LoadLevel(project=project, stress_kpa=scenario.stress_kpa)
    sets.plan_creep(user=admin, specimen_set=made, load=level, method=CreepMethod.default())
    tests = list(CreepTest.objects.filter(specimen__set=made))
    for rig, (test, scale) in enumerate(zip(tests, SCATTER, strict=True), start=first_rig):
        instrument = calibrated_instrument(
            admin, f"G-{rig:02}", Instrument.Kind.GAUGE, {4: 12, 8: -3}.get(rig, 180)
        )
        zero_mm = 20 * (scenario.direction == DOWN)
        gauge = GaugeSegment(instrument=instrument, direction=scenario.direction, zero_mm=zero_mm)
        test.rig, test.room = f"S{rig}", room
        sets.start(user=admin, test=test, loaded_at=_now() - timedelta(days=scenario.days_ago), gauge=gauge)
        x0, m, b = scenario.findley
        hours = schedules.times(schedules.STANDARD, 24 * scenario.read_to_day)
        curve = {hour: scale * (x0 + m * hour**b * (hour > hours[0])) for hour in hours}
        _read(admin, test, {hour: zero_mm + scenario.direction * mm for hour, mm in curve.items()})
    return tests


def _read(admin: User, test: CreepTest, gauge_mm: dict[float, float]) -> None:
    code = test.specimen.code
    entries = [
        readings.ReadingEntry(code, test.moment_at(hour), round(mm, 2), True) for hour, mm in gauge_mm.items()
    ]
    readings.log(user=admin, entries=entries)
    test.refresh_from_db()


def _event(admin: User, test: CreepTest, kind: str, day: float, why: str, **details: Any) -> None:
    event = CreepEvent(test=test, kind=kind, happened_at=test.moment_at(24 * day), why=why, **details)
    events.record(user=admin, event=event)


def _recover(admin: User, test: CreepTest) -> None:
    loaded_mm, start = test.gauge.last_shown_mm, 24 * UNLOADED.read_to_day
    _event(admin, test, EventKind.UNLOADING, UNLOADED.read_to_day, "Recovery, as ordered")
    hours = schedules.times(schedules.STANDARD, 48)
    _read(admin, test, {start + hour: loaded_mm * (0.7 - 0.048 * math.log(hour)) for hour in hours})
