"""Past results, whose value was reported elsewhere and is not calculated here."""

from specimens.breaking.fields import number, size
from specimens.breaking.kind import BreakingKind, Calculation
from specimens.models.planning import MAX_AGE_DAYS


def as_reported(kind: BreakingKind, reported_property: str) -> BreakingKind:
    """Return the kind as it applies to a past result of this property, or itself if none is named."""
    if not reported_property:
        return kind
    [reported] = (one for one in kind.yields if one.key == reported_property)
    return BreakingKind(
        key=kind.key,
        label=kind.label,
        inputs={"value": number(f"As reported ({reported.unit})" if reported.unit else "As reported")},
        conditions={"age_days": size("Age as reported (days)", required=False, max_value=MAX_AGE_DAYS)},
        yields=(reported,),
        calculate=lambda observed: Calculation({reported.key: observed.inputs["value"]}),
    )
