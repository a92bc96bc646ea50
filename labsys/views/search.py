"""The site-wide search, which uses the `search_fields` of each admin list."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from labsys.models.reports import Report
from specimens.access import visible
from specimens.models.instruments import Instrument
from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.models.projects import Project
from specimens.models.samples import Sample
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.models.text_keys import matching
from specimens.services.history import url_of
from specimens.web.admin import MAX_SEARCH_LENGTH
from specimens.web.pages import Request, show

LISTED = 8
# Each kind, with the field that tells like-named records apart.
SEARCHED: dict[Any, str] = {
    Sample: "project",
    Specimen: "project",
    SpecimenSet: "project",
    Report: "project",
    Material: "project",
    MixDesign: "project",
    Project: "client",
    Instrument: "description",
}


class SearchForm(forms.Form):
    q = forms.CharField(max_length=MAX_SEARCH_LENGTH, required=False)


def search(request: Request) -> HttpResponse:
    form = SearchForm(request.GET)
    words = form.cleaned_data["q"] if form.is_valid() else ""
    if words and (named := _named(request, words)):
        return redirect(named)
    groups = [group for model in SEARCHED if words and (group := _group(request, model, words))]
    return show(request, "labsys/search.html", "Search", form=form, searched=words, groups=groups)


def _named(request: Request, words: str) -> Specimen | Sample | None:
    """Return the specimen with this code, or the only sample with this ticket."""
    if specimen := visible(request.user, Specimen).filter(matching("code", words)).first():
        return specimen
    ticketed = visible(request.user, Sample).filter(matching("reference", words))[:2]
    return ticketed[0] if len(ticketed) == 1 else None


def _group(request: Request, model: Any, words: str) -> dict[str, Any] | None:
    everything, beside = visible(request.user, model), SEARCHED[model]
    matches, _ = admin.site.get_model_admin(model).get_search_results(request, everything, words)
    if not (total := matches.count()):
        return None
    views = f"admin:{model._meta.app_label}_{model._meta.model_name}"
    first = model.objects.filter(pk__in=matches.values("pk")[:LISTED])  # Ids are quicker to sort than rows.
    first = first.select_related("project") if beside == "project" else first
    return {
        "label": model._meta.verbose_name_plural,
        "total": total,
        "url": reverse(f"{views}_changelist", query={"q": words}),
        "first": [
            (
                record,
                url_of(record) or reverse(f"{views}_change", args=[record.pk]),
                getattr(record, beside) or "",
            )
            for record in first
        ],
    }
