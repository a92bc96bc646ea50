"""Recording, correcting and voiding the results of every kind of test."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import transaction
from django.db.models import Q

from specimens.access import require_write
from specimens.breaking import fields
from specimens.breaking.kind import BreakingKind, Values
from specimens.breaking.past import as_reported
from specimens.breaking.registry import kind_of, limits_of, limits_without_method
from specimens.formatting import moment
from specimens.models.instruments import Instrument
from specimens.models.people import User
from specimens.models.properties import BreakingMethod
from specimens.models.results import NOTE_LENGTH, Measurement, Result, age_between
from specimens.models.specimens import Specimen
from specimens.services import files, records
from specimens.services.authorisations import Authority
from specimens.services.errors import BatchError, EntryProblem, field_errors
from specimens.services.file_questions import Answer
from specimens.services.outcomes import Calculator, update_plans
from specimens.tables.limits import MAX_BYTES
from specimens.validators import as_validation_error, future_error


@dataclass
class ResultEntry:
    specimen: Specimen
    kind: str
    tested_at: datetime | None
    inputs: Values
    instrument: Instrument | None = None
    method: BreakingMethod | None = None
    """The default is the first method of this kind of test."""
    file: File | None = None
    note: str = ""
    confirmed: bool = False
    """True if the person has confirmed a value outside the plausible range."""
    reported_property: str = ""
    """The key of a past result's property. Its inputs are `value` and `age_days`; it needs no time."""
    source: str = ""


class RecordedResults(NamedTuple):
    results: list[Result]
    """There is one result for each entry, whether it is new or was stored already."""
    already_there: list[Result]

    @property
    def new_count(self) -> int:
        return len(self.results) - len(self.already_there)


@transaction.atomic
def record(
    *, user: User, entries: Sequence[ResultEntry], skip_stored: bool = False, skip_amended: bool = False
) -> RecordedResults:
    """Store all of the entries or none. Two pulls may be equal, so each entry is a result of its own.

    `skip_stored` skips entries that equal a stored result. It is for a source that has no idempotency key,
    and the caller must tell the person what was skipped. With `skip_amended`, which is for files, a result
    that someone has corrected or voided by itself counts as stored too.
    """
    batch = _ResultBatch(user, records.lock_specimens(Q(pk__in={entry.specimen.pk for entry in entries})))
    results, twins, new, problems = [], [], [], []
    for position, entry in enumerate(entries):
        try:
            result = batch.prepared(entry)
            if skip_stored and (twin := batch.twin_of(result, entry.file, skip_amended)):
                twins.append(twin)
                results.append(twin)
                continue
            batch.check_new(result, entry.confirmed)
        except ValidationError as error:
            problems += [EntryProblem(position, *error) for error in field_errors(error)]
        else:
            results.append(result)
            new.append((result, entry.file))
    if problems:
        raise BatchError(problems)
    batch.store(new)
    return RecordedResults(results, twins)


def preview(*, user: User, entries: Sequence[ResultEntry]) -> list[Result | ValidationError]:
    """Return for each entry what `record` with `skip_stored` would make of it, and store nothing.

    The specimens are taken as they are given, so they may have a size that is not stored yet.
    """
    batch = _ResultBatch(user, {entry.specimen.pk: entry.specimen for entry in entries})
    outcomes: list[Result | ValidationError] = []
    for entry in entries:
        try:
            result = batch.prepared(entry)
            if not (twin := batch.twin_of(result, entry.file, or_amended=False)):
                batch.check_new(result, entry.confirmed)
            outcomes.append(twin or result)
        except ValidationError as error:
            outcomes.append(error)
    return outcomes


