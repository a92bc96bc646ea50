"""Logging, correcting and voiding readings. One reading is a batch of one."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q, prefetch_related_objects
from django.utils import timezone

from specimens.access import Role, require_role, require_write, visible
from specimens.models.base import CLOCK_SLACK, LARGEST
from specimens.models.creep import CreepTest
from specimens.models.people import User
from specimens.models.readings import Amendment, GaugeSegment, Reading
from specimens.models.text_keys import matching, named_by
from specimens.services import bulk, gauges
from specimens.services.records import Conflict, mark_changed
from specimens.services.refusals import Problem, Refused
from specimens.wording import millimetres, moment

COLUMNS = [
    "test_id",
    "segment_id",
    "observed_at",
    "value_mm",
    "from_gauge",
    "entered_at",
    "entered_by_id",
    "state",
]


class Entry(NamedTuple):
    specimen: str
    observed_at: datetime
    value_mm: float
    from_gauge: bool = False


@dataclass
class Outcome:
    """What becomes of a batch. `new` holds each test's new entries, with their gauge settings."""

    new: dict[CreepTest, list[tuple[Entry, GaugeSegment]]] = field(default_factory=lambda: defaultdict(list))
    already_there: int = 0
    problems: list[Problem] = field(default_factory=list)

    @property
    def new_count(self) -> int:
        return sum(map(len, self.new.values()))


def check(*, user: User, entries: Sequence[Entry], typed: bool = False, lock: bool = False) -> Outcome:
    """Say what `log` would do, and store nothing."""
    require_role(user, Role.TECHNICIAN)
    tests, outcome = _tests(user, {entry.specimen for entry in entries}, lock), Outcome()
    batches = defaultdict(list)
    for position, entry in enumerate(entries):
        test = tests[entry.specimen]
        batches[test.specimen.code if test else entry.specimen].append((position, entry))
    for code, batch in batches.items():
        test = tests[batch[0][1].specimen]
        if test and test.loaded_at:
            _sort_out(test, batch, outcome, typed=typed)
        else:
            cause = "has not been started" if test else "is not in your projects"
            message = f"A creep test of “{code}” {cause}."
            outcome.problems += [Problem(position, "specimen", message) for position, _ in batch]
    outcome.problems.sort()
    return outcome


@transaction.atomic
def log(*, user: User, entries: Sequence[Entry], typed: bool = False) -> Outcome:
    """Store all of the entries or none. One that is already there is passed over, so a retry is safe.

    A file or a logger that repeats a corrected or voided reading does not bring it back. Typing it does.
    """
    outcome = check(user=user, entries=entries, typed=typed, lock=True)
    if outcome.problems:
        raise Refused(outcome.problems)
    with ExitStack() as stack:
        for test, new in outcome.new.items():
            present = test.gauge
            if any(segment is not present for _, segment in new):
                stack.enter_context(gauges.following_readings(user, test, "That was entered later."))
        _store(user, outcome)
    return outcome


@transaction.atomic
def correct(*, user: User, reading: Reading, entry: Entry, reason: str) -> Reading:
    if (entry.observed_at, entry.value_mm, entry.from_gauge) == _as_read(reading):
        raise Refused([Problem(0, "value_mm", "This is the value that is stored already.")])
    test, outcome = _lock_test_of(user, reading), Outcome()
    # A new time alone casts no doubt on the value that a re-zero took from it.
    is_only_moved = (entry.value_mm, entry.from_gauge) == (reading.value_mm, reading.from_gauge)
    with nullcontext() if is_only_moved else gauges.following_readings(user, test, reason):
        amendment = _retire(user, reading, Reading.State.SUPERSEDED, reason)
        _sort_out(test, [(0, entry)], outcome, typed=True, correcting=True)
        if outcome.problems:
            raise Refused(outcome.problems)
        _store(user, outcome)
    amendment.replacement = reading.test.readings.live().get(observed_at=entry.observed_at)
    amendment.save()
    return amendment.replacement


@transaction.atomic
def void(*, user: User, reading: Reading, reason: str) -> None:
    with gauges.following_readings(user, _lock_test_of(user, reading), reason):
        _retire(user, reading, Reading.State.VOID, reason).save()


def default_time(test: CreepTest) -> datetime:
    """The time for a value that is given none."""
    now = timezone.now().replace(microsecond=0)
    # At the very moment of an event, it would count as read before the event.
    return now + timedelta(seconds=1) if test.events.filter(happened_at=now).exists() else now


def time_fault(test: CreepTest, when: datetime, now: datetime | None = None) -> str:
    if when > (now or timezone.now()) + CLOCK_SLACK:
        return "This time is in the future."
    if test.loaded_at and when < test.loaded_at:
        return f"This is before {test.specimen} was loaded, on {moment(test.loaded_at)}."
    return ""


def segment_at(segments: Sequence[GaugeSegment], observed_at: datetime) -> GaugeSegment:
    """A reading at the very moment of a re-zero or swap is the last of the old setting."""
    return segments[
        bisect_left(segments, observed_at, lo=1, key=lambda one: one.starts_at or observed_at) - 1
    ]


