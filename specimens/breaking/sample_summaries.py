"""What a sample's sets come to together: their means, and one verdict."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from django.db.models import QuerySet

from specimens.breaking.figures import Figures, figures_of
from specimens.breaking.limits import STRENGTH
from specimens.breaking.set_verdicts import CHUNK_SETS, SetVerdict, verdict_from
from specimens.models.samples import Sample
from specimens.models.specimens import SpecimenSet
from specimens.standards import strength_classes
from specimens.standards.reporting import reported_mean
from specimens.standards.verdicts import Outcome


class Mean(NamedTuple):
    title: str
    age_days: float | None
    reported: str
    unit: str
    is_past: bool


class SampleSummary(NamedTuple):
    verdict: SetVerdict | None
    means: list[Mean]
    """Of each test's main property, at each age that is complete."""


NOTHING = SampleSummary(None, [])
"""Stands in for a sample that was booked or removed while a list was being read."""


def summaries_of(sample_ids: Iterable[int] | QuerySet) -> dict[int, SampleSummary]:
    rows = iter(Sample.objects.filter(pk__in=sample_ids).order_by().values_list("pk", "strength_class"))
    found: dict[int, SampleSummary] = {}
    while classes := dict(islice(rows, CHUNK_SETS)):
        figures: dict[int, list[Figures]] = {pk: [] for pk in classes}
        for one in figures_of(list(SpecimenSet.objects.filter(sample__in=classes).order_by())):
            figures[one.set.sample_id].append(one)
        found |= {
            pk: SampleSummary(sample_verdict(classes[pk], own), _means(own)) for pk, own in figures.items()
        }
    return found


def sample_verdict(strength_class: str, figures: list[Figures]) -> SetVerdict | None:
    """The worst outcome of the sample's sets. It is no pass while no set is judged at the class's age."""
    verdict = verdict_from(figures)
    if not strength_class or (verdict and verdict.outcome.misses_limit):
        return verdict
    age_days = strength_classes.parse(strength_class).age_days
    if any(one.measured.key == STRENGTH and one.age_days == age_days for one in figures):
        return verdict
    reason = f"No specimen is crushed at {age_days:g} d, the age of the class."
    so_far = verdict or SetVerdict(Outcome.NONE)
    return replace(so_far, outcome=Outcome.NONE, statements=(*so_far.statements, reason), reasons=(reason,))


def _means(figures: list[Figures]) -> list[Mean]:
    return [
        Mean(
            one.title,
            one.age_days,
            reported_mean(one.values, one.step, one.lower_bound),
            one.measured.unit,
            one.has_past_results,
        )
        for one in figures
        if one.values and not one.missing and one.measured.key == one.kind.yields[0].key
    ]
