"""Recording a test's events, and undoing mistaken ones."""

import re
from functools import partial

from django.contrib import messages
from django.db.models import Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse

from specimens.access import visible, visible_or_404
from specimens.formatting import moment
from specimens.forms.events import EventForm, FirstGaugeForm, SharedEventForm
from specimens.models.creep import CreepTest
from specimens.models.events import CreepEvent
from specimens.models.readings import GaugeSegment
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import events
from specimens.views.readings import started_or_404, started_test
from specimens.web.forms import errors_on
from specimens.web.idempotency import idempotent
from specimens.web.pages import Context, Request, show_form
from specimens.web.reasons import ask_reason

EventKind = CreepEvent.Kind
ID = re.compile("[0-9]{1,18}")
ACTIONS = {
    EventKind.REZERO: (
        "Re-zero",
        "Later readings carry on from the deformation so far. Earlier ones do not move.",
    ),
    EventKind.SWAP: ("Swap gauge", "Later readings are the new gauge's. Earlier ones do not move."),
    EventKind.LOAD_CHANGE: (
        "Change load",
        "Readings go on as scheduled, but later ones enter no fit or training.",
    ),
    EventKind.UNLOADING: (
        "Unload",
        "Later readings are recovery, and enter no fit or training. The schedule starts again from here.",
    ),
    EventKind.COLLAPSE: (
        "Collapsed",
        "Give the time at which it was first seen collapsed. Its readings stay, its reminders stop, "
        "and it leaves the mean of its set.",
    ),
    EventKind.END: ("End test", "Its reminders stop, and it takes no later readings. Its results stay."),
    EventKind.VOID: (
        "Void test",
        "Only for a fault of the rig or of the work, not of the specimen. Give the time of the fault. "
        "The test ends, its set is judged without it, and the report prints your reason.",
    ),
}


def test_events(request: Request, specimen: Specimen) -> Context:
    if not (test := started_test(specimen)):
        return None
    recorded = list(test.events.select_related("entered_by", "instrument", "load_level").reverse())
    if not (recorded or request.user.is_technician):
        return None
    done = {
        EventKind.REZERO: test.is_strain,
        EventKind.SWAP: test.is_strain,
        EventKind.UNLOADING: test.unloaded_at,
        EventKind.COLLAPSE: test.state == "collapsed",
        EventKind.END: test.ended_at or test.is_past,
        EventKind.VOID: test.state == "void",
    }
    actions = [(kind, label) for kind, (label, _) in ACTIONS.items() if test.loaded_at and not done.get(kind)]
    return {"test": test, "events": recorded, "actions": actions, "recovery": events.recovery_of(test)}


@idempotent
def record_event(request: Request, pk: int, kind: str) -> HttpResponse:
    if kind not in EventKind.values:
        raise Http404
    test = started_or_404(request, pk)
    form = EventForm(request.POST or None, test=test, kind=EventKind(kind))
    if form.is_valid():
        fields = {"observed_at": "happened_at", "value_mm": "last_gauge_mm"}
        with errors_on(form, fields | dict.fromkeys(("stress_kpa", "force_n", "weights_kg"), "load")):
            event = form.save(request.user)
            messages.success(request, f"Recorded: {event.description}.")
            if event.instrument and (fault := event.instrument.calibration_fault(event.happened_at)):
                messages.warning(request, fault)
            return redirect(test)
    title = f"{test.specimen}: {EventKind(kind).label.lower()}"
    intro = ACTIONS[EventKind(kind)][1]
    return show_form(request, title, form, test.specimen, verb="Record", intro=intro)


@idempotent
def record_events(request: Request, kind: str) -> HttpResponse:
    """Record one event for the tests of a set, or of the specimens that were ticked in the list."""
    if kind not in events.SHARED_KINDS:
        raise Http404
    ids = {name: [pk for pk in request.GET.getlist(name) if ID.fullmatch(pk)] for name in ("set", "specimen")}
    chosen = visible(request.user, CreepTest).filter(
        Q(specimen__set__in=ids["set"]) | Q(specimen__in=ids["specimen"])
    )
    tests = events.open_tests(chosen, kind).select_related("specimen").order_by("specimen__code_key")
    its_set = visible(request.user, SpecimenSet).filter(pk__in=ids["set"]).first()
    back = its_set.get_absolute_url() if its_set else reverse("admin:specimens_specimen_changelist")
    if not tests:
        messages.warning(request, "None of the chosen specimens has a test that this applies to.")
        return redirect(back)
    form = SharedEventForm(request.POST or None, tests=tests, kind=EventKind(kind))
    if form.is_valid():
        with errors_on(form, dict.fromkeys(("stress_kpa", "force_n", "weights_kg"), "load")):
            recorded = form.save(request.user)
            count = len(recorded)
            messages.success(
                request, f"Recorded for {count} test{pluralize(count)}: {recorded[0].description}."
            )
            return redirect(back)
    title = f"{its_set or 'Several tests'}: {EventKind(kind).label.lower()}"
    intro = f"This is recorded for each ticked test. {ACTIONS[EventKind(kind)][1]}"
    return show_form(request, title, form, its_set, verb="Record", intro=intro)


def undo_event(request: Request, pk: int) -> HttpResponse:
    event = visible_or_404(request.user, CreepEvent, pk)
    intro = f"{event.description}, on {moment(event.happened_at)}. Readings will count as if it had not been."
    return ask_reason(
        request,
        partial(events.undo, event=event),
        title="Undo an event",
        intro=intro,
        done="The event is undone. It stays listed, and has no effect.",
        back=event.test.specimen,
    )


@idempotent
def correct_first_gauge(request: Request, pk: int) -> HttpResponse:
    gauge = get_object_or_404(visible(request.user, GaugeSegment), test__specimen=pk, starts_at=None)
    form = FirstGaugeForm(request.POST or None, gauge=gauge)
    if form.is_valid():
        with errors_on(form, {"observed_at": "loaded_at"}):
            form.save(request.user)
            messages.success(request, "The start is corrected. The old values stay in the history.")
            return redirect(gauge.test)
    intro = (
        "Only for a mistake at the start: every deformation that was read from the gauge follows from this. "
        "The reading at 60 s moves with the time of loading, and so do those that were given as times under "
        "load. The others keep their dates."
    )
    title = f"{gauge.test.specimen}: the start"
    return show_form(request, title, form, gauge.test.specimen, verb="Correct", intro=intro)
