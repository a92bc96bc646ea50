"""Logging, listing, correcting and voiding a specimen's readings."""

from functools import partial
from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from specimens.access import visible, visible_or_404
from specimens.formatting import millimetres
from specimens.forms.readings import CorrectionForm, ReadingForm, log_valid
from specimens.models.creep import CreepTest
from specimens.models.readings import Reading
from specimens.models.specimens import Specimen
from specimens.services import curves, gauges, readings
from specimens.standards import plausibility
from specimens.web.forms import errors_on
from specimens.web.idempotency import idempotent
from specimens.web.pages import Context, Request, paginate, show
from specimens.web.reasons import ask_reason

LATEST = 12


def started_test(specimen: Specimen) -> CreepTest | None:
    test = getattr(specimen, "creep_test", None)
    return test if test and test.is_started else None


def started_or_404(request: Request, specimen_id: int) -> CreepTest:
    return get_object_or_404(visible(request.user, CreepTest), specimen=specimen_id, loaded_at__isnull=False)


def gauge_status(request: Request, specimen: Specimen) -> Context:
    test = started_test(specimen)
    is_open = test and not (test.ended_at or test.is_past)
    return {"test": test} if is_open and request.user.is_technician else None


def new_reading(request: Request, specimen: Specimen) -> Context:
    """Show the entry form.

    It is not live, since that would lose what is being typed, but it shows and hides with `gauge_status`.
    """
    test = getattr(specimen, "creep_test", None)
    if test is None or test.is_past or not request.user.is_technician:
        return None
    return {"test": test, "form": ReadingForm(test=test)}


def latest_readings(request: Request, specimen: Specimen) -> Context:
    test = started_test(specimen)
    return {"test": test, "readings": _marked(test, list(_newest_first(test)[:LATEST]))} if test else None


def all_readings(request: Request, pk: int) -> HttpResponse:
    test = get_object_or_404(visible(request.user, CreepTest), specimen=pk)
    sheet = paginate(request, _newest_first(test), 200)
    rows = _marked(test, list(sheet))
    return show(
        request,
        "specimens/readings.html",
        f"Readings of {test.specimen}",
        test=test,
        sheet=sheet,
        readings=rows,
    )


def _newest_first(test: CreepTest) -> QuerySet[Reading]:
    related = ("segment__instrument", "entered_by", "amendment__made_by", "amendment__replacement")
    rows = test.readings.select_related(*related).prefetch_related("segment__instrument__calibrations")
    return rows.order_by("-observed_at", "-pk")


def _marked(test: CreepTest, newest_first: list[Reading]) -> list[tuple[Reading, bool]]:
    """Pair each reading with whether it fell although the load was constant."""
    loaded = [one for one in reversed(newest_first) if one.state == Reading.State.LIVE and not one.phase]
    falls = plausibility.falls(
        [reading.curve_value for reading in loaded], curves.division_of(test, test.method)
    )
    fell = dict(zip(loaded, falls, strict=True))
    return [(reading, fell.get(reading, False)) for reading in newest_first]


@idempotent
def log_reading(request: Request, pk: int) -> HttpResponse:
    test = started_or_404(request, pk)
    form = ReadingForm(request.POST or None, test=test)
    form.fields["value_mm"].widget.attrs["autofocus"] = True
    if form.is_bound and (entry := log_valid(request.user, [form]).get(form)):
        messages.success(request, f"Logged {millimetres(entry.value_mm)} {'%' if entry.is_strain else 'mm'}.")
        return redirect(test)
    return show(
        request, "specimens/log_reading.html", f"Log a reading of {test.specimen}", form=form, test=test
    )


@idempotent
def correct_reading(request: Request, pk: int) -> HttpResponse:
    reading = visible_or_404(request.user, Reading, pk)
    form = CorrectionForm(request.POST or None, reading=reading)
    if form.is_valid():
        with errors_on(form):
            form.save(request.user)
            messages.success(request, "The reading is corrected. The old value stays in its history.")
            return redirect(reading.test)
    return show(
        request, "specimens/amend.html", "Correct a reading", form=form, verb="Correct", **_amending(reading)
    )


def void_reading(request: Request, pk: int) -> HttpResponse:
    reading = visible_or_404(request.user, Reading, pk)
    return ask_reason(
        request,
        partial(readings.void, reading=reading),
        title="Void a reading",
        done="The reading is void. It stays listed, and enters no result.",
        back=reading.test.specimen,
        template="specimens/amend.html",
        **_amending(reading),
    )


def _amending(reading: Reading) -> dict[str, Any]:
    resting = gauges.resting_on_readings(reading.test)
    return {"reading": reading, "resting": [event for event, last in resting.items() if last == reading]}
