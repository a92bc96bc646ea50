"""Registering sets, and starting their creep tests."""

from itertools import product

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from specimens.access import Role, visible_or_404
from specimens.forms.registration import SetsForm, SpecimenForm, StartForm
from specimens.models.creep import CreepMethod, CreepTest
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import sets
from specimens.web.forms import errors_on
from specimens.web.pages import Menu, Request, page, show
from specimens.web.resending import stored_once


@page("register/", role=Role.TECHNICIAN, menu=Menu("Bench", 50, "Register for creep"))
@stored_once
def register_sets(request: Request) -> HttpResponse:
    """One form, which grows a row for each specimen once the loads are known."""
    initial = {"replicates": CreepMethod.default().replicates}
    form, rows = SetsForm(request.POST or None, user=request.user, initial=initial), []
    if form.is_valid():
        places = product(enumerate(form.load_levels()), range(form.cleaned_data["replicates"]))
        for (index, load), replicate in places:
            prefix = f"{index}-{replicate}"
            shown = f"{prefix}-code" in request.POST
            rows.append((load, SpecimenForm(request.POST if shown else None, prefix=prefix)))
        if all([row.is_valid() for _, row in rows]):  # noqa: C419 (every row shows its errors)
            with errors_on(form):
                made = _register(request, form, [row.instance for _, row in rows])
                messages.success(request, f"Registered {', '.join(map(str, made))}. Now start their tests.")
                return redirect(made[0] if len(made) == 1 else _sets_of(form.cleaned_data["project"].pk))
    return show(
        request, "specimens/register.html", "Register specimens for creep tests", form=form, rows=rows
    )


def _sets_of(project_id: int) -> str:
    return f"{reverse('admin:specimens_specimenset_changelist')}?project__id__exact={project_id}"


def _register(request: Request, form: SetsForm, specimens: list[Specimen]) -> list[SpecimenSet]:
    given, made = form.cleaned_data, []
    for specimen in specimens:
        for names in (["length_mm", "width_mm", "diameter_mm"], ["thickness_mm"]):
            if not any(getattr(specimen, name) for name in names):
                vars(specimen).update({name: getattr(specimens[0], name) for name in names})
    for index, load in enumerate(form.load_levels()):
        specimen_set = SpecimenSet(project=given["project"], material=given["material"], mix=given["mix"])
        own = specimens[index * given["replicates"] :][: given["replicates"]]
        made.append(sets.register(user=request.user, specimen_set=specimen_set, specimens=own))
        sets.plan_creep(user=request.user, specimen_set=specimen_set, load=load, method=given["method"])
    return made


@page("set/<int:pk>/start/", role=Role.TECHNICIAN)
@stored_once
def start_tests(request: Request, pk: int) -> HttpResponse:
    specimen_set = visible_or_404(request.user, SpecimenSet, pk)
    planned = CreepTest.objects.filter(specimen__set=specimen_set, loaded_at=None).select_related("specimen")
    rows = [
        (
            test.specimen,
            StartForm(
                request.POST or None, user=request.user, prefix=str(test.pk), initial={"rig": test.rig}
            ),
        )
        for test in planned
    ]
    if request.method == "POST" and all([form.is_valid() for _, form in rows]):  # noqa: C419
        started = [(specimen.creep_test, form) for specimen, form in rows if form.cleaned_data["loaded_at"]]
        with transaction.atomic():
            for test, form in started:
                _start(request, test, form)
            failed = any(form.errors for _, form in started)
            transaction.set_rollback(failed)
        if not failed:
            messages.success(request, f"Started {len(started)} of {len(rows)} tests.")
            for test, form in started:
                gauge = form.cleaned_data["instrument"]
                if gauge and (fault := gauge.calibration_fault(test.loaded_at)):
                    messages.warning(request, fault)
            return redirect(specimen_set)
    return show(
        request, "specimens/start.html", f"Start the tests of {specimen_set}", rows=rows, back=specimen_set
    )


def _start(request: Request, test: CreepTest, form: StartForm) -> None:
    given = form.cleaned_data
    test.rig, test.room = given["rig"], given.get("room") or test.room
    with errors_on(form, {"observed_at": "value_mm"}):
        sets.start(
            user=request.user,
            test=test,
            loaded_at=given["loaded_at"],
            gauge=form.gauge(),
            gauge_at_60_s_mm=given["value_mm"],
        )
