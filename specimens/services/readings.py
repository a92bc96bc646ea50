"""Logging, correcting and voiding readings. One reading is a batch of one."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, nullcontext
from datetime import UTC, datetime, timedelta
from itertools import repeat
from math import inf
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import F, Max, Q, prefetch_related_objects
from django.utils import timezone

from specimens import bulk
from specimens.access import Role, require_role, require_write, visible
from specimens.formatting import millimetres, moment
from specimens.models.creep import CreepTest
from specimens.models.people import User
from specimens.models.readings import DECIMALS, Amendment, GaugeSegment, Reading
from specimens.models.text_keys import matching, named_by
from specimens.services import gauges, records
from specimens.services.authorisations import Authority
from specimens.services.errors import BatchError, EntryProblem
from specimens.services.observations import FieldError, ObservationBatch
from specimens.validators import MAX_MAGNITUDE, future_error

COLUMNS = ["test_id", "segment_id", "observed_at", "value_mm", "from_gauge", "is_strain", "from_elapsed"]
LONGEST_DAYS = 50_000  # A time under load that is still in the future, and short of overflowing.
# Readings are moved by way of times that no reading has, since each row must be unique at every step.
DETOUR = timedelta(days=365_000)


class ReadingEntry(NamedTuple):
    specimen: str
    observed_at: datetime
    value_mm: float
    from_gauge: bool = False
    is_strain: bool = False
    """Whether the value is a strain in per cent, and not in mm."""
    from_elapsed: bool = False
    """Whether the time was given as a time under load, which has been added to the test's `origin`."""


class ReadingBatch(ObservationBatch[CreepTest, ReadingEntry]):
    """Readings are compared as deformations or strains, whether or not they were given as gauge values.

    A test keeps the unit of its first reading. A value in the other unit is converted by the thickness.
    """

    def __init__(self, user: User, typed: bool, is_correction: bool = False) -> None:
        super().__init__(typed, is_correction)
        self.authority = Authority(user)
        self.in_strain: dict[int, bool] = {}
        """By the id of each test: whether its readings are stored as strains."""
        self.thickness: dict[int, float] = {}
        """Likewise: its specimen's thickness in that unit. Both are filled at a test's first entry."""

    def subject_or_time_error(self, test: CreepTest | None, entry: ReadingEntry) -> FieldError | None:
        if test is None:
            return "specimen", f"A creep test of “{entry.specimen}” is not in your projects."
        if test.loaded_at is None:
            if not test.is_past:
                return "specimen", f"A creep test of “{test.specimen}” has not been started."
            if not entry.from_elapsed:
                return "observed_at", f"{test.specimen} has no loading date. Give the time under load."
        if (in_strain := self.in_strain.get(test.id)) is None:
            if objection := self.authority.objection_to_reading(test):
                return "specimen", objection
            in_strain = self.in_strain[test.id] = (
                entry.is_strain if test.last_value is None else test.is_strain
            )
            thickness_mm = test.specimen.thickness_mm
            self.thickness[test.id] = (100 if in_strain else thickness_mm) if thickness_mm else inf
        # A past test may have been in tension, where a strain is no share of the thickness.
        if in_strain != entry.is_strain and (test.is_past or not test.specimen.thickness_mm):
            why = (
                "A past test's values are not converted"
                if test.is_past
                else "It has no thickness to convert by"
            )
            return "value_mm", f"{test.specimen} is read {'as strain' if in_strain else 'in mm'}. {why}."
        error = time_error(test, entry.observed_at, self.now)
        return ("observed_at", error) if error else None

    def values_of(self, test: CreepTest, entries: Iterable[ReadingEntry]) -> Iterator[float]:
        for entry, segment in self.as_stored(test, entries):
            yield segment.deformation_of(entry.value_mm) if entry.from_gauge else entry.value_mm

    def as_stored(
        self, test: CreepTest, entries: Iterable[ReadingEntry]
    ) -> Iterator[tuple[ReadingEntry, GaugeSegment]]:
        """Pair each entry, in the test's unit, with the gauge setting of its time."""
        in_strain = self.in_strain[test.id]
        for entry, segment in with_segments(test, entries):
            yield entry if entry.is_strain == in_strain else _in_other_unit(test, entry, segment), segment

    def stored_values(self, test: CreepTest, times: Q) -> Iterator[tuple[datetime, float, bool]]:
        segments = {segment.pk: segment for segment in test.segments.all()}
        rows = test.readings.filter(times, is_strain=self.in_strain[test.id]).exclude(
            state=Reading.State.WITHDRAWN
        )
        for when, value_mm, from_gauge, segment, state in rows.values_list(
            "observed_at", "value_mm", "from_gauge", "segment", "state"
        ):
            deformation_mm = segments[segment].deformation_of(value_mm) if from_gauge else value_mm
            yield when, deformation_mm, state == Reading.State.LIVE

    def value_error(self, test: CreepTest, when: datetime, value: float) -> FieldError | None:
        if not abs(value) <= MAX_MAGNITUDE:
            return "value_mm", "Enter an ordinary, finite number."
        if abs(value) > self.thickness[test.id]:
            thickness = f"the specimen's thickness of {test.specimen.thickness_mm:g} mm"
            return "value_mm", f"A deformation of {self._text(test, value)} is more than {thickness}."
        if test.ended_at and when > test.ended_at and not self.is_correction:
            return "observed_at", f"The test of {test.specimen} ended on {moment(test.ended_at)}."
        return None

    def conflict_message(self, test: CreepTest, when: datetime, stored: float) -> str:
        return f"{test.specimen} already has {self._text(test, stored)} at {test.time_text(when)}."

    def _text(self, test: CreepTest, value: float) -> str:
        return f"{millimetres(value)} {'%' if self.in_strain[test.id] else 'mm'}"


