"""Predicting a specimen's planned tests, and flagging its results that are outliers ("surprises")."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd
from django.db.models import Exists, OuterRef
from django.utils import timezone

from predictions import conditions
from predictions.conditions import Conditions
from predictions.jobs.property_models import PropertyModel
from predictions.models.properties import Prediction
from predictions.science.mixes.predictor import BAND_LEVELS
from predictions.staleness.properties import digest_of, has_few_results, to_predict, versions_in_use
from specimens.breaking.limits import limits_of, nearest
from specimens.breaking.registry import all_kinds
from specimens.jobqueue.leases import Lease
from specimens.models.planning import PlannedTest
from specimens.models.results import Measurement, Result
from specimens.services.mix_inputs import Inputs, inputs_of

# One sound result in 200 should fall beyond these.
OUTLIER_LEVELS = (0.0025, 0.9975)
CHECKED_WITHIN = timedelta(days=30)
# Inputs are told by their kind only, since their names may be those of other projects' ingredients.
KINDS_OF_INPUT = dict.fromkeys(conditions.NAMES, "size") | {conditions.AGE: "age"}

Line = dict[str, Any]


def predict(lease: Lease) -> None:
    # Versions are read first: a change in between then makes the predictions owed again.
    in_use = versions_in_use()
    specimens: dict[int, Any] = to_predict().select_related("set__mix").in_bulk(lease.subjects)
    recipes = inputs_of({one.set.mix_id for one in specimens.values()})
    kinds, plans, measurements = all_kinds(), defaultdict(list), defaultdict(list)
    # A specimen with a void result is spent.
    tested = Result.objects.filter(specimen=OuterRef("specimen"), kind=OuterRef("kind"))
    for plan in PlannedTest.objects.filter(~Exists(tested), specimen__in=specimens):
        plan.specimen = specimens[plan.specimen_id]
        for one in kinds[plan.kind].yields:
            plans[one.key].append(plan)
    for measurement in Measurement.objects.filter(specimen__in=specimens).order_by("result"):
        measurement.specimen = specimens[measurement.specimen_id]
        measurements[measurement.property_id].append(measurement)

    made = {
        pk: Prediction(specimen=one, data_version=one.data_version, models_used=digest_of(in_use))
        for pk, one in specimens.items()
    }
    unchecked = {one.pk: one.specimen_id for found in measurements.values() for one in found}
    awaited = {plan.specimen_id for found in plans.values() for plan in found}
    for measured in in_use:
        is_needed = plans[measured.key] or measurements[measured.pk]
        if is_needed and (model := PropertyModel.load(measured, lease)):
            for pk, line in _expectations(model, plans[measured.key], recipes):
                made[pk].planned.append(line)
            for measurement, surprise in _checked(model, measurements[measured.pk], recipes):
                del unchecked[measurement.pk]
                made[measurement.specimen_id].surprises += [surprise] if surprise else []
            if has_few_results(measured):
                awaited |= {one.specimen_id for one in measurements[measured.pk]}
    # In a large lab a result is checked once, by the first model that can. After some weeks none is awaited.
    recent = timezone.now() - CHECKED_WITHIN
    awaited |= {pk for pk in unchecked.values() if specimens[pk].changed_at > recent}
    for pk in made.keys() - awaited:
        made[pk].final = True
    with lease.finishing():
        Prediction.objects.filter(pk__in=lease.subjects).delete()
        Prediction.objects.bulk_create(made.values())


def _expectations(
    model: PropertyModel, plans: list[Any], recipes: dict[int, Inputs]
) -> Iterator[tuple[int, Line]]:
    limits = limits_of(list({plan.specimen.set for plan in plans}))
    alike, lines = defaultdict(list), {}
    for plan in plans:
        own = Conditions.of(plan.specimen, plan.age_days or model.conditions.age_days)
        alike[plan.specimen.set, own].append(plan.specimen_id)
    for (made, own), specimen_ids in alike.items():
        held = nearest(limits[made.pk], model.measured.key, own.age_days)
        specified = held.limits() if held else {}
        if (case := (made.mix_id, own, strictest(specified))) not in lines:
            model.pause()
            lines[case] = _expectation(model, recipes[made.mix_id], own, specified)
        yield from ((pk, lines[case]) for pk in specimen_ids)


def _expectation(model: PropertyModel, recipe: Inputs, own: Conditions, limits: dict[str, float]) -> Line:
    line = model.heading() | {"conditions": own._asdict(), "refusal": model.refusal(recipe)}
    if line["refusal"]:
        return line
    table = pd.DataFrame([recipe | model.completed(own).as_inputs()])
    [answer] = model.answers(table)
    answer["outside"] = sorted({KINDS_OF_INPUT.get(name, "mix") for name in answer["outside"]})
    at_least, at_most = strictest(limits)
    # Lower bounds cannot show that a result stays under a limit.
    can_tell = limits and not (line["lower_bound"] and at_most is not None)
    chance = float(model.chance(table, at_least, at_most)[0]) if can_tell else None
    return line | answer | {"at_least": at_least, "at_most": at_most, "chance": chance}


def strictest(limits: dict[str, float]) -> tuple[float | None, float | None]:
    """The highest lower limit and the lowest upper one, whether of the mean or of single results."""
    at_least = max((limit for name, limit in limits.items() if name.startswith("min")), default=None)
    at_most = min((limit for name, limit in limits.items() if name.startswith("max")), default=None)
    return at_least, at_most


def _checked(
    model: PropertyModel, measurements: list[Any], recipes: dict[int, Inputs]
) -> Iterator[tuple[Measurement, Line | None]]:
    """Yield the results that this model can check, each with a line if it is an outlier."""
    alike = defaultdict(list)
    for one in measurements:
        alike[one.specimen.set.mix, Conditions.of(one.specimen, one.nominal_age_days)].append(one)
    for (mix, own), results in alike.items():
        if (quantiles := _held_out_quantiles(model, mix, own, recipes[mix.pk])) is None:
            continue
        prediction, lower, upper, far_below, far_above = quantiles.tolist()
        band = {"conditions": own._asdict(), "prediction": prediction, "lower": lower, "upper": upper}
        for one in results:
            # A low lower bound may hide a result that is as high as expected.
            is_far = one.value > far_above or (one.value < far_below and not one.lower_bound)
            yield (
                one,
                model.heading() | band | {"result": one.result_id, "value": one.value} if is_far else None,
            )


def _held_out_quantiles(model: PropertyModel, mix: Any, own: Conditions, recipe: Inputs) -> np.ndarray | None:
    """Return quantiles from a model that saw no result of this mix's lineage, or None if there is none."""
    # It need not beat the mean, which one gross slip among its results may well prevent.
    if not model.version.scores:
        return None
    levels, (lineages, rows) = (*BAND_LEVELS, *OUTLIER_LEVELS), model.learned_from()
    if (mix.pk, own) in rows:
        quantiles = model.estimator.held_out_quantiles([rows[mix.pk, own]], levels)[0]
        return None if np.isnan(quantiles).any() else quantiles
    if mix.lineage in lineages:
        return None  # Until the next training.
    model.pause()
    table = pd.DataFrame([recipe | own.as_inputs()])
    return None if model.answers(table)[0]["outside"] else model.quantiles(table, levels)[0]
