"""Voiding an import. Observations are voided, and other records are deleted but keep their history."""

from collections import Counter
from contextlib import ExitStack
from typing import Any

from django.apps import apps
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from specimens.access import may_write, visible
from specimens.models.climate import ClimateReading
from specimens.models.creep import CreepTest, LoadLevel
from specimens.models.imports import Contents, Import, ImportedRun
from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.models.readings import Amendment, Reading
from specimens.models.results import Result
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import bulk, climate, gauges, records, results

# What rests on other records goes before them.
ORDER = (Reading, ClimateReading, Result, Specimen, SpecimenSet, MixDesign, LoadLevel, Material, Project)


def rows_of(run: ImportedRun) -> QuerySet[Any]:
    return apps.get_model(run.model)._default_manager.filter(pk__range=(run.first_id, run.last_id))


def runs_of(record: Import) -> list[ImportedRun]:
    """Return the import's runs in the order in which to void them. A creep test goes with its specimen."""
    runs = record.runs.order_by("-pk")
    return [run for model in ORDER for run in runs if apps.get_model(run.model) is model]


def require_possible(user: User, record: Import) -> None:
    specimens = record.specimens.all()
    if specimens.exclude(pk__in=visible(user, Specimen)).exists():
        raise PermissionDenied("This import reaches into a project that is no longer yours.")
    if record.kind == Contents.SPECIMENS:
        has_readings = Exists(Reading.objects.filter(test__specimen=OuterRef("pk")))
        if used := specimens.filter(has_readings | Q(results__isnull=False)).first():
            raise records.Conflict(f"{used} has readings or results, so these specimens are kept.")
    for run in record.runs.filter(model=MixDesign._meta.label_lower):
        if cast := rows_of(run).filter(sets__isnull=False).first():
            raise records.Conflict(f"{cast} has been cast, so these mixes are kept.")


@transaction.atomic
def void_run(*, user: User, run: ImportedRun, reason: str) -> list[str]:
    """Void a run's rows, and return a message for each that had to be kept.

    Rows that are gone are skipped.
    """
    rows = rows_of(run)
    if rows.model is Reading:
        _void_readings(user, rows.filter(state=Reading.State.LIVE), reason)
    elif rows.model is ClimateReading:
        climate.void_all(user=user, readings=rows, reason=reason)
    elif rows.model is Result:
        for result in rows.filter(state=Result.State.LIVE):
            results.void(user=user, result=result, reason=reason)
    else:
        return [why for record in rows if (why := _delete(user, record, reason))]
    return []


def _void_readings(user: User, live: QuerySet[Reading], reason: str) -> None:
    """Void readings in bulk. Unlike after `readings.void`, importing the file again restores them."""
    of_tests = CreepTest.objects.filter(pk__in=set(live.values_list("test", flat=True)))
    tests = list(of_tests.select_for_update(no_key=True).order_by("pk"))
    found, now = list(live.values_list("pk", "test")), bulk.timestamp(timezone.now())
    ids = ([pk] for pk, _ in found)
    bulk.insert(Amendment, ["reading_id"], ids, reason=reason, made_at=now, made_by_id=user.pk)
    with ExitStack() as stack:
        for test in tests:
            stack.enter_context(gauges.following_readings(user, test, reason))
        live.update(state=Reading.State.WITHDRAWN)
    counts = Counter(test for _, test in found)
    for test in tests:
        test.summarise(added=-counts[test.pk])
    records.mark_changed(Q(pk__in=[test.specimen_id for test in tests]))


def _delete(user: User, record: Any, reason: str) -> str:
    if not may_write(user, record):
        return f"{record}: You may not delete this {record._meta.verbose_name}."
    try:
        with transaction.atomic():
            if test := getattr(record, "creep_test", None):
                records.delete(user=user, record=test, reason=reason)
            records.delete(user=user, record=record, reason=reason)
    except records.Conflict as conflict:
        return f"{record}: {conflict.message}"
    return ""