def check(
    *, user: User, entries: Sequence[ReadingEntry], typed: bool = False, lock: bool = False
) -> ReadingBatch:
    """Say what `log` would do, and store nothing."""
    require_role(user, Role.TECHNICIAN)
    batch = ReadingBatch(user, typed)
    return batch.check(entries, find_tests(user, {one.specimen for one in entries}, lock))


@transaction.atomic
def log(*, user: User, entries: Sequence[ReadingEntry], typed: bool = False) -> ReadingBatch:
    """Store all of the entries or none. Entries that are stored already are skipped, so a retry is safe.

    An entry that equals a corrected or voided reading is skipped too, unless a person has `typed` it.
    """
    batch = check(user=user, entries=entries, typed=typed, lock=True).require_valid()
    with ExitStack() as stack:
        for test, new in batch.new.items():
            if (set_at := test.gauge.starts_at) and any(entry.observed_at <= set_at for entry in new):
                stack.enter_context(gauges.following_readings(user, test, "That was entered later."))
        _store(user, batch)
    return batch


@transaction.atomic
def correct(*, user: User, reading: Reading, entry: ReadingEntry, reason: str) -> Reading:
    # A new time alone casts no doubt on the value that a re-zero took from it.
    is_only_moved = all(
        getattr(entry, name) == getattr(reading, name) for name in ("value_mm", "from_gauge", "is_strain")
    )
    if entry.observed_at == reading.observed_at:
        entry = entry._replace(from_elapsed=reading.from_elapsed)
    if is_only_moved and entry.observed_at == reading.observed_at:
        raise BatchError([EntryProblem(0, "value_mm", "This is the value that is stored already.")])
    test, batch = _lock_test_of(user, reading), ReadingBatch(user, typed=True, is_correction=True)
    with nullcontext() if is_only_moved else gauges.following_readings(user, test, reason):
        amendment = _retire(user, reading, Reading.State.SUPERSEDED, reason)
        _store(user, batch.check([entry], {entry.specimen: test}).require_valid())
    amendment.replacement = reading.test.readings.live().get(observed_at=entry.observed_at)
    amendment.save()
    return amendment.replacement


@transaction.atomic
def void(*, user: User, reading: Reading, reason: str) -> None:
    with gauges.following_readings(user, _lock_test_of(user, reading), reason):
        _retire(user, reading, Reading.State.VOID, reason).save()


