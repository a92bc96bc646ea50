"""The due list: readings and planned tests together, with the overdue ones first."""

from datetime import timedelta
from typing import Any

from django.db.models import BooleanField, ExpressionWrapper, F, Q, QuerySet, Value
from django.http import HttpResponse
from django.utils import timezone

from specimens.access import visible
from specimens.breaking.registry import all_kinds
from specimens.models.creep import CreepTest
from specimens.models.instruments import Instrument, calibration_due
from specimens.models.people import User
from specimens.models.planning import PlannedTest
from specimens.web.pages import Request, paginate, show

VIEWS = {"": "Due now", "overdue": "Only overdue", "week": "The next 7 days"}
READING = "Creep reading"


def due_list(request: Request) -> HttpResponse:
    only = request.GET.get("only", "")
    sheet = paginate(request, tasks_due(request.user, only), 100)
    labels = {key: kind.label for key, kind in all_kinds().items()}
    for task in sheet:
        task["label"] = labels.get(task["what"])
    return show(
        request,
        "specimens/due.html",
        "Due list",
        sheet=sheet,
        views=VIEWS,
        only=only if only in VIEWS else "",
        now=timezone.now(),
        calibrations=visible(request.user, Instrument).filter(calibration_due()).count(),
    )


def tasks_due(user: User, only: str) -> QuerySet[Any]:
    readings = _chosen(user, CreepTest.objects.all(), only, "due_from", "overdue_at").annotate(
        what=Value(READING), place=F("rig"), opens=F("due_from"), due=F("next_due_at"), closes=F("overdue_at")
    )
    planned = _chosen(user, PlannedTest.objects.waiting(), only, "opens_at", "closes_at").annotate(
        what=F("kind"), place=Value(""), opens=F("opens_at"), due=F("due_at"), closes=F("closes_at")
    )
    return _rows(readings).union(_rows(planned), all=True).order_by("-overdue", "due", "code_key")


def _chosen(user: User, tasks: QuerySet[Any], only: str, opens: str, closes: str) -> QuerySet[Any]:
    """As a subquery, or SQLite would go through all the specimens of a technician's projects."""
    now = timezone.now()
    until = now + timedelta(days=7 * (only == "week"))
    chosen = Q((f"{closes}__lt", now) if only == "overdue" else (f"{opens}__lte", until))
    return visible(user, tasks.model).filter(pk__in=tasks.filter(chosen).values("pk"))


def _rows(tasks: QuerySet[Any]) -> QuerySet[Any]:
    return tasks.order_by().values(
        "specimen",
        "what",
        "place",
        "opens",
        "due",
        code=F("specimen__code"),
        code_key=F("specimen__code_key"),
        set=F("specimen__set"),
        simulated=F("specimen__set__simulated"),
        project=F("specimen__project__code"),
        overdue=ExpressionWrapper(Q(closes__lt=timezone.now()), BooleanField()),
    )
