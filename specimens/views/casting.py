"""Casting or registering specimens for breaking tests, and what a set's page says of them."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from specimens.access import visible_or_404
from specimens.breaking.offers import offered_kinds
from specimens.breaking.registry import all_kinds
from specimens.forms.casting import CastForm, MeasureForm, PlanChangeForm, PlanForm, RemeasuringForm
from specimens.models.specimens import SIZE, Specimen, SpecimenSet
from specimens.services import casting
from specimens.views.mixes import mix_named_by
from specimens.web.forms import errors_on
from specimens.web.idempotency import idempotent
from specimens.web.pages import Context, Request, show, show_form


@idempotent
def cast(request: Request) -> HttpResponse:
    mix = mix_named_by(request, "mix")
    # The age of a core is not that of its registration, so only a mix is offered the present time.
    initial = {"mix": mix.pk, "project": mix.project_id, "cast_at": timezone.now()} if mix else {}
    form = CastForm(request.POST or None, user=request.user, initial=initial)
    rows = [(kind.label, PlanForm(request.POST or None, prefix=key)) for key, kind in offered_kinds().items()]
    if all([form.is_valid(), *(row.is_valid() for _, row in rows)]):
        with errors_on(form, {"age_days": "cast_at"}):
            made = casting.cast(user=request.user, like=form.like(), plans=[row.plan() for _, row in rows])
            messages.success(request, f"Registered {', '.join(map(str, made))}.")
            return redirect(made[0].mix if made[0].mix and len(made) > 1 else made[0])
    return show(request, "specimens/cast.html", "Cast or register specimens", form=form, rows=rows, back=mix)


def cast_specimens(request: Request, specimen_set: SpecimenSet) -> Context:
    specimens = list(specimen_set.specimens.filter(creep_test=None).prefetch_related("planned_tests"))
    if not specimens:
        return None
    kinds = all_kinds()
    rows = [(one, [(test, kinds.get(test.kind)) for test in one.planned_tests.all()]) for one in specimens]
    waiting = any(not test.done for _, tests in rows for test, _ in tests)
    return {"set": specimen_set, "rows": rows, "waiting": waiting, "now": timezone.now()}


@idempotent
def measure_set(request: Request, pk: int) -> HttpResponse:
    specimen_set = visible_or_404(request.user, SpecimenSet, pk)
    specimens = list(specimen_set.specimens.all())
    form = RemeasuringForm(request.POST or None)
    rows = [MeasureForm(request.POST or None, specimen=one, sizes=_sizes_of(specimens)) for one in specimens]
    if all([form.is_valid(), *(row.is_valid() for row in rows)]):
        changed, reason = [row for row in rows if row.measured()], form.cleaned_data["reason"]
        if not reason and any(row.overwrites() for row in changed):
            form.add_error("reason", "Say why a measured value changes.")
        with transaction.atomic():
            for row in changed:
                _measure(request, row, reason)
            failed = any(one.errors for one in [form, *rows])
            transaction.set_rollback(failed)
        if not failed:
            return redirect(specimen_set)
    return show(
        request,
        "specimens/measure.html",
        f"Weigh and measure {specimen_set}",
        form=form,
        rows=rows,
        back=specimen_set,
    )


def _sizes_of(specimens: list[Specimen]) -> list[str]:
    """A cylinder is not asked for its width, nor a cube for its diameter."""
    if all(one.diameter_mm for one in specimens):
        return ["diameter_mm", "thickness_mm"]
    if all(one.length_mm for one in specimens):
        return ["length_mm", "width_mm", "thickness_mm"]
    return SIZE


def _measure(request: Request, row: MeasureForm, reason: str) -> None:
    with errors_on(row):
        try:
            casting.measure(
                user=request.user,
                specimen=row.specimen,
                measured=row.measured(),
                confirmed=row.cleaned_data["confirmed"],
                reason=reason,
            )
        except casting.ConfirmationRequired:
            row.questioned = True
            raise


@idempotent
def change_plan(request: Request, pk: int) -> HttpResponse:
    specimen_set = visible_or_404(request.user, SpecimenSet, pk)
    form = PlanChangeForm(request.POST or None, specimen_set=specimen_set)
    if form.is_valid():
        data = form.cleaned_data
        with errors_on(form):
            for planned in data["cancelled"]:
                casting.cancel(user=request.user, planned=planned, reason=data["reason"])
            if "age_days" in form.changed_data:
                age_days, reason = data["age_days"], data["reason"]
                casting.change_age(
                    user=request.user, specimen_set=specimen_set, age_days=age_days, reason=reason
                )
            return redirect(specimen_set)
    return show_form(request, f"Change the plan of {specimen_set}", form, specimen_set)
