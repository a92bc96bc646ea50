"""Estimating samples' 28-day strength from their early results."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import Any, NamedTuple

import pandas as pd
from django.db.models import Exists, OuterRef, QuerySet

from predictions.conditions import Conditions
from predictions.jobs.property_models import PropertyModel
from predictions.jobs.specimen_predictions import strictest
from predictions.models.early_strength import EarlyEstimate
from predictions.science.mixes.early_strength import Batch, EarlyStrengthModel, Estimate, Finished
from predictions.staleness.early_strength import EARLY, TEST, history, history_version, strengths, to_estimate
from specimens.breaking.limits import STRENGTH, limits_of, nearest
from specimens.jobqueue import outbox
from specimens.jobqueue.leases import Lease
from specimens.jobqueue.runner import run_urgent
from specimens.models.planning import PlannedTest
from specimens.models.properties import Property
from specimens.models.results import Measurement, Result
from specimens.models.specimens import Specimen
from specimens.services.mix_inputs import Inputs, inputs_of
from specimens.standards import ages
from specimens.standards.strength_gain import EARLY_DAYS, REFERENCE_DAYS, USUAL_CLASS

MAX_RESULTS = 6000  # the latest, from which the history is drawn


class Crushed(NamedTuple):
    """One result, in the order of `PATHS`."""

    mpa: float
    age_days: float
    past: bool
    specimen: int
    diameter_mm: float | None
    curing: str
    simulated: bool
    sample: int
    mix: int | None
    material: int | None
    cement_class: str


PATHS = (
    *("value", "age_days", "past", "specimen", "specimen__diameter_mm"),
    *(f"specimen__set__{name}" for name in ("curing", "simulated", "sample", "mix", "material")),
    "specimen__set__sample__cement_class",
)


def estimate(lease: Lease) -> None:
    # Versions are read first: a change in between then makes the estimates owed again.
    version = history_version()
    samples = dict(to_estimate().filter(pk__in=lease.subjects).values_list("pk", "present_version"))
    made = list(_estimates(lease, samples, version)) if samples else []
    with lease.finishing():
        EarlyEstimate.objects.filter(pk__in=lease.subjects).delete()
        EarlyEstimate.objects.bulk_create(made)
        outbox.changed(EarlyEstimate)


def _estimates(lease: Lease, samples: dict[int, str], version: str) -> Iterator[EarlyEstimate]:
    asked = _by_batch(strengths().filter(EARLY, past=False, specimen__set__sample__in=samples))
    earlier = _by_batch(history().order_by("-result")[:MAX_RESULTS])
    recipes = inputs_of({rows[0].mix for rows in (*asked, *earlier) if rows[0].mix})
    model = EarlyStrengthModel(list(_finished(earlier, recipes)))
    learned_simulated = any(rows[0].simulated for rows in earlier)
    of_mixes = PropertyModel.load(Property.objects.get(key=STRENGTH), lease) if recipes else None
    waiting = _waiting(samples)
    limits = limits_of(list({plan.specimen.set for plans in waiting.values() for plan in plans}))
    crushed = Specimen.objects.in_bulk([one.specimen for rows in asked for one in rows])

    for rows in asked:
        run_urgent(lease.kind)
        pk = rows[0].sample
        if waiting[pk]:
            first = waiting[pk][0].specimen
            rows = _most_like(rows, first.diameter_mm, first.set.curing) or rows
        rows = _most_like(rows, rows[-1].diameter_mm, rows[-1].curing)
        batch = _batch(rows, recipes)
        found = model.estimate(batch, _expected_of_mix(of_mixes, batch, crushed[rows[-1].specimen]))
        # A cube says nothing of the limit for a cylinder.
        alike = (plan for plan in waiting[pk] if bool(plan.specimen.diameter_mm) == bool(rows[0].diameter_mm))
        cases = sorted({(plan.specimen.set_id, plan.age_days or REFERENCE_DAYS) for plan in alike})
        chances = [
            _against(found, set_id, age_days, held.limits())
            for set_id, age_days in cases
            if (held := nearest(limits[set_id], STRENGTH, age_days)) and held.limits()
        ]
        yield EarlyEstimate(
            sample_id=pk,
            data_version=samples[pk],
            history_version=version,
            age_days=batch.age_days,
            early_mpa=batch.strength,
            cement_class=batch.cement_class,
            en1992_mpa=batch.by_en1992,
            ml_mpa=found.median,
            lower_mpa=found.band[0],
            upper_mpa=found.band[1],
            learned_from=found.learned_from,
            uses_recipe=found.uses_recipe,
            simulated=rows[0].simulated or learned_simulated,
            **min(chances, key=lambda one: one["chance"], default={}),
        )


def _by_batch(measurements: QuerySet[Measurement]) -> list[list[Crushed]]:
    """Group results by sample. Past results seldom say which batch they are of, so theirs is the mix."""
    batches = defaultdict(list)
    for one in map(Crushed._make, measurements.values_list(*PATHS)):
        batches[("mix", one.mix) if one.past and one.mix else ("sample", one.sample)].append(one)
    return [sorted(rows, key=lambda one: (one.age_days, one.specimen)) for rows in batches.values()]


def _most_like(rows: list[Crushed], diameter_mm: float | None, curing: str) -> list[Crushed]:
    """The results of the same shape, and among them those of the same curing if there are any."""
    same_shape = [one for one in rows if bool(one.diameter_mm) == bool(diameter_mm)]
    return [one for one in same_shape if one.curing == curing] or same_shape


def _batch(rows: list[Crushed], recipes: dict[int, Inputs]) -> Batch:
    by_age, first = defaultdict(list), rows[0]
    for one in rows:
        by_age[ages.rounded(one.age_days)].append(one.mpa)
    return Batch(
        concrete=(first.mix, first.material),
        strengths={age: fmean(values) for age, values in by_age.items()},
        recipe=recipes[first.mix] if first.mix else None,
        cement_class=first.cement_class or USUAL_CLASS,
    )


def _finished(batches: list[list[Crushed]], recipes: dict[int, Inputs]) -> Iterator[Finished]:
    for rows in batches:
        alike = rows[-1].diameter_mm, rows[-1].curing
        early = _most_like([one for one in rows if one.age_days <= EARLY_DAYS[1]], *alike)
        final = _most_like([one for one in rows if one.age_days > EARLY_DAYS[1]], *alike)
        if early and final:
            yield Finished(_batch(early, recipes), fmean(one.mpa for one in final))


def _waiting(samples: Iterable[int]) -> dict[int, list[PlannedTest]]:
    """Each sample's tests that are to come on day 28 or later. A specimen with a void result is spent."""
    tested = Result.objects.filter(specimen=OuterRef("specimen"), kind=TEST)
    plans = PlannedTest.objects.filter(~Exists(tested), kind=TEST, specimen__set__sample__in=samples)
    waiting = defaultdict(list)
    for plan in plans.select_related("specimen__set").order_by("pk"):
        if (plan.age_days or REFERENCE_DAYS) >= REFERENCE_DAYS:
            waiting[plan.specimen.set.sample_id].append(plan)
    return waiting


def _expected_of_mix(model: PropertyModel | None, batch: Batch, like: Specimen) -> tuple[float, float] | None:
    """What the mixes' model expects now and at 28 days, if it knows such mixes at such ages."""
    if not (model and batch.recipe):
        return None
    both = [model.completed(Conditions.of(like, age)).as_inputs() for age in (batch.age_days, REFERENCE_DAYS)]
    return model.at_two_ages(pd.DataFrame([{**batch.recipe, **one} for one in both]))


def _against(found: Estimate, set_id: int, age_days: float, limits: dict[str, float]) -> dict[str, Any]:
    """Return the fields that compare an estimate with a set's limits, such as its chance of meeting them.

    Limits for single results count too: if the mean is beyond one, some result is.
    """
    at_least, at_most = strictest(limits)
    then = found.at(age_days)
    return {
        "set_id": set_id,
        "limit_age_days": age_days,
        "expected_mpa": then.median,
        "at_least_mpa": at_least,
        "at_most_mpa": at_most,
        "chance": then.chance(at_least, at_most),
    }
