"""Voiding an import. Observations are voided, and other records are deleted or put back as they were.

`void_plans` decides which. The audit keeps them all.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from graphlib import TopologicalSorter
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from specimens import bulk
from specimens.access import visible
from specimens.models.climate import ClimateReading
from specimens.models.creep import CreepTest
from specimens.models.deleted_readings import DeletedReading
from specimens.models.imports import VOID_REASON, Import
from specimens.models.people import User
from specimens.models.readings import Amendment, GaugeSegment, Reading
from specimens.models.results import Result
from specimens.models.specimens import Specimen
from specimens.services import climate, gauges, records, results, void_plans
from specimens.services.provenance import IdSet
from specimens.services.relations import OBSERVATIONS, RETIRED, Key, dependents, owner_field, owner_of
from specimens.services.void_plans import VoidPlan

ROWS_IN_A_STEP = {Reading: 5000, ClimateReading: 5000, Result: 15}
RECORDS_IN_A_STEP = 5

Step = Callable[[], None]
"""Work for one short transaction. What has been done already is skipped, so a void can be resumed."""


def require_possible(user: User, record: Import) -> None:
    if record.specimens.exclude(pk__in=visible(user, Specimen)).exists():
        raise PermissionDenied("This import reaches into a project that is no longer yours.")


def observation_steps(user: User, record: Import) -> list[Step]:
    return [
        partial(_void_observations, user, record, model, part)
        for model, size in ROWS_IN_A_STEP.items()
        for part in void_plans.candidates(record, model)[0].split(size)
    ]


def record_steps(user: User, record: Import) -> list[Step]:
    """Return the steps that follow the observations'. What rests on a record goes before it."""
    plan = VoidPlan(user, record)
    going = plan.going
    wholes = [key for key, row in going.items() if owner_of(row) not in going]
    order = _dependents_first({model for model, _ in going})
    wholes.sort(key=lambda key: (order.index(key[0]), -key[1]))
    undoing = _Undoing(plan, VOID_REASON + record.void_reason)
    starts = range(0, len(wholes), RECORDS_IN_A_STEP)
    return [partial(undoing.take_back, wholes[at : at + RECORDS_IN_A_STEP]) for at in starts]


def _dependents_first(models: set[Any]) -> list[Any]:
    """Sort models so that each, with its parts, comes before those that it rests on."""
    graph: dict[Any, set[Any]] = {}
    for model in models:
        for link in dependents(model):
            owner = owner_field(link.model)
            graph.setdefault(model, set()).update(
                {link.model, owner.related_model if owner else model} - {model}
            )
    return list(TopologicalSorter({model: graph.get(model, set()) for model in models}).static_order())


def _void_observations(user: User, record: Import, model: Any, part: IdSet) -> None:
    reason = VOID_REASON + record.void_reason
    live = model.objects.filter(OBSERVATIONS[model]).exclude(void_plans.reported(model))
    # Asked again, since another import may have come to hold some of them.
    for rows in (part & void_plans.candidates(record, model)[0]).among(live):
        if model is Reading:
            _void_readings(user, rows, reason)
        elif model is ClimateReading:
            climate.void_all(user=user, readings=rows, reason=reason)
        else:
            for result in rows:
                results.void(user=user, result=result, reason=reason)


def _void_readings(user: User, live: QuerySet[Reading], reason: str) -> None:
    """Void readings in bulk. Unlike after `readings.void`, importing the file again restores them."""
    of_tests = CreepTest.objects.filter(pk__in=set(live.values_list("test", flat=True)))
    tests = list(of_tests.select_for_update(no_key=True).order_by("pk"))
    found, now = list(live.values_list("pk", "test")), timezone.now()
    ids = ([pk] for pk, _ in found)
    bulk.insert(Amendment, ["reading_id"], ids, reason=reason, made_at=now, made_by=user)
    with ExitStack() as stack:
        for test in tests:
            stack.enter_context(gauges.following_readings(user, test, reason))
        live.update(state=Reading.State.WITHDRAWN)
    counts = Counter(test for _, test in found)
    for test in tests:
        test.summarise(added=-counts[test.pk])
    records.mark_changed(Q(pk__in=[test.specimen_id for test in tests]))


class _Undoing:
    def __init__(self, plan: VoidPlan, reason: str) -> None:
        self.user, self.going, self.reversals, self.reason = plan.user, plan.going, plan.reversals, reason

    def take_back(self, keys: list[Key]) -> None:
        for key in keys:
            # A record that someone has edited or used since the plan was made stays, with all its parts.
            with suppress(ValidationError), transaction.atomic():
                self._undo(self.going[key])

    def _undo(self, row: Any) -> None:
        row, reversal = records.lock_unchanged(row), self.reversals.get((type(row), row.pk))
        if isinstance(row, GaugeSegment):
            _move_to_audit(Reading.objects.filter(RETIRED[Reading], test=row.test_id, segment=row))
        for part in self._parts(row, is_deleted=not reversal):
            self._undo(part)
        if reversal:
            vars(row).update(reversal.before)
            records.save(user=self.user, record=row, reason=self.reason)
        else:
            records.delete(user=self.user, record=row, reason=self.reason)

    def _parts(self, row: Any, is_deleted: bool) -> Iterator[Any]:
        """Yield the records that go with this one: the import's own, and those that no longer count."""
        for link in dependents(type(row)):
            is_part = link == owner_field(link.model)
            if link.model is Reading or not (is_part or link.model in RETIRED):
                continue
            rows = link.model.objects.filter(**{link.name: row}).order_by("-pk")
            if link.model in RETIRED and is_deleted:
                yield from rows.filter(RETIRED[link.model])
            for part in rows if is_part else ():
                if planned := self.going.get((link.model, part.pk)):
                    yield planned
                elif is_deleted and link.model is GaugeSegment:
                    yield part


def _move_to_audit(readings: QuerySet[Reading]) -> None:
    """Delete void and corrected readings. They have no history, so the audit gets a copy of each."""
    rows = readings.values_list(*DeletedReading.COPIED.values()).order_by("pk")
    DeletedReading.objects.bulk_create(
        (DeletedReading(**dict(zip(DeletedReading.COPIED, row, strict=True))) for row in rows),
        batch_size=1000,
    )
    Amendment.objects.filter(reading__in=readings).delete()
    readings.only("pk").delete()