def _tests(user: User, codes: Collection[str], lock: bool) -> dict[str, CreepTest | None]:
    tests = visible(user, CreepTest).filter(matching("specimen__code", *codes))
    tests = tests.select_related("specimen", "method")
    found = list(tests.select_for_update(of=["self"], no_key=True) if lock else tests)
    prefetch_related_objects(found, "segments")
    by_key = {test.specimen.code_key: test for test in found}
    return {code: named_by(code, by_key) for code in codes}


def _as_read(reading: Reading) -> tuple[datetime, float, bool]:
    return reading.observed_at, reading.value_mm, reading.from_gauge


def _sort_out(
    test: CreepTest,
    batch: list[tuple[int, Entry]],
    outcome: Outcome,
    *,
    typed: bool,
    correcting: bool = False,
) -> None:
    """Sort one test's entries into new, already there, and wrong."""
    segments, now = list(test.segments.all()), timezone.now()
    timely = []
    for position, entry in batch:
        if fault := time_fault(test, entry.observed_at, now):
            outcome.problems.append(Problem(position, "observed_at", fault))
        else:
            # In UTC, because a repeated local time equals its twin, and no time of another zone.
            timely.append((position, entry, entry.observed_at.astimezone(UTC)))
    live, amended = _stored_between(test, [when for _, _, when in timely])
    limit_mm = test.specimen.thickness_mm or LARGEST
    for position, entry, when in timely:
        segment = segment_at(segments, when)
        deformation_mm = segment.deformation_of(entry.value_mm) if entry.from_gauge else entry.value_mm
        is_repeat = live.get(when) == deformation_mm or (not typed and (when, deformation_mm) in amended)
        if is_repeat and not correcting:
            outcome.already_there += 1
        elif not abs(deformation_mm) <= limit_mm:
            outcome.problems.append(Problem(position, "value_mm", _value_fault(test, deformation_mm)))
        elif test.ended_at and when > test.ended_at and not correcting:
            message = f"The test of {test.specimen} ended on {moment(test.ended_at)}."
            outcome.problems.append(Problem(position, "observed_at", message))
        elif when in live:
            message = f"{test.specimen} already has {millimetres(live[when])} mm at {moment(when)}."
            outcome.problems.append(Problem(position, "observed_at", message, is_conflict=True))
        else:
            live[when] = deformation_mm
            outcome.new[test].append((entry, segment))


def _value_fault(test: CreepTest, deformation_mm: float) -> str:
    if not abs(deformation_mm) <= LARGEST:
        return "Enter an ordinary, finite number."
    return (
        f"A deformation of {millimetres(deformation_mm)} mm is more than "
        f"the specimen's thickness of {test.specimen.thickness_mm:g} mm."
    )


def _stored_between(
    test: CreepTest, times: list[datetime]
) -> tuple[dict[datetime, float], set[tuple[datetime, float]]]:
    """The live deformations by time, and those that someone has since corrected or voided."""
    live: dict[datetime, float] = {}
    amended: set[tuple[datetime, float]] = set()
    if not times:
        return live, amended
    near = Q(observed_at__in=times) if len(times) <= 100 else Q(observed_at__range=(min(times), max(times)))
    segments = {segment.pk: segment for segment in test.segments.all()}
    rows = test.readings.filter(near).values_list("observed_at", "value_mm", "from_gauge", "segment", "state")
    for when, value_mm, from_gauge, segment, state in rows:
        deformation_mm = segments[segment].deformation_of(value_mm) if from_gauge else value_mm
        if state == Reading.State.LIVE:
            live[when] = deformation_mm
        elif state != Reading.State.WITHDRAWN:
            amended.add((when, deformation_mm))
    return live, amended


def _store(user: User, outcome: Outcome) -> None:
    if not outcome.new:
        return
    entered = (bulk.stamp(timezone.now()), user.pk, Reading.State.LIVE.value)
    rows = (
        (test.pk, segment.pk, bulk.stamp(entry.observed_at), entry.value_mm, entry.from_gauge, *entered)
        for test, entries in outcome.new.items()
        for entry, segment in entries
    )
    bulk.insert(Reading, COLUMNS, rows)
    for test, entries in outcome.new.items():
        test.summarise(added=len(entries))
    mark_changed(Q(pk__in=[test.specimen_id for test in outcome.new]))


def _lock_test_of(user: User, reading: Reading) -> CreepTest:
    require_write(user, reading)
    reading.test = CreepTest.objects.select_for_update(no_key=True).get(pk=reading.test_id)
    return reading.test


def _retire(user: User, reading: Reading, state: Reading.State, reason: str) -> Amendment:
    amendment = Amendment(reading=reading, reason=reason.strip(), made_by=user)
    amendment.clean_fields(exclude=["replacement"])
    if not Reading.objects.live().filter(pk=reading.pk).update(state=state):
        earlier = Amendment.objects.get(reading=reading)
        done = "corrected" if earlier.replacement_id else "voided"
        raise Conflict(f"{earlier.made_by} {done} this reading on {moment(earlier.made_at)}.")
    reading.test.summarise(added=-1)
    mark_changed(Q(pk=reading.test.specimen_id))
    return amendment