def move_with_loading(test: CreepTest, loaded_at: datetime) -> bool:
    """Move a locked test's readings that were given as times under load, and say whether it has any.

    The voided ones move too, so that their file does not bring them back.
    """
    moving, shift = test.readings.filter(from_elapsed=True), loaded_at.astimezone(UTC) - test.origin
    if not moving.update(observed_at=F("observed_at") + DETOUR):
        return False
    if last := moving.live().aggregate(last=Max("observed_at"))["last"]:
        last += shift - DETOUR
        if future_error(last) or (test.ended_at and last > test.ended_at):
            limit = "the test's end" if test.ended_at else "the present"
            raise ValidationError(
                {"loaded_at": f"The last reading would move to {moment(last)}, past {limit}."}
            )
    try:
        with transaction.atomic():
            moving.update(observed_at=F("observed_at") + (shift - DETOUR))
    except IntegrityError:
        raise ValidationError(
            {"loaded_at": "A reading given as a time under load would move onto one with a date."}
        ) from None
    return True


def default_time(test: CreepTest) -> datetime:
    """Return the time to use for a reading that is given none."""
    now = timezone.now().replace(microsecond=0)
    # At the very moment of an event, it would count as read before the event.
    return now + timedelta(seconds=1) if test.events.filter(happened_at=now).exists() else now


def time_error(test: CreepTest, when: datetime, now: datetime | None = None) -> str:
    if test.loaded_at and when < test.loaded_at:
        return f"This is before {test.specimen} was loaded, on {moment(test.loaded_at)}."
    return future_error(when, now)


def with_segments(
    test: CreepTest, entries: Iterable[ReadingEntry]
) -> Iterator[tuple[ReadingEntry, GaugeSegment]]:
    """Pair each entry with the gauge setting of its time."""
    segments = list(test.segments.all())
    if len(segments) == 1:
        return zip(entries, repeat(segments[0]))
    return ((entry, segment_at(segments, entry.observed_at)) for entry in entries)


def segment_at(segments: Sequence[GaugeSegment], observed_at: datetime) -> GaugeSegment:
    """Return the gauge setting at a time. The moment of a re-zero or swap belongs to the old setting."""
    return segments[
        bisect_left(segments, observed_at, lo=1, key=lambda one: one.starts_at or observed_at) - 1
    ]


def _in_other_unit(test: CreepTest, entry: ReadingEntry, segment: GaugeSegment) -> ReadingEntry:
    assert test.specimen.thickness_mm
    mm_per_pct = test.specimen.thickness_mm / 100
    value = segment.deformation_of(entry.value_mm) if entry.from_gauge else entry.value_mm
    value = value * mm_per_pct if entry.is_strain else value / mm_per_pct
    return entry._replace(value_mm=round(value, DECIMALS), from_gauge=False, is_strain=not entry.is_strain)


def find_tests(user: User, codes: Collection[str], lock: bool = False) -> dict[str, CreepTest | None]:
    tests = visible(user, CreepTest).filter(matching("specimen__code", *codes))
    tests = tests.select_related("specimen", "method")
    found = list(tests.select_for_update(of=["self"], no_key=True) if lock else tests)
    prefetch_related_objects(found, "segments")
    by_key = {test.specimen.code_key: test for test in found}
    return {code: named_by(code, by_key) for code in codes}


def _store(user: User, batch: ReadingBatch) -> None:
    if not batch.new:
        return
    rows = (
        # SQLite's driver takes a number much quicker than True or False.
        (test.id, segment.id, bulk.timestamp(when), value, int(from_gauge), int(is_strain), int(from_elapsed))
        for test, entries in batch.new.items()
        for (_, when, value, from_gauge, is_strain, from_elapsed), segment in batch.as_stored(test, entries)
    )
    bulk.insert(Reading, COLUMNS, rows, entered_by=user)
    for test, entries in batch.new.items():
        test.summarise(added=len(entries))
    records.mark_changed(Q(pk__in=[test.specimen_id for test in batch.new]))


def _lock_test_of(user: User, reading: Reading) -> CreepTest:
    require_write(user, reading)
    reading.test = records.lock(CreepTest, reading.test_id)
    return reading.test


def _retire(user: User, reading: Reading, state: Reading.State, reason: str) -> Amendment:
    amendment = Amendment(reading=reading, reason=reason.strip(), made_by=user)
    amendment.clean_fields(exclude=["replacement"])
    if not Reading.objects.live().filter(pk=reading.pk).update(state=state):
        earlier = Amendment.objects.get(reading=reading)
        done = "corrected" if earlier.replacement_id else "voided"
        raise records.Conflict(f"{earlier.made_by} {done} this reading on {moment(earlier.made_at)}.")
    reading.test.summarise(added=-1)
    records.mark_changed(Q(pk=reading.test.specimen_id))
    return amendment
