"""When each creep rig comes free, by what the workers have stored of when each set can stop."""

from collections import defaultdict
from datetime import datetime
from typing import NamedTuple

from django.db.models import BigIntegerField, Case, Count, F, Max, Min, Q, Value, When
from django.http import HttpResponse
from django.utils import timezone

from predictions.models.forecasts import Forecast, awaiting_forecast
from specimens.access import visible
from specimens.models.creep import CreepTest, StopStatus
from specimens.web.pages import Request, paginate, show

PER_PAGE = 50
ON_A_RIG = Q(state__in=[CreepTest.State.RUNNING, CreepTest.State.RECOVERING])


class Rig(NamedTuple):
    tests: list[CreepTest]
    has_date: bool
    """Each of its tests is under load, and can stop now or on a known date."""
    free_at: datetime | None
    """The latest of those dates, or None if all can stop now."""


def rigs(request: Request) -> HttpResponse:
    """A rig is free when the last test on it can stop. Tests that name no rig are listed by their set."""
    tests = visible(request.user, CreepTest).annotate(
        loose_set=Case(When(rig="", then="specimen__set"), default=Value(0), output_field=BigIntegerField()),
        is_updating=Q(specimen__set__in=awaiting_forecast().values("set")),
    )
    dated = Q(state=CreepTest.State.RUNNING, is_updating=False)
    dated &= Q(specimen__forecast__stop_status__in=[StopStatus.NOW, StopStatus.LATER])
    places = (
        tests.filter(ON_A_RIG)
        .values("rig_key", "loose_set")
        .annotate(undated=Count("pk") - Count("pk", filter=dated), free_at=Max("specimen__forecast__stop_at"))
        .annotate(has_date=Case(When(undated=0, then=True), default=False))
        .order_by("-has_date", F("free_at").asc(nulls_first=True), "rig_key", "loose_set")
    )
    sheet = paginate(request, places, PER_PAGE)
    listed = tests.filter(
        ON_A_RIG,
        rig_key__in={one["rig_key"] for one in sheet},
        loose_set__in={one["loose_set"] for one in sheet},
    )
    listed = listed.select_related("specimen__forecast", "specimen__set", "specimen__project")
    by_place: dict[tuple[str, int], list[CreepTest]] = defaultdict(list)
    for test in listed.defer(*(f"specimen__forecast__{name}" for name in Forecast.BULKY)):
        by_place[test.rig_key, test.loose_set].append(test)
    busy = tests.filter(ON_A_RIG).values("rig_key")
    free = tests.exclude(rig="").exclude(rig_key__in=busy).filter(is_past=False).values("rig_key")
    return show(
        request,
        "predictions/rigs.html",
        "Creep rigs",
        sheet=sheet,
        rigs=[
            Rig(by_place[one["rig_key"], one["loose_set"]], one["has_date"], one["free_at"]) for one in sheet
        ],
        free=free.annotate(name=Min("rig")).order_by("rig_key")[:PER_PAGE],
        now=timezone.now(),
    )