@transaction.atomic
def correct(*, user: User, result: Result, changes: Values, reason: str, renew: bool = False) -> Result:
    """Supersede a result. `changes` are fields of `ResultEntry`; the rest, and inputs not named, carry over.

    So do the method's limits and the instrument's set-up as they were, unless `renew`.
    """
    batch = _ResultBatch(user, records.lock_specimens(Q(pk=result.specimen_id)))
    result = _retire(user, result, Result.State.SUPERSEDED, reason)
    kind, given = as_reported(batch.kinds[result.kind], result.reported_property), changes.get("inputs", {})
    typed = any(fields.is_given(given.get(name)) for name in kind.file_replaces)
    keeps_file = result.file_id is not None and not (changes.get("file") or typed)
    # What was set by hand for one file fits no other.
    dropped = [] if keeps_file else [*kind.adjustments, *(kind.file_replaces if changes.get("file") else ())]
    inputs = {
        name: result.inputs[name] for name in kind.fields if name in result.inputs and name not in dropped
    }
    names = ("specimen", "kind", "tested_at", "instrument", "method", "note", "reported_property", "source")
    kept = {name: getattr(result, name) for name in names}
    entry = ResultEntry(**kept | changes | {"inputs": inputs | given})
    correction = batch.prepared(entry, has_file=keeps_file)
    correction.corrects, correction.number = result, result.number
    if keeps_file:
        correction.file, correction.answers = result.file, result.answers
    if not renew and correction.method_id == result.method_id:
        correction.method_name, correction.limits = result.method_name, result.limits
    if not renew and correction.instrument_id == result.instrument_id and result.setup and correction.setup:
        correction.setup = result.setup
    batch.check(correction, entry.confirmed)
    batch.store([(correction, entry.file)], reason)
    return correction


@transaction.atomic
def void(*, user: User, result: Result, reason: str) -> None:
    records.lock_specimens(Q(pk=result.specimen_id))
    _retire(user, result, Result.State.VOID, reason)
    update_plans(Q(specimen=result.specimen_id))


@transaction.atomic
def answer(*, user: User, result: Result, given: Answer) -> None:
    """Settle the open question on a result's file, which is then read again."""
    records.lock_specimens(Q(pk=result.specimen_id))
    result.answers = [*result.answers, given]
    records.save(user=user, record=result, reason=f"Answered how to read the file: {given['choice']}")
    Result.objects.live().filter(pk=result.pk).update(unread=True, question=None)


def undo_failed_adjustment(result: Result) -> None:
    """Restore the earlier adjustments if the worker got no result from the file with the new ones."""
    earlier, names = result.corrects, kind_of(result.kind).adjustments
    if not (earlier and earlier.file_id == result.file_id and earlier.outcome["values"]):
        return
    before = {name: earlier.inputs[name] for name in names}
    if result.is_live and result.outcome["problem"] and before != {one: result.inputs[one] for one in names}:
        reason = f"This gave no result, so the earlier settings were put back. {result.outcome['problem']}"
        correct(
            user=result.entered_by, result=result, changes={"inputs": before}, reason=reason[:NOTE_LENGTH]
        )


def _retire(user: User, result: Result, state: Result.State, reason: str) -> Result:
    require_write(user, result)
    records.require_reason(reason)
    result = records.lock(Result, result.pk)
    if not result.is_live:
        change = result.history.latest()
        raise records.Conflict(
            f"{change.history_user} {'voided' if result.state == Result.State.VOID else 'corrected'} this "
            f"result on {moment(change.history_date)}, after you had opened it."
        )
    Measurement.objects.filter(result=result).delete()
    Result.objects.filter(pk=result.pk).update(unread=False, question=None)
    result.state, result.retired_for = state, reason
    return records.save(user=user, record=result, reason=reason)


