"""Logging and voiding a room's climate readings. A single reading is a batch of one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from specimens import bulk
from specimens.access import Role, require_role, visible
from specimens.formatting import moment
from specimens.models.climate import UNITS, ClimateReading, Excursion, Room
from specimens.models.creep import CreepTest
from specimens.models.creep_methods import CreepMethod
from specimens.models.imports import VOID_REASON
from specimens.models.people import User
from specimens.models.text_keys import named_by
from specimens.services import records
from specimens.services.observations import FieldError, ObservationBatch
from specimens.validators import future_error

COLUMNS = ["room_id", "observed_at", "temperature_c", "humidity_pct"]
VALID_RANGES = {"temperature_c": (-100, 300), "humidity_pct": (0, 100)}
# A typed value is questioned if it is further than this from both the methods' aims and the last reading.
WARNING_DIFFERENCES = {"temperature_c": 10, "humidity_pct": 30}


Values = tuple[float | None, ...]


class ClimateEntry(NamedTuple):
    room: str
    observed_at: datetime
    temperature_c: float | None = None
    humidity_pct: float | None = None


class ClimateBatch(ObservationBatch[Room, ClimateEntry]):
    """Climate readings are compared as pairs of temperature and humidity."""

    def subject_or_time_error(self, room: Room | None, entry: ClimateEntry) -> FieldError | None:
        if room is None:
            return "room", f"There is no room “{entry.room}”."
        error = future_error(entry.observed_at, self.now)
        return ("observed_at", error) if error else None

    def values_of(self, room: Room, entries: Iterable[ClimateEntry]) -> Iterator[Values]:
        return (entry[2:] for entry in entries)

    def stored_values(self, room: Room, times: Q) -> Iterator[tuple[datetime, Values, bool]]:
        stored = room.climate_readings.filter(times).exclude(void_reason__startswith=VOID_REASON)
        rows = stored.values_list("observed_at", "voided_at", *UNITS)
        return ((row[0], row[2:], row[1] is None) for row in rows)

    def value_error(self, room: Room, when: datetime, values: Values) -> FieldError | None:
        if values == (None, None):
            return "temperature_c", "Give a temperature, a humidity, or both."
        for (name, (low, high)), value in zip(VALID_RANGES.items(), values, strict=True):
            if value is not None and not low <= value <= high:
                return name, f"Enter a value from {low} to {high} {UNITS[name]}."
        return None

    def conflict_message(self, room: Room, when: datetime, stored: Values) -> str:
        return f"{room} already has other values at {moment(when)}."


def check(
    *, user: User, entries: Sequence[ClimateEntry], typed: bool = False, lock: bool = False
) -> ClimateBatch:
    """Say what `log` would do, and store nothing."""
    require_role(user, Role.TECHNICIAN)
    known = Room.objects.select_for_update(no_key=True) if lock else Room.objects.all()
    by_key = {room.name_key: room for room in known}
    rooms = {name: named_by(name, by_key) for name in {entry.room for entry in entries}}
    return ClimateBatch(typed).check(entries, rooms)


@transaction.atomic
def log(*, user: User, entries: Sequence[ClimateEntry], typed: bool = False) -> ClimateBatch:
    """Store all of the entries or none. Entries that are stored already are skipped, so a retry is safe.

    Entries that equal a reading which was voided by itself are skipped too, since a logger or a file may
    bring them again. If a person has `typed` them, they are stored again.
    """
    batch = check(user=user, entries=entries, typed=typed, lock=True).require_valid()
    now = timezone.now()
    for room, new in batch.new.items():
        rows = ((room.pk, bulk.timestamp(entry.observed_at), *entry[2:]) for entry in new)
        bulk.insert(ClimateReading, COLUMNS, rows, entered_at=now, entered_by=user)
        _update_summaries(room, [entry.observed_at.astimezone(UTC) for entry in new])
    return batch


def warnings_for(room: Room, entry: ClimateEntry) -> list[str]:
    """Return a warning for each value that is far from the methods' targets and from the last reading."""
    last, methods, found = room.climate.filter(observed_at__lt=entry.observed_at).last(), methods_in(room), []
    for name, difference in WARNING_DIFFERENCES.items():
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
    """Void the readings, and return how many of them were still live."""
    require_role(user, Role.TECHNICIAN)
    records.require_reason(reason)
    rooms, times = list(Room.objects.select_for_update(no_key=True)), defaultdict(list)
    live = readings.filter(voided_at=None)
    for room_id, when in live.values_list("room", "observed_at"):
        times[room_id].append(when)
    count = live.update(voided_at=timezone.now(), voided_by=user, void_reason=reason.strip())
    for room in rooms:
        if room.pk in times:
            _update_summaries(room, times[room.pk])
    return count


def tests_without_room(user: User) -> QuerySet[CreepTest]:
    return visible(user, CreepTest).filter(room=None, next_due_at__isnull=False)


@transaction.atomic
def place(*, user: User, room: Room, tests: QuerySet[CreepTest]) -> None:
    for test in tests.select_for_update(of=["self"], no_key=True):
        test.room = room
        records.save(user=user, record=test, reason=f"Stands in {room}")


def open_excursions(user: User) -> QuerySet[Excursion]:
    """Return the excursions that affect one of this person's tests right now."""
    touched = visible(user, CreepTest).filter(
        room=OuterRef("room"), method=OuterRef("method"), next_due_at__isnull=False
    )
    return visible(user, Excursion).filter(Exists(touched), ends_at=None).select_related("room")


def _update_summaries(room: Room, times: list[datetime]) -> None:
    for method in CreepMethod.objects.all() or [CreepMethod.default()]:
        room.update_summaries(method, (min(times), max(times)))
    Room.objects.filter(pk=room.pk).update(last_read_at=room.climate.reverse().values("observed_at")[:1])
