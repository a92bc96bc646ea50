"""The page of a mix design, and its batch sheet."""

import math
from itertools import accumulate

from django.core.paginator import Page
from django.db.models import Count, Max, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from specimens.access import may_write, visible
from specimens.breaking.registry import all_kinds
from specimens.formatting import figure
from specimens.forms.mixes import BatchForm
from specimens.models.mixes import MixDesign
from specimens.models.specimens import SpecimenSet
from specimens.services import mixes, records
from specimens.web.pages import Context, Panel, Request, paginate, render_panels, show

SETS_A_PAGE = 50


def mix_or_404(request: Request, pk: int) -> MixDesign:
    return get_object_or_404((MixDesign.objects.with_recipes() & visible(request.user, MixDesign)), pk=pk)


def mix_named_by(request: Request, parameter: str) -> MixDesign | None:
    pk = request.GET.get(parameter, "")
    return mix_or_404(request, int(pk)) if pk.isdecimal() and len(pk) < 19 else None


def mix_page(request: Request, pk: int, panels: list[Panel]) -> HttpResponse:
    mix = mix_or_404(request, pk)
    newest = (mix.all_revisions() & visible(request.user, MixDesign)).last()
    may_edit = newest == mix and may_write(request.user, mix)
    return show(
        request,
        "specimens/mix.html",
        f"Mix {mix}",
        mix=mix,
        newest=newest,
        may_edit=may_edit,
        may_delete=may_edit and not records.protected_by(mix),
        simulated=visible(request.user, SpecimenSet).filter(mix=mix, simulated=True).exists(),
        panels=render_panels(request, panels, mix),
    )


def recipe(request: Request, mix: MixDesign) -> Context:
    total_parts, density = mix.total_parts, mix.density_kg_m3
    rates = [
        ("CO₂ (kg)", "co2_kg_per_kg"),
        *([("Cost", "cost_per_kg")] if request.user.is_technician else []),
    ]
    totals = [
        {
            "label": label,
            "per_tonne": None if (rate := getattr(mix, name)) is None else 1000 * rate,
            "per_m3": None if rate is None or density is None else density * rate,
            "lacking": mix.lacking(name),
        }
        for label, name in rates
    ]
    rows = [(one, (total_parts or 0) * one.fraction) for one in mix.components.all()]
    return {"mix": mix, "rows": rows, "totals": totals, "form": BatchForm(mix=mix)}


def sheet_of_sets(request: Request, mix: MixDesign) -> Page:
    """Return the sets that the page's panels show, since a concrete in daily use has thousands."""
    sets = visible(request.user, SpecimenSet).filter(mix=mix)
    return paginate(request, sets.order_by("-cast_at", "pk"), SETS_A_PAGE)


def mix_sets(request: Request, mix: MixDesign) -> Context:
    sheet = sheet_of_sets(request, mix)
    sets = (
        SpecimenSet.objects.filter(pk__in=[one.pk for one in sheet])
        .annotate(
            specimen_count=Count("specimens", distinct=True),
            waiting=Count("specimens", distinct=True, filter=Q(specimens__planned_tests__done=False)),
            kind=Max("specimens__planned_tests__kind"),
            age_days=Max("specimens__planned_tests__age_days"),
        )
        .order_by("cast_at", "pk")
    )
    kinds = all_kinds()
    return {"mix": mix, "sheet": sheet, "sets": [(one, kinds.get(one.kind)) for one in sets]}


def mix_revisions(request: Request, mix: MixDesign) -> Context:
    revisions = list(mix.all_revisions() & visible(request.user, MixDesign))
    if len(revisions) < 2:
        return None
    history = MixDesign.history.filter(id__in=[one.pk for one in revisions]).select_related("history_user")
    # A revision is edited in place until it is cast. A new name alone is no change of its recipe.
    made = {}
    stated: dict[int, object] = {}
    for change in history.order_by("history_id"):
        if stated.get(change.id) != (state := (change.recipe, change.instructions.split())):
            made[change.id], stated[change.id] = change, state
    return {"mix": mix, "revisions": [(one, made.get(one.pk)) for one in reversed(revisions)]}


def batch_sheet(request: Request, pk: int) -> HttpResponse:
    mix = mix_or_404(request, pk)
    form, rows = BatchForm(request.GET or None, mix=mix), []
    if form.is_valid() and mix.used:
        components, masses = zip(
            *mixes.batch(mix, form.cleaned_data["mass"], form.cleaned_data["of"]), strict=True
        )
        # Three figures of the smallest amount, so that a trace of fibre is not rounded away.
        decimals = max(1, 2 - math.floor(math.log10(min(masses))))
        rows = [
            (one, figure(mass, decimals), figure(total, decimals))
            for one, mass, total in zip(components, masses, accumulate(masses), strict=True)
        ]
    return show(
        request,
        "specimens/batch_sheet.html",
        f"Batch sheet: {mix}",
        mix=mix,
        newest=(mix.all_revisions() & visible(request.user, MixDesign)).last(),
        form=form,
        rows=rows,
    )