class _ResultBatch:
    """Checks and stores any number of entries with a fixed number of queries."""

    def __init__(self, user: User, specimens: dict[int, Specimen]) -> None:
        self.user, self.specimens = user, specimens
        for specimen in self.specimens.values():
            require_write(user, specimen)
        self.calculator, self.authority = Calculator(self.specimens), Authority(user)
        self.kinds = self.calculator.kinds
        self.first_methods = {method.kind: method for method in BreakingMethod.objects.order_by("-pk")}
        self.earlier: dict[tuple[int, str], list[Result]] = defaultdict(list)
        stored = Result.objects.filter(specimen__in=self.specimens).select_related("file")
        for result in stored.defer("digest"):
            self.earlier[result.specimen_id, result.kind].append(result)
        self.answered: set[int] = set()

    def prepared(self, entry: ResultEntry, has_file: bool = False) -> Result:
        kind = self.kinds.get(entry.kind)
        if kind is None:
            raise ValidationError({"kind": f"The test must be one of {', '.join(self.kinds)}."})
        kind, specimen = as_reported(kind, entry.reported_property), self.specimens[entry.specimen.pk]
        method = None if entry.reported_property else entry.method or self.first_methods.get(kind.key)
        inputs, has_file = fields.clean_values(kind.fields, entry.inputs), has_file or entry.file is not None
        if entry.tested_at:
            _check_time(entry.tested_at, specimen)
        elif not entry.reported_property:
            raise ValidationError({"tested_at": "Give the time of the test."})
        _check_source(kind, inputs, entry.file, has_file)
        if len(entry.note) > NOTE_LENGTH:
            raise ValidationError({"note": f"A note can have {NOTE_LENGTH} characters."})
        if method and method.kind != kind.key:
            raise ValidationError({"method": f"{method} is a method of another test."})
        if entry.instrument and kind.instrument not in (None, entry.instrument.kind):
            raise ValidationError({"instrument": f"{entry.instrument} is not made for this test."})
        return Result(
            specimen=specimen,
            kind=kind.key,
            tested_at=entry.tested_at,
            inputs=inputs,
            note=entry.note,
            reported_property=entry.reported_property,
            source=entry.source,
            method=method,
            method_name=method.name if method else "",
            limits=limits_of(method) if method else limits_without_method(kind),
            instrument=entry.instrument,
            setup=_setup(kind, entry.instrument) if has_file else {},
            unread=has_file,
            entered_by=self.user,
            version=1,
        )

    def twin_of(self, result: Result, file: File | None, or_amended: bool) -> Result | None:
        """Find a stored result that equals this one. Each is matched once, since two pulls may be equal."""
        for stored in sorted(self.earlier[result.specimen_id, result.kind], key=lambda one: not one.is_live):
            if (
                stored.pk
                and stored.pk not in self.answered
                and (stored.is_live or (or_amended and stored.is_amended))
                and stored.tested_at == result.tested_at
                and fields.only_given(stored.inputs) == fields.only_given(result.inputs)
                and (stored.file and stored.file.sha256) == (file and files.sha256_of(file))
            ):
                self.answered.add(stored.pk)
                return stored
        return None

    def check_new(self, result: Result, confirmed: bool) -> None:
        """Number and validate a new result, and count it among its specimen's."""
        earlier = self.earlier[result.specimen_id, result.kind]
        if self.kinds[result.kind].repeat:
            result.number = 1 + max((one.number for one in earlier), default=0)
        elif any(one.is_live for one in earlier):
            raise ValidationError(f"{result.specimen} has a result of this test already. Correct or void it.")
        self.check(result, confirmed)
        earlier.append(result)

    def check(self, result: Result, confirmed: bool) -> None:
        # A correction needs the earlier method too, or an open one would be a way round it.
        for one in filter(None, [result, result.corrects]):
            if objection := self.authority.objection_to_result(one.method_id):
                raise ValidationError({"method": objection})
        outcome = self.calculator.calculate(result)
        if outcome.problem:
            raise ValidationError(outcome.problem)
        if not confirmed and (warnings := self.calculator.range_warnings(outcome)):
            raise ValidationError({"confirmed": f"{' '.join(warnings)} Check it, or confirm it."})

    def store(self, new: list[tuple[Result, File | None]], reason: str = "") -> None:
        for result, file in new:
            if file:
                result.file = files.store(user=self.user, project=result.specimen.project, file=file)
        results = Result.objects.bulk_create(result for result, _ in new)
        Result.history.bulk_history_create(results, default_user=self.user, default_change_reason=reason)
        self.calculator.store_measurements(results)
        if changed := list({result.specimen_id for result in results}):
            update_plans(Q(specimen__in=changed))
            records.mark_changed(Q(pk__in=changed))


def _check_time(tested_at: datetime, specimen: Specimen) -> None:
    if error := future_error(tested_at):
        raise ValidationError({"tested_at": error})
    cast_at = specimen.set.cast_at
    if cast_at and (age := age_between(cast_at, tested_at)) and age.days < 0:
        raise ValidationError({"tested_at": f"The set was not cast or made until {moment(cast_at)}."})


def _check_source(kind: BreakingKind, inputs: Values, file: File | None, has_file: bool) -> None:
    if has_file and kind.read is None:
        raise ValidationError({"file": "This test takes no file."})
    if file and file.size > MAX_BYTES:
        raise ValidationError({"file": f"The file is larger than {MAX_BYTES // 10**6} MB."})
    for name in kind.file_replaces:
        if fields.is_given(inputs[name]) == has_file:
            both = ", not both" if has_file else ""
            raise ValidationError({name: f"Type this or give the {kind.file_label.lower()}{both}."})
    if kind.check_adjustments:
        with as_validation_error(ValueError):
            kind.check_adjustments(inputs)


def _setup(kind: BreakingKind, instrument: Instrument | None) -> Values:
    if kind.setup is None:
        return {}
    if instrument is None:
        raise ValidationError({"instrument": "The file cannot be read without its instrument's set-up."})
    return kind.setup(instrument)
