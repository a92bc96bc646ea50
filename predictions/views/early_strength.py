"""The panel with a sample's 28-day strength from its early results."""

from typing import Any

from predictions.models.early_strength import EarlyEstimate
from predictions.staleness.early_strength import to_estimate
from predictions.wording import chance, limits_text
from specimens.models.samples import Sample
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.standards.strength_gain import COEFFICIENTS
from specimens.web.pages import Context, Request


def early_estimate(request: Request, record: Sample | SpecimenSet | Specimen) -> Context:
    of_set: Any = record.set if isinstance(record, Specimen) else record
    if not of_set.cast_at:
        return None
    pk = record.pk if isinstance(record, Sample) else of_set.sample_id
    if (version := to_estimate().filter(pk=pk).values_list("present_version", flat=True).first()) is None:
        return None
    # One that was made before the sample changed may rest on a result that is now void.
    estimate = (
        EarlyEstimate.objects.filter(pk=pk, data_version=version).select_related("sample", "set").first()
    )
    if estimate is None:
        return {"record": record}
    return {
        "estimate": estimate,
        "coefficient": COEFFICIENTS[estimate.cement_class],
        "chance": chance(estimate.chance),
        "limits": limits_text(estimate.at_least_mpa, estimate.at_most_mpa),
    }
