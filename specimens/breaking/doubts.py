"""What to ask the person at the press before a specimen's values are stored."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from specimens.breaking.kind import observed_in
from specimens.breaking.kinds import compression
from specimens.models.planning import PlannedTest
from specimens.models.properties import Property
from specimens.models.results import Result
from specimens.models.specimens import SIZE, Specimen
from specimens.standards import crushing
from specimens.standards.reporting import reported

KIND = compression.KIND
STRENGTH = KIND.yields[0].key

Doubt = tuple[str, str]
"""A name that stays the same while the figures change, and the sentence."""


class Doubts:
    """Compares specimens with the rest of their samples: what is stored, and what is typed beside them."""

    def __init__(self, specimens: Collection[Specimen], results: Sequence[Result]) -> None:
        """Take the specimens with their typed sizes, and their results. None of that need be stored yet."""
        of_samples = Specimen.objects.filter(set__sample__in={one.set.sample_id for one in specimens})
        self.stored = of_samples.select_related("set").in_bulk()
        self.specimens = self.stored | {one.pk: one for one in specimens}
        earlier = Result.objects.live().filter(specimen__in=self.stored, kind=KIND.key).defer("digest")
        self.results = {one.specimen_id: one for one in [*results, *earlier]}
        plans = PlannedTest.objects.filter(specimen__in=self.stored, kind=KIND.key)
        self.planned_days = dict(plans.values_list("specimen", "age_days"))
        self.strength = Property.objects.get(key=STRENGTH)

    def of_measuring(self, specimen: Specimen, measured: Mapping[str, float]) -> Iterator[Doubt]:
        stored = self.stored[specimen.pk]
        for name, value in measured.items():
            before, label = getattr(stored, name), Specimen._meta.get_field(name).verbose_name  # type: ignore[union-attr]
            if before and not (name in SIZE and stored.size_is_nominal):
                yield name, f"Its {label} was measured before as {before:g}. This replaces that."
            elif before and crushing.is_off_mould(value, before):
                yield name, f"Its {label} is {value:g}, and the mould's is {before:g}."
        if not measured:
            return
        if warning := specimen.size_warning:
            yield "density", warning
        elif density := specimen.density_kg_m3:
            others = [
                theirs
                for one in self.specimens.values()
                if one != specimen and one.set.sample_id == specimen.set.sample_id
                if (theirs := one.density_kg_m3) and not one.density_warning
            ]
            if crushing.stands_apart(density, others, crushing.MAX_DENSITY_RANGE_PCT):
                listed = ", ".join(f"{one:.0f}" for one in others)
                yield "density", f"Its density of {density:.0f} kg/m³ is far from the sample's {listed}."

    def of_result(self, result: Result) -> Iterator[Doubt]:
        specimen, mpa = result.specimen, result.outcome["values"][STRENGTH]
        if warning := self.strength.range_warning(mpa) or _far_from_class(result, mpa):
            yield "strength", warning
        if specimen.pk not in self.planned_days:
            yield "plan", "No compression test is planned for it."
        elif flag := compression.age_flag(observed_in(result, self.planned_days[specimen.pk])):
            yield "age", flag
        replicates = [
            one
            for pk, one in sorted(self.results.items())
            if pk != specimen.pk and self.specimens[pk].set_id == specimen.set_id
            if one.nominal_age_days == result.nominal_age_days and STRENGTH in one.outcome["values"]
        ]
        others = [one.outcome["values"][STRENGTH] for one in replicates]
        if crushing.stands_apart(mpa, others, result.limits["max_range_pct"]):
            listed = ", ".join(reported(one, result.limits["step"]) for one in others)
            yield "replicates", f"It is far from the rest of its set: {listed} MPa."
        if methods := {one.method_name for one in replicates} - {result.method_name, ""}:
            yield "method", f"The rest of its set was tested by {' and '.join(sorted(methods))}."


def _far_from_class(result: Result, mpa: float) -> str:
    ordered = result.specimen.set.sample.parsed_class
    if ordered and crushing.is_far_from_class(mpa, ordered.cylinder_mpa, result.age_days or 0):
        return f"That is hard to believe of {ordered.name}. Is the force in kN?"
    return ""
