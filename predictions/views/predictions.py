"""The panels with predicted results and outliers, on the page of a specimen or set."""

from typing import Any

from django.db.models import QuerySet

from predictions.models.properties import Prediction
from predictions.staleness.properties import digest_of, outdated, to_predict, versions_in_use
from predictions.wording import worded
from specimens.access import visible
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.web.pages import Context, Request


def specimen_predictions(request: Request, specimen: Specimen) -> Context:
    return (
        _predictions(request, specimen, to_predict().filter(pk=specimen.pk)) if specimen.set.mix_id else None
    )


def set_predictions(request: Request, made: SpecimenSet) -> Context:
    return _predictions(request, made, to_predict().filter(set=made)) if made.mix_id else None


def _predictions(request: Request, record: Specimen | SpecimenSet, specimens: QuerySet[Specimen]) -> Context:
    if not (in_use := versions_in_use()):
        return None
    stale = {*outdated(specimens, digest_of(in_use)).values_list("pk", flat=True)}
    stored = visible(request.user, Prediction).filter(specimen__in=specimens).select_related("specimen")
    planned: dict[str, dict[str, Any]] = {}
    surprises = []
    for one in stored.order_by("specimen__code_key"):
        # What was said before a specimen changed may be of a test that is done, or a result since corrected.
        if one.data_version == one.specimen.data_version:
            surprises += [worded(line) | {"specimen": one.specimen} for line in one.surprises]
            for line in one.planned:
                planned.setdefault(str(line), worded(line) | {"specimens": []})["specimens"].append(
                    one.specimen
                )
    if not (planned or surprises or stale):
        return None
    return {
        "record": record,
        "of_set": isinstance(record, SpecimenSet),
        "lines": list(planned.values()),
        "surprises": surprises,
        "stale": bool(stale),
    }
