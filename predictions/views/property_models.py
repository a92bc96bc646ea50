"""The pages of the properties' models, with their cross-validation scores and versions."""

from typing import Any

from django.db.models import Count
from django.http import HttpResponse

from predictions.models.properties import PropertyStudy
from predictions.models.versions import ModelVersion
from predictions.science.mixes.limits import MIN_MIXES
from predictions.staleness.properties import to_learn_from, versions_in_use
from predictions.topics import topic_of
from predictions.views.versions import model_page_context
from specimens.access import visible, visible_or_404
from specimens.models.properties import Property
from specimens.services.mix_inputs import plain_name
from specimens.web.pages import Request, show


def property_models(request: Request) -> HttpResponse:
    in_use = versions_in_use()
    versions = visible(request.user, ModelVersion).in_bulk(in_use.values())
    counts = dict(to_learn_from().values_list("property").annotate(Count("pk")))
    studied = dict(visible(request.user, PropertyStudy).values_list("pk", "made_at"))
    rows = [
        {
            "property": one,
            "count": counts.get(one.pk, 0),
            "version": versions.get(in_use.get(one)),
            "studied_at": studied.get(one.pk),
        }
        for one in visible(request.user, Property)
        if one.pk in counts or one in in_use
    ]
    return show(
        request, "predictions/mixes/models.html", "Mix models and studies", rows=rows, fewest=MIN_MIXES
    )


def property_model(request: Request, pk: int) -> HttpResponse:
    measured = visible_or_404(request.user, Property, pk)
    context: Any = model_page_context(request, topic_of(measured))
    scores = (context["current"] and context["current"].scores) or {}
    return show(
        request,
        "predictions/mixes/model.html",
        f"Model of {measured}",
        **context,
        groups=[
            group | {"name": ", ".join(map(plain_name, group["main_parts"]))}
            for group in sorted(scores.get("groups", []), key=lambda group: -group["mixes"])
        ],
        measured=measured,
        fewest=MIN_MIXES,
    )
