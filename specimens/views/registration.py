"""Registering sets, and starting their creep tests."""

from itertools import product

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from specimens.access import visible_or_404
from specimens.formatting import NO_VALUE, moment
from specimens.forms.registration import MAX_LOADS, MAX_REPLICATES, SetsForm, SpecimenForm, StartForm
from specimens.models.creep import CreepTest, LoadLevel
from specimens.models.creep_methods import CreepMethod
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import sets
from specimens.web.forms import errors_on
from specimens.web.idempotency import idempotent
from specimens.web.pages import Request, show


@idempotent
def register_sets(request: Request) -> HttpResponse:
    """Register sets with one form, which gains a row for each specimen once the loads are valid."""
    initial = {"replicates": CreepMethod.default().replicates}
    form = SetsForm(request.POST or None, user=request.user, initial=initial)
    rows = [
        (load, SpecimenForm(request.POST if f"{prefix}-code" in request.POST else None, prefix=prefix))
        for prefix, load in _places(form).items()
    ]
    measured = [row for _, row in rows]
    if all([one.is_valid() for one in (form, *measured)]):  # noqa: C419 (every row shows its errors)
        with errors_on(form):
            made = _register(request, form, [row.instance for row in measured])
            if all([row.accepts(row.instance.size_warning) for row in measured]):  # noqa: C419
                messages.success(request, f"Registered {', '.join(map(str, made))}. Now start their tests.")
                return redirect(made[0] if len(made) == 1 else _sets_of(form.cleaned_data["project"].pk))
            transaction.set_rollback(True)
    return show(
        request,
        "specimens/register.html",
        "Register specimens for creep tests",
        form=form,
        rows=rows,
        questioned=any(row.question for row in measured),
    )


def _places(form: SetsForm) -> dict[str, LoadLevel | str]:
    """Return each row's prefix and load. While the loads are invalid, the rows that were typed are kept."""
    if not form.is_valid():
        typed = [name.removesuffix("-code") for name in form.data if name.endswith("-code")]
        return dict.fromkeys(typed[: MAX_LOADS * MAX_REPLICATES], NO_VALUE)
    places = product(enumerate(form.load_levels()), range(form.cleaned_data["replicates"]))
    return {f"{index}-{replicate}": load for (index, load), replicate in places}


def _sets_of(project_id: int) -> str:
    return f"{reverse('admin:specimens_specimenset_changelist')}?project__id__exact={project_id}"


def _register(request: Request, form: SetsForm, specimens: list[Specimen]) -> list[SpecimenSet]:
    data, made = form.cleaned_data, []
    for specimen in specimens:
        for names in (["length_mm", "width_mm", "diameter_mm"], ["thickness_mm"]):
            if not any(getattr(specimen, name) for name in names):
                vars(specimen).update({name: getattr(specimens[0], name) for name in names})
    for index, load in enumerate(form.load_levels()):
        specimen_set = SpecimenSet(project=data["project"], material=data["material"], mix=data["mix"])
        own = specimens[index * data["replicates"] :][: data["replicates"]]
        made.append(sets.register(user=request.user, specimen_set=specimen_set, specimens=own))
        sets.plan_creep(user=request.user, specimen_set=specimen_set, load=load, method=data["method"])
    return made


@idempotent
def start_tests(request: Request, pk: int) -> HttpResponse:
    specimen_set = visible_or_404(request.user, SpecimenSet, pk)
    tests = CreepTest.objects.filter(specimen__set=specimen_set).select_related("specimen")
    forms = {
        test: StartForm(
            request.POST or None, user=request.user, prefix=str(test.pk), initial={"rig": test.rig}
        )
        for test in tests
        # A row that was typed stays, also if a colleague has started its test meanwhile.
        if not test.is_started or request.POST.get(f"{test.pk}-loaded_at")
    }
    if request.method == "POST" and all([form.is_valid() for form in forms.values()]):  # noqa: C419
        started = {test: form for test, form in forms.items() if form.cleaned_data["loaded_at"]}
        with transaction.atomic():
            for test, form in started.items():
                _start(request, test, form)
            failed = any(form.errors or form.question for form in started.values())
            transaction.set_rollback(failed)
        if not started:
            messages.warning(request, "Nothing is started, since no row has a time of loading.")
        elif failed:
            messages.warning(request, "No test is started yet. See the marked rows.")
        else:
            messages.success(request, f"Started {len(started)} of {len(forms)} tests.")
            for test, form in started.items():
                gauge = form.cleaned_data["instrument"]
                if gauge and (fault := gauge.calibration_fault(test.loaded_at)):
                    messages.warning(request, fault)
            return redirect(specimen_set)
    return show(
        request,
        "specimens/start.html",
        f"Start the tests of {specimen_set}",
        rows=[(test.specimen, form) for test, form in forms.items()],
        questioned=any(form.question for form in forms.values()),
        back=specimen_set,
    )


def _start(request: Request, test: CreepTest, form: StartForm) -> None:
    user, data = request.user, form.cleaned_data
    if test.loaded_at:
        starter = test.history.exclude(loaded_at=None).earliest().history_user
        form.add_error(
            None,
            f"{starter} has started this test meanwhile, as loaded on {moment(test.loaded_at)}. "
            "Empty this row's time to go on. If yours is right, use “Correct the start” on its page.",
        )
        return
    test.rig, test.room = data["rig"], data.get("room") or test.room
    with errors_on(form, {"observed_at": "value_mm"}):
        sets.start(
            user=user,
            test=test,
            loaded_at=data["loaded_at"],
            gauge=form.gauge(),
            gauge_at_60_s_mm=data["value_mm"],
        )
        # Asked row by row, so that a rig or gauge that the form names twice is in use the second time.
        form.accepts(
            sets.rig_warning(user=user, test=test),
            sets.gauge_warning(user=user, test=test, instrument=data["instrument"]),
        )
