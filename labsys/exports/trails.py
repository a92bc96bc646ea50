"""The exports that are ordered by time: a room's climate, the due list and the audit trail."""

from collections.abc import Iterator
from operator import itemgetter
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from labsys.exports.lists import Columns, sheet_of
from specimens.breaking.registry import all_kinds
from specimens.models.climate import ClimateReading
from specimens.models.people import User
from specimens.services import audit
from specimens.web.sheets import CHUNK_ROWS, Sheet, exact_time


def climate_sheet(name: str, readings: QuerySet[ClimateReading]) -> Sheet:
    rows = readings.filter(voided_at=None).order_by("observed_at")
    values = rows.values_list("room__name", "observed_at", "temperature_c", "humidity_pct")
    headings = ["room", "observed_at", "temperature_c", "humidity_pct"]
    cells = ((room, exact_time(when), *rest) for room, when, *rest in values.iterator(CHUNK_ROWS))
    return Sheet(name, headings, cells, rows.count())


def due_sheet(tasks: QuerySet[Any]) -> Sheet:
    labels, now = {key: kind.label for key, kind in all_kinds().items()}, timezone.now()
    columns: Columns = {
        "Overdue": itemgetter("overdue"),
        "Due": itemgetter("due"),
        "Specimen": itemgetter("code"),
        "What": lambda task: labels.get(task["what"], task["what"]),
        "Rig": itemgetter("place"),
        "Project": itemgetter("project"),
        "Simulated": itemgetter("simulated"),
        "Status": lambda task: "Overdue" if task["overdue"] else "Due" if task["opens"] <= now else "Coming",
    }
    return sheet_of("due", tasks, columns)


def audit_sheet(reader: User, trail: audit.AuditTrail) -> Sheet:
    count = sum(rows.count() for rows in trail.values())

    def rows() -> Iterator[tuple[Any, ...]]:
        for change in audit.all_changes(reader, trail):
            fields = "; ".join(
                f"{one.label}: {one.new}" if change.is_first else str(one) for one in change.fields
            )
            yield change.when, change.who, change.subject, change.what, fields, change.why

    return Sheet("audit", ["When", "Who", "Record", "What", "Old and new", "Why"], rows(), count)
