"""Entering the results of a set, and correcting or voiding one."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html

from specimens.access import visible_or_404
from specimens.breaking.kind import BreakingKind
from specimens.breaking.listing import result_lines
from specimens.breaking.registry import all_kinds, kind_of
from specimens.forms.results import AdjustmentForm, AmendmentForm, ConditionsForm, CorrectionForm, RowForm
from specimens.models.planning import PlannedTest
from specimens.models.properties import BreakingMethod
from specimens.models.results import Result
from specimens.models.specimens import SpecimenSet
from specimens.services import results
from specimens.services.errors import BatchError, field_errors
from specimens.web.idempotency import idempotent
from specimens.web.pages import Request, show


@idempotent
def enter_results(request: Request, pk: int, key: str) -> HttpResponse:
    specimen_set, kind = visible_or_404(request.user, SpecimenSet, pk), all_kinds().get(key)
    if kind is None:
        raise Http404
    last = Result.objects.live().filter(specimen__set=specimen_set, kind=key).order_by("pk").last()
    as_last = last.inputs | {"method": last.method_id, "instrument": last.instrument_id} if last else {}
    form = ConditionsForm(request.POST or None, kind=kind, initial=as_last)
    rows = _rows(request, specimen_set, kind)
    filled = [row for _, row in rows if row.is_bound and row.has_changed()]
    if all([form.is_valid(), *(row.is_valid() for row in filled)]) and (
        stored := _record(request, form, filled)
    ):
        messages.success(request, f"Results saved: {stored.new_count}.")
        first, *others = stored.results
        return redirect(first if first.file_id and not others else specimen_set)
    if any(row.has_error("confirmed") for row in filled):
        for _, row in rows:  # They share the table's columns.
            row.offer_to_confirm()
    if request.FILES:
        form.add_error(None, "Nothing was saved. Choose the files again: a browser does not keep them.")
    return show(
        request,
        "specimens/results/enter.html",
        f"{kind.label}: set {specimen_set}",
        form=form,
        rows=rows,
        back=specimen_set,
        unmeasured=kind.needs_size
        and any(row.specimen.size_is_nominal or not row.specimen.area_mm2 for _, row in rows),
    )


def _rows(request: Request, specimen_set: SpecimenSet, kind: BreakingKind) -> list[tuple[str, RowForm]]:
    """Make rows for the specimens that await this test, or for the one in the URL, and keep any typed row."""
    specimens = list(specimen_set.specimens.order_by("code_key"))
    of_set = {"specimen__set": specimen_set, "kind": kind.key}
    planned = dict(PlannedTest.objects.filter(**of_set).values_list("specimen", "age_days"))
    numbers = dict(
        Result.objects.listed().filter(**of_set).order_by("number").values_list("specimen", "number")
    )
    spent = (
        set() if kind.repeat else {*Result.objects.live().filter(**of_set).values_list("specimen", flat=True)}
    )
    offered = {one.pk for one in specimens if str(one.pk) == request.GET.get("specimen")}
    offered = (offered or {*planned} or {one.pk for one in specimens}) - spent
    methods = BreakingMethod.objects.filter(kind=kind.key)
    planned_count = max((method.limits.get("planned_results", 0) for method in methods), default=0)
    rows: list[tuple[str, RowForm]] = []
    for specimen in specimens:
        for place in range(1, planned_count + 2):  # One to spare, for a void.
            bound: Any = (request.POST, request.FILES) if request.POST else ()
            row = RowForm(*bound, kind=kind, specimen=specimen, prefix=f"{specimen.pk}-{place}")
            if specimen.pk in offered or (row.is_bound and row.has_changed()):
                name = specimen.code
                name += f", {kind.repeat} {numbers.get(specimen.pk, 0) + place}" if kind.repeat else ""
                name += f" ({age:g} d)" if (age := planned.get(specimen.pk)) else ""
                rows.append((format_html('<span class="nowrap">{}</span>', name), row))
    return rows


def _record(request: Request, form: ConditionsForm, rows: list[RowForm]) -> results.RecordedResults | None:
    if not rows:
        form.add_error(None, "Fill in at least one row.")
        return None
    entries = [row.entry(form) for row in rows]
    try:
        return results.record(user=request.user, entries=entries)
    except BatchError as refused:
        for position, name, message, _ in refused.problems:
            place = form if name in form.fields else rows[position]
            if message not in place.errors.get(name, ()):
                place.add_fault(name, message)
    return None


@idempotent
def correct_result(request: Request, pk: int) -> HttpResponse:
    return _amend(request, visible_or_404(request.user, Result, pk), CorrectionForm, _correct, "Correct")


@idempotent
def adjust_result(request: Request, pk: int) -> HttpResponse:
    result = visible_or_404(request.user, Result, pk)
    kind = kind_of(result.kind)
    if "adjustments" not in (result.digest or {}):
        raise Http404
    return _amend(request, result, AdjustmentForm, _correct, kind.adjusting_label, kind.adjusting_template)


@idempotent
def void_result(request: Request, pk: int) -> HttpResponse:
    return _amend(request, visible_or_404(request.user, Result, pk), AmendmentForm, _void, "Void")


def _correct(request: Request, form: AmendmentForm) -> Result:
    reason, renew = form.cleaned_data["reason"], form.cleaned_data.get("renew", False)
    made = results.correct(
        user=request.user, result=form.result, changes=form.entered(), reason=reason, renew=renew
    )
    messages.success(request, "The result is corrected. The earlier one stays in its history.")
    return made


def _void(request: Request, form: AmendmentForm) -> Result:
    results.void(user=request.user, result=form.result, reason=form.cleaned_data["reason"])
    messages.success(request, "The result is void. It stays listed, and enters no mean.")
    return form.result


def _amend(
    request: Request,
    result: Result,
    form_class: type[AmendmentForm],
    act: Callable[[Request, AmendmentForm], Result],
    verb: str,
    template: str = "specimens/form.html",
) -> HttpResponse:
    if not (result.is_live or request.POST):
        return redirect(result)
    [line] = result_lines([result])
    form = form_class(request.POST or None, request.FILES or None, kind=line.kind, result=result)
    if form.is_valid():
        try:
            return redirect(act(request, form))
        except ValidationError as error:
            for name, message in field_errors(error):
                form.add_fault(name, message)
    stands = f"stands at {line.main_value}" if line.values else "has no value"
    origin = "simulated " * result.specimen.set.simulated + "past " * result.is_past
    intro = f"This {origin}result {stands}. {line.outcome.problem}"
    return show(request, template, f"{verb}: {line.name}", form=form, verb=verb, back=result, intro=intro)
