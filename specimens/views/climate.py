"""A room's page, and what a specimen's page says of its room."""

from datetime import datetime, timedelta
from functools import partial
from typing import Any

import numpy as np
from django.contrib import messages
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils import timezone

from specimens import charts
from specimens.access import visible_or_404
from specimens.formatting import moment
from specimens.forms.climate import ClimateForm
from specimens.models.climate import UNITS, ClimateReading, Room
from specimens.models.readings import EpochSeconds
from specimens.models.specimens import Specimen
from specimens.services import climate
from specimens.services.climate_results import climate_of
from specimens.views.readings import started_test
from specimens.web.forms import errors_on
from specimens.web.idempotency import idempotent
from specimens.web.pages import Context, Request, paginate, show
from specimens.web.reasons import ask_reason

LATEST = 12
DRAWN = timedelta(days=30)
TITLES = {"temperature_c": "Temperature (°C)", "humidity_pct": "Humidity (% RH)"}


@idempotent
def room_page(request: Request, pk: int) -> HttpResponse:
    room, form = visible_or_404(request.user, Room, pk), ClimateForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            entry = form.entry(room)
            # What cannot be is refused before what is merely odd is questioned.
            is_new = climate.log(user=request.user, entries=[entry], typed=True).new_count
            form.confirm(*climate.warnings_for(room, entry) if is_new else ())
            messages.success(
                request, "The climate is logged." if is_new else "That reading is there already."
            )
            return redirect(room)
    readings = room.climate_readings.prefetch_related("entered_by", "voided_by").order_by(
        "-observed_at", "-pk"
    )
    excursions = room.excursions.filter(method__in=climate.methods_in(room)).select_related("method")
    return show(
        request,
        "specimens/room.html",
        room.name,
        room=room,
        form=form,
        days_drawn=DRAWN.days,
        sheet=paginate(request, readings, LATEST),
        excursions=excursions.order_by("-starts_at")[:LATEST],
        unplaced=climate.tests_without_room(request.user).count(),
    )


def place_tests(request: Request, pk: int) -> HttpResponse:
    room = visible_or_404(request.user, Room, pk)
    climate.place(user=request.user, room=room, tests=climate.tests_without_room(request.user))
    messages.success(request, f"The tests now stand in {room}.")
    return redirect(room)


def climate_chart(request: Request, pk: int, quantity: str) -> HttpResponse:
    if quantity not in UNITS:
        raise Http404
    room = visible_or_404(request.user, Room, pk)
    since = (room.last_read_at or timezone.now()) - DRAWN
    rows = room.climate.filter(observed_at__gte=since).exclude(**{quantity: None})
    seconds, values = np.array(rows.values_list(EpochSeconds("observed_at"), quantity)).reshape(-1, 2).T
    kept = charts.downsample(seconds, values)
    # Drawn as UTC but on the lab's clock, whatever the zone of the browser.
    zone = timezone.get_current_timezone()
    times = [f"{datetime.fromtimestamp(round(one), zone):%Y-%m-%dT%H:%M:%S}Z" for one in seconds[kept]]
    time = {"field": "time", "type": "temporal", "title": None, "scale": {"type": "utc"}}
    value = charts.quantity("value", TITLES[quantity], scale={"zero": False, "padding": 12})
    limits = [limit for method in climate.methods_in(room) for limit in method.climate_limits[quantity]]
    layers = [
        {
            "data": charts.rows({"time": times, "value": values[kept].tolist()}),
            "mark": {"type": "line", "color": charts.BLUE, "point": len(kept) < 100, "strokeWidth": 1.5},
            "encoding": {"x": time | {"axis": {"format": "%e %b", "tickCount": 6}}, "y": value},
        },
        {
            "data": charts.rows({"value": limits}),
            "mark": {"type": "rule", "color": charts.RED, "strokeDash": [6, 4]},
            "encoding": {"y": value},
        },
    ]
    return JsonResponse(charts.chart(f"{TITLES[quantity]} of {room}, with its limits", 200, layer=layers))


def void_climate(request: Request, pk: int) -> HttpResponse:
    reading = visible_or_404(request.user, ClimateReading, pk)
    return ask_reason(
        request,
        partial(climate.void, reading=reading),
        title=f"Void the climate reading of {moment(reading.observed_at)}",
        done="The reading is void. Log the right values, with their time.",
        back=reading.room,
    )


def room_climate(request: Request, specimen: Specimen) -> Context:
    test = started_test(specimen)
    if test is None or (test.is_past and not test.room_id):
        return None
    result = climate_of(test, until=timezone.now())
    found: dict[str, list[Any]] = {"Excursion": result.excursions, "Gap": result.gaps}
    lists = [(label, some[::-1][:LATEST], len(some[:-LATEST])) for label, some in found.items()]
    return {"test": test, "result": result, "lists": lists}
