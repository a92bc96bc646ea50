"""A sample's page, with all its ages, and its removal."""

from collections import defaultdict
from typing import NamedTuple

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from specimens.access import visible_or_404
from specimens.breaking.figures import Figures, figures_of
from specimens.breaking.kind import BreakingKind
from specimens.breaking.listing import ResultLine, for_listing, result_lines
from specimens.breaking.registry import all_kinds
from specimens.models.planning import PlannedTest
from specimens.models.results import Result
from specimens.models.samples import Sample
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import samples
from specimens.web.forms import errors_on
from specimens.web.idempotency import idempotent
from specimens.web.pages import Context, Panel, Request, render_panels, show, show_form
from specimens.web.reasons import ReasonField


class SpecimenResults(NamedTuple):
    specimen: Specimen
    lines: list[ResultLine]
    waiting: list[PlannedTest]


class SetRows(NamedTuple):
    set: SpecimenSet
    title: str
    specimens: list[SpecimenResults]
    figures: list[Figures]
    to_enter: list[BreakingKind]


class RemovalForm(forms.Form):
    reason = ReasonField()


def sample_page(request: Request, pk: int, panels: list[Panel]) -> HttpResponse:
    sample = visible_or_404(request.user, Sample, pk)
    return show(
        request,
        "specimens/samples/sample.html",
        f"Sample {sample}",
        sample=sample,
        panels=render_panels(request, panels, sample),
        is_tested=samples.is_tested(sample),
    )


def sample_particulars(request: Request, sample: Sample) -> Context:
    return {"sample": sample}


def sample_ages(request: Request, sample: Sample) -> Context:
    sets, kinds = list(sample.sets.order_by("pk")), all_kinds()
    results = for_listing(Result.objects.listed().filter(specimen__set__in=sets))
    lines, members = defaultdict(list), defaultdict(list)
    for line in result_lines(results.order_by("kind", "number", "pk")):
        lines[line.result.specimen_id].append(line)
    specimens = Specimen.objects.filter(set__in=sets).select_related("creep_test")
    for one in specimens.prefetch_related("planned_tests"):
        waiting = [plan for plan in one.planned_tests.all() if not plan.done]
        members[one.set_id].append(SpecimenResults(one, lines[one.pk], waiting))
    figures = figures_of(sets)
    groups = [
        SetRows(
            one,
            _title([row.specimen for row in members[one.pk]], kinds),
            members[one.pk],
            [its for its in figures if its.set == one],
            [kinds[key] for key in sorted({plan.kind for row in members[one.pk] for plan in row.waiting})],
        )
        for one in sets
    ]
    return {"groups": groups, "now": timezone.now()}


def _title(specimens: list[Specimen], kinds: dict[str, BreakingKind]) -> str:
    tests = [
        kinds[plan.kind].label + (f" at {plan.age_days:g} d" if plan.age_days else "")
        for one in specimens
        for plan in one.planned_tests.all()
    ]
    tests += ["Creep" for one in specimens if hasattr(one, "creep_test")]
    return ", ".join(dict.fromkeys(tests)) or "No planned test"


@idempotent
def remove_sample(request: Request, pk: int) -> HttpResponse:
    sample = visible_or_404(request.user, Sample, pk)
    form = RemovalForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            samples.remove(user=request.user, sample=sample, reason=form.cleaned_data["reason"])
            messages.success(request, f"Removed {sample} and its specimens. Throw its labels away.")
            return redirect("admin:specimens_sample_changelist")
    intro = "For a mistaken booking. Its sets, specimens and planned tests go. The audit keeps them."
    return show_form(request, f"Remove {sample}", form, sample, intro=intro, verb="Remove")
