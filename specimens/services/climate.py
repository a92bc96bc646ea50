"""Logging a room's climate. One reading is a batch of one."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from specimens.access import Role, require_role, visible
from specimens.models.base import CLOCK_SLACK
from specimens.models.climate import UNITS, ClimateReading, Excursion, Room
from specimens.models.creep import CreepMethod, CreepTest
from specimens.models.people import User
from specimens.models.text_keys import named_by
from specimens.services import bulk, records
from specimens.services.refusals import Problem, Refused
from specimens.wording import moment

COLUMNS = ["room_id", "observed_at", "temperature_c", "humidity_pct", "entered_at", "entered_by_id"]
POSSIBLE = {"temperature_c": (-100, 300), "humidity_pct": (0, 100)}
# A typed value is questioned if it is further than this from both the methods' aims and the last reading.
USUAL_DIFFERENCE = {"temperature_c": 10, "humidity_pct": 30}


class Entry(NamedTuple):
    room: str
    observed_at: datetime
    temperature_c: float | None = None
    humidity_pct: float | None = None


class Outcome(NamedTuple):
    new: dict[Room, list[Entry]]
    problems: list[Problem]


class Logged(NamedTuple):
    new_count: int
    already_there: int


def check(*, user: User, entries: Sequence[Entry], revive: bool = False, lock: bool = False) -> Outcome:
    """Say what `log` would do, and store nothing."""
    require_role(user, Role.TECHNICIAN)
    known = Room.objects.select_for_update(no_key=True) if lock else Room.objects.all()
    by_key = {room.name_key: room for room in known}
    rooms = {name: named_by(name, by_key) for name in {entry.room for entry in entries}}
    batches, problems = defaultdict(list), []
    for position, entry in enumerate(entries):
        if room := rooms[entry.room]:
            batches[room].append((position, entry))
        else:
            problems.append(Problem(position, "room", f"There is no room “{entry.room}”."))
    new = {room: _sort_out(room, batch, problems, revive) for room, batch in batches.items()}
    return Outcome(new, sorted(problems))


@transaction.atomic
def log(*, user: User, entries: Sequence[Entry], revive: bool = False) -> Logged:
    """Store all of the entries or none. One that is already there is passed over, so a retry is safe.

    So is one that was voided, unless `revive`: a logger repeats itself, but a person means it.
    """
    new, problems = check(user=user, entries=entries, revive=revive, lock=True)
    if problems:
        raise Refused(problems)
    entered = bulk.stamp(timezone.now()), user.pk
    for room, fresh in new.items():
        if fresh:
            rows = ((room.pk, bulk.stamp(entry.observed_at), *entry[2:], *entered) for entry in fresh)
            bulk.insert(ClimateReading, COLUMNS, rows)
            _changed(room, [entry.observed_at.astimezone(UTC) for entry in fresh])
    stored = sum(map(len, new.values()))
    return Logged(stored, len(entries) - stored)


def doubts(room: Room, entry: Entry) -> list[str]:
    """Why its values are worth a second look."""
    last, methods, found = room.climate.filter(observed_at__lt=entry.observed_at).last(), methods_in(room), []
    for name, difference in USUAL_DIFFERENCE.items():
        value, unit = getattr(entry, name), UNITS[name]
        usual = [known for one in (*methods, last) if (known := getattr(one, name, None)) is not None]
        if value is not None and all(abs(value - known) > difference for known in usual):
            found.append(f"{value:g} {unit} is far from the {usual[0]:g} {unit} that {room} should have.")
    return found


def methods_in(room: Room) -> list[CreepMethod]:
    return list(CreepMethod.objects.filter(pk__in=room.tests.values("method"))) or [CreepMethod.default()]


def void(*, user: User, reading: ClimateReading, reason: str) -> None:
    if not void_all(user=user, readings=ClimateReading.objects.filter(pk=reading.pk), reason=reason):
        raise records.Conflict("This reading has been voided already.")


@transaction.atomic
def void_all(*, user: User, readings: QuerySet[ClimateReading], reason: str) -> int:
    """Says how many of them were still live."""
    require_role(user, Role.TECHNICIAN)
    records.require_reason(reason)
    rooms, times = list(Room.objects.select_for_update(no_key=True)), defaultdict(list)
    live = readings.filter(voided_at=None)
    for room_id, when in live.values_list("room", "observed_at"):
        times[room_id].append(when)
    count = live.update(voided_at=timezone.now(), voided_by=user, void_reason=reason.strip())
    for room in rooms:
        if room.pk in times:
            _changed(room, times[room.pk])
    return count


def tests_without_room(user: User) -> QuerySet[CreepTest]:
    return visible(user, CreepTest).filter(room=None, next_due_at__isnull=False)


@transaction.atomic
def place(*, user: User, room: Room, tests: QuerySet[CreepTest]) -> None:
    for test in tests.select_for_update(of=["self"], no_key=True):
        test.room = room
        records.save(user=user, record=test, reason=f"Stands in {room}")


def open_excursions(user: User) -> QuerySet[Excursion]:
    """Those that touch a test of this person's at this moment."""
    touched = visible(user, CreepTest).filter(
        room=OuterRef("room"), method=OuterRef("method"), next_due_at__isnull=False
    )
    return visible(user, Excursion).filter(Exists(touched), ends_at=None).select_related("room")


def _sort_out(
    room: Room, batch: list[tuple[int, Entry]], problems: list[Problem], revive: bool
) -> list[Entry]:
    """The new entries of one room. What is wrong is added to `problems`."""
    times = [entry.observed_at.astimezone(UTC) for _, entry in batch]
    near = Q(observed_at__in=times) if len(times) <= 100 else Q(observed_at__range=(min(times), max(times)))
    rows = list(room.climate_readings.filter(near).values_list("observed_at", *UNITS, "voided_at"))
    live = {row[0]: row[1:3] for row in rows if not row[3]}
    voided = {row[:3] for row in rows if row[3] and not revive}
    new, latest = [], timezone.now() + CLOCK_SLACK
    for (position, entry), when in zip(batch, times, strict=True):
        if when > latest:
            problems.append(Problem(position, "observed_at", "This time is in the future."))
        elif fault := _value_fault(entry):
            problems.append(Problem(position, *fault))
        elif live.get(when) == entry[2:] or (when, *entry[2:]) in voided:
            continue
        elif when in live:
            message = f"{room} already has other values at {moment(when)}."
            problems.append(Problem(position, "observed_at", message, is_conflict=True))
        else:
            live[when] = entry[2:]
            new.append(entry)
    return new


def _value_fault(entry: Entry) -> tuple[str, str] | None:
    if entry[2:] == (None, None):
        return "temperature_c", "Give a temperature, a humidity, or both."
    for (name, (low, high)), value in zip(POSSIBLE.items(), entry[2:], strict=True):
        if value is not None and not low <= value <= high:
            return name, f"Enter a value from {low} to {high} {UNITS[name]}."
    return None


def _changed(room: Room, times: list[datetime]) -> None:
    for method in CreepMethod.objects.all() or [CreepMethod.default()]:
        room.trace(method, (min(times), max(times)))
    Room.objects.filter(pk=room.pk).update(last_read_at=room.climate.reverse().values("observed_at")[:1])
