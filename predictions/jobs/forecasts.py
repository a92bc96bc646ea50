"""Computing specimens' forecasts."""

import math
from dataclasses import asdict

import numpy as np
from django.utils import timezone

from predictions.curves import CURVE_RELATED, as_curve
from predictions.jobs import versions
from predictions.models.forecasts import LISTED_YEARS, Forecast, awaiting_forecast
from predictions.models.versions import CREEP
from predictions.science.creep.curves import Curve, Floats, Prediction
from predictions.science.creep.forecaster import CreepForecaster
from predictions.science.creep.warnings import fell, notices
from specimens.charts import downsample
from specimens.jobqueue import outbox
from specimens.jobqueue.leases import Lease
from specimens.models.creep import CreepTest
from specimens.models.specimens import SpecimenSet
from specimens.reporting.creep_statements import against_limit
from specimens.services.creep_results import CreepResult, result_from, started_tests
from specimens.services.creep_stops import stop_of
from specimens.services.curves import curve_of, division_of, under_constant_load
from specimens.standards import findley, plausibility
from specimens.standards.findley import DAYS_PER_YEAR

HORIZON_DAYS = [years * DAYS_PER_YEAR for years in findley.HORIZON_YEARS]
# Ten round numbers to each tenfold of time: a smooth line on either axis.
DAYS = np.union1d([float(f"{day:.2g}") for day in np.logspace(-3, 4.2, 73)], HORIZON_DAYS)

FELL = "fell"
FIELDS = [field.attname for field in Forecast._meta.fields if not field.primary_key]
BY_MODEL = [name for name in FIELDS if name not in ("fit", "curve", "drawn")]


def after_change(lease: Lease) -> None:
    """Forecast whole sets at a time, since a specimen's figure is valid only if its set's mean is."""
    sets = SpecimenSet.objects.filter(pk__in=awaiting_forecast().filter(pk__in=lease.subjects).values("set"))
    forecasts = sorted((one for each in sets for one in _of_set(each)), key=lambda one: one.pk)
    _predict(forecasts)
    with lease.finishing():
        Forecast.objects.bulk_create(
            forecasts, update_conflicts=True, unique_fields=["specimen"], update_fields=FIELDS
        )
        outbox.changed(Forecast)


def after_training(lease: Lease) -> None:
    forecasts = list(Forecast.objects.filter(pk__in=lease.subjects).defer("drawn").order_by("pk"))
    read_at = {forecast.pk: forecast.computed_at for forecast in forecasts}
    _predict(forecasts)
    with lease.finishing():
        for forecast in forecasts:
            # Unless another worker has stored a forecast from newer readings meanwhile.
            unchanged = Forecast.objects.filter(pk=forecast.pk, computed_at=read_at[forecast.pk])
            unchanged.update(**{name: getattr(forecast, name) for name in BY_MODEL})


def _of_set(specimen_set: SpecimenSet) -> list[Forecast]:
    """Compute the parts of the forecasts that do not depend on the model.

    The data versions are read before the readings, so a concurrent write leaves the forecast out of date.
    """
    tests = started_tests(specimen_set).select_related(*CURVE_RELATED)
    read = {test: curve_of(test) for test in tests}
    result = result_from(specimen_set, read)
    return [_from_readings(result, test, *curve) for test, curve in read.items()]


def _from_readings(result: CreepResult, test: CreepTest, days: Floats, deformation_mm: Floats) -> Forecast:
    curve, constant = as_curve(test, days, deformation_mm), under_constant_load(test, days)
    division = division_of(test, result.method)
    fall = fell(days[constant], deformation_mm[constant], division, test.unit)
    shown = downsample(days, deformation_mm)
    limit_pct = test.specimen.project.deformation_limit_pct
    thickness_mm = None if test.is_strain else curve.thickness
    stop = stop_of(result)
    return Forecast(
        specimen=test.specimen,
        data_version=test.specimen.data_version,
        reading_count=int(constant.sum()),
        unit=test.unit,
        warnings=[asdict(fall)] if fall else [],
        deformation_limit_mm=thickness_mm * limit_pct / 100 if thickness_mm and limit_pct else None,
        deformation_limit_pct=limit_pct if test.is_strain else None,
        fit=asdict(result.own_fits[test]),
        iso_reasons={str(years): result.reasons_against(test, years) for years in findley.HORIZON_YEARS},
        reportable_years=result.reportable_years(test),
        design_life_years=result.design_life_years,
        within_limit=result.within_limit,
        limit_outcome=against_limit(result).outcome if result.limit_pct else "",
        stop_status=stop.status,
        stop_at=stop.at,
        stop_reason=stop.reason,
        curve=curve.as_json(),
        drawn={
            "days": days[shown].tolist(),
            "mm": deformation_mm[shown].tolist(),
            "constant": constant[shown].tolist(),
            "fell": (plausibility.falls(deformation_mm, division) & constant)[shown].tolist(),
        },
    )


def _predict(forecasts: list[Forecast]) -> None:
    model_id, forecaster = versions.in_use(CREEP)
    forecaster = forecaster or CreepForecaster().fit([])
    curves = {forecast: Curve.from_json(forecast.curve) for forecast in forecasts if forecast.curve["days"]}
    for forecast in forecasts:
        forecast.model_id, forecast.computed_at, forecast.points = model_id, timezone.now(), {}
    predictions = forecaster.predict(list(curves.values()), DAYS)
    for (forecast, curve), prediction in zip(curves.items(), predictions, strict=True):
        _fill(forecast, curve, prediction)


def _fill(forecast: Forecast, curve: Curve, prediction: Prediction) -> None:
    columns = {
        "elapsed_days": DAYS,
        "iso": forecast.findley.at(DAYS * 24),
        "ml": prediction.ml,
        "ml_lower": prediction.lower,
        "ml_upper": prediction.upper,
    }
    kept = min(curve.days[0], HORIZON_DAYS[0]) <= DAYS
    forecast.points = {name: json_floats(values[kept]) for name, values in columns.items()}
    listed = next(horizon for horizon in forecast.horizons if horizon.years == LISTED_YEARS)
    forecast.iso_valid = not listed.iso_reasons
    if forecast.unit == "mm":
        forecast.iso_mm, forecast.ml_mm = listed.iso, listed.ml
        forecast.ml_lower_mm, forecast.ml_upper_mm = listed.ml_lower, listed.ml_upper
    forecast.learned, forecast.approximate = bool(prediction.learned), bool(prediction.approximate)
    forecast.checked_until_days = prediction.checked_until_days
    life_days = DAYS_PER_YEAR * (forecast.design_life_years or math.inf)
    found = notices(curve, prediction, columns["iso"], forecast.deformation_limit, forecast.unit, life_days)
    forecast.warnings = [one for one in forecast.warnings if one["kind"] == FELL] + [*map(asdict, found)]
    forecast.has_warnings = bool(forecast.warnings)
    forecast.crosses_limit_day = next((one.day for one in found if one.kind == "crosses_limit"), None)


def json_floats(values: Floats) -> list[float | None]:
    return [value if math.isfinite(value) else None for value in np.round(values, 6).tolist()]
