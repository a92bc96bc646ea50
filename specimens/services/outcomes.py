"""Calculating results, and keeping what is derived from them up to date."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from django.db.models import Exists, OuterRef, Q
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from specimens.breaking.kind import BreakingKind, Calculation, observed_in
from specimens.breaking.past import as_reported
from specimens.breaking.registry import all_kinds
from specimens.models.planning import PlannedTest
from specimens.models.properties import BreakingMethod, Property
from specimens.models.results import Measurement, Result, age_between
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import records
from specimens.standards import ages


class Calculator:
    """Calculates results. It loads the plans and properties for its specimens once."""

    def __init__(self, specimen_ids: Iterable[int]) -> None:
        self.kinds = all_kinds()
        self.properties = {one.key: one for one in Property.objects.all()}
        plans = PlannedTest.objects.filter(specimen__in=specimen_ids)
        self.planned_days = {
            (specimen, kind): days
            for specimen, kind, days in plans.values_list("specimen", "kind", "age_days")
        }

    def calculate(self, result: Result) -> Calculation:
        """Set the result's ages and outcome, without storing them."""
        planned_days = self.planned_days.get((result.specimen_id, result.kind))
        result.age_days = age_days = _age_days(result)
        stated_days = age_days if result.is_past else planned_days
        result.nominal_age_days = stated_days or (None if age_days is None else ages.rounded(age_days))
        kind = as_reported(self.kinds[result.kind], result.reported_property)
        outcome = self._outcome(result, kind, planned_days)
        outcome.flags += self.range_warnings(outcome)
        if age_days is not None and age_days < 0:
            outcome.flags.append("The test is dated before the set was cast or made.")
        # As pairs, since PostgreSQL does not keep the order of an object's keys.
        result.outcome = asdict(outcome) | {"facts": list(outcome.facts.items())}
        return outcome

    def range_warnings(self, outcome: Calculation) -> list[str]:
        warnings = (self.properties[key].range_warning(value) for key, value in outcome.values.items())
        return [warning for warning in warnings if warning]

    def store_measurements(self, results: Sequence[Result]) -> None:
        Measurement.objects.bulk_create(
            Measurement(
                result=result,
                specimen_id=result.specimen_id,
                property=self.properties[key],
                value=value,
                step=result.rounding_step(self.properties[key]),
                lower_bound=result.outcome["lower_bound"],
                flagged=bool(result.outcome["flags"]),
                past=result.is_past,
                age_days=result.age_days,
                nominal_age_days=result.nominal_age_days,
            )
            for result in results
            if not result.outcome["excluded"]
            for key, value in result.outcome["values"].items()
        )

    @staticmethod
    def _outcome(result: Result, kind: BreakingKind, planned_days: float | None) -> Calculation:
        if result.unread or result.question:
            return Calculation()
        if result.digest and "problem" in result.digest:
            return Calculation(problem=result.digest["problem"])
        try:
            return kind.calculate(observed_in(result, planned_days))
        except ValueError as error:
            return Calculation(problem=str(error))


def _age_days(result: Result) -> float | None:
    if result.is_past:
        return result.inputs["age_days"]
    age = age_between(result.specimen.set.cast_at, result.tested_at)
    return age.days if age else None


def update_plans(which: Q) -> None:
    """Mark a planned test as done if it has a result that its method does not exclude."""
    results = Result.objects.live().filter(specimen=OuterRef("specimen"), kind=OuterRef("kind"))
    PlannedTest.objects.filter(which).update(done=Exists(results.filter(outcome__excluded="")))


def recalculate(which: Q) -> None:
    """Recalculate these results, each with the limits that it was recorded with."""
    chosen = Result.objects.live().filter(which).select_related("specimen__set")
    results = list(chosen.select_for_update(of=["self"], no_key=True).order_by("pk"))
    if not results:
        return
    calculator = Calculator({result.specimen_id for result in results})
    for result in results:
        calculator.calculate(result)
    Result.objects.bulk_update(results, ["outcome", "age_days", "nominal_age_days"], batch_size=200)
    Measurement.objects.filter(result__in=results).delete()
    calculator.store_measurements(results)


# Signals, because a specimen knows nothing of any test.


@receiver(post_save, sender=Specimen)
def follow_specimen(instance: Specimen, created: bool, **_: Any) -> None:
    if not created:
        _follow(Q(specimen=instance))


@receiver(post_delete, sender=Specimen)
def follow_replicate(instance: Specimen, **_: Any) -> None:
    """Its set no longer waits for it, and may now have a verdict."""
    records.mark_changed(Q(set=instance.set_id))


@receiver(post_save, sender=SpecimenSet)
def follow_casting(instance: SpecimenSet, created: bool, **_: Any) -> None:
    if not created:
        records.lock_specimens(Q(set=instance))
        _follow(Q(specimen__set=instance))


def _follow(which: Q) -> None:
    PlannedTest.objects.filter(which).reschedule()
    recalculate(which)


@receiver([post_save, post_delete], sender=BreakingMethod)
def follow_age_windows(instance: BreakingMethod, **_: Any) -> None:
    PlannedTest.objects.waiting().filter(kind=instance.kind).reschedule()


@receiver([post_save, post_delete], sender=PlannedTest)
def follow_plan(instance: PlannedTest, **_: Any) -> None:
    of_plan = Q(specimen=instance.specimen_id, kind=instance.kind)
    if Result.objects.live().filter(of_plan).exists():
        update_plans(of_plan)
        recalculate(of_plan)
