"""The ML forecasts in a report: opinions, apart from the standard's results."""

from predictions import tasks
from predictions.allowable_stress import Advice, SeriesForecast
from predictions.models.forecasts import Forecast, Horizon
from specimens.formatting import figure, first_sentence, years
from specimens.models.creep import CreepTest
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.reporting.products import stress_text
from specimens.reporting.sections import NotReady, ReportTable, Section
from specimens.services.products import Series

FORECAST_CAVEAT = (
    "This is a model's advice, not a result of the standard, and it decides no verdict. "
    "“Unchecked” figures lie further ahead than the model has been compared with real readings."
)


def forecast_opinion(specimen_set: SpecimenSet) -> Section | None:
    read = specimen_set.specimens.filter(creep_test__reading_count__gt=0)
    standing = read.exclude(creep_test__state__in=CreepTest.WITHOUT_RESULT)
    found = {one.code: _up_to_date(one) for one in standing.select_related("forecast__model")}
    forecasts = [forecast for forecast in found.values() if forecast and forecast.points]
    if not forecasts:
        return None
    if len({forecast.model_id for forecast in forecasts}) > 1:
        raise NotReady(f"The forecasts of {specimen_set} are being made with a new model. Try again shortly.")
    model = forecasts[0].model
    unit = " or ".join(sorted({forecast.unit for forecast in forecasts}))
    figures = ReportTable(
        "Total deformation by the ML forecast",
        ["Specimen", "After", f"Forecast ({unit})", f"90 % band ({unit})", "Standing"],
        [_row(forecast, horizon) for forecast in forecasts for horizon in forecast.horizons],
    )
    failed = [f"The forecast of {code} failed." for code, forecast in found.items() if forecast is None]
    warnings = [
        f"{one.specimen}: {first_sentence(warning['message'])}"
        for one in forecasts
        for warning in one.warnings
    ]
    return Section(
        title="Creep forecast by machine learning",
        opinion=FORECAST_CAVEAT,
        facts=[] if model else [("Model", "None yet: each curve's own trend is continued")],
        tables=[figures],
        deviations=failed + warnings,
        model_id=model.pk if model else None,
    )


def allowable_opinion(series: Series, limit_pct: float, life: int) -> Section:
    """Return the section with the allowable stress that the forecasts give.

    It need not wait for them: `forecast_opinion` has waited for each one that has not failed.
    """
    forecast = SeriesForecast.of(series)
    advice, models = (
        forecast.allowable(limit_pct, life),
        {one.model_id for one in forecast.forecasts.values()},
    )
    if len(models) > 1:
        raise NotReady(
            f"The forecasts of {series.material} are being made with a new model. Try again shortly."
        )
    facts = [(f"For {limit_pct:g} % at {years(life)}", stress_text(advice.likely))]
    return Section(
        title="Allowable stress by machine learning",
        opinion=FORECAST_CAVEAT,
        facts=facts + [("Range from the bands", text) for text in [range_text(advice)] if text],
        notes=list(advice.likely.reasons),
        model_id=next(iter(models), None),
    )


def range_text(advice: Advice) -> str:
    if advice.upper.stress_kpa is None:
        return ""
    lower, upper = (stress_text(one).replace("At", "at") for one in (advice.lower, advice.upper))
    if lower == upper:
        return f"{lower} throughout"
    return f"{'under the lowest stress tested' if advice.lower.stress_kpa is None else lower} to {upper}"


def _up_to_date(specimen: Specimen) -> Forecast | None:
    """Return the current forecast, or None if its job failed, which must not block the report."""
    forecast = getattr(specimen, "forecast", None)
    is_erased = forecast and forecast.model and forecast.model.erased
    if forecast and forecast.data_version == specimen.data_version and not is_erased:
        return forecast
    if (job := tasks.forecast.latest(specimen.pk)) and job.error:
        return None
    raise NotReady(f"The forecast of {specimen} is being brought up to date. Try again shortly.")


def _row(forecast: Forecast, horizon: Horizon) -> list[str]:
    standing = [
        "checked" if horizon.checked else "unchecked",
        *([] if forecast.learned else ["not learned"]),
        *(["approximate band"] if forecast.approximate else []),
        *(["strain in %"] if forecast.unit == "%" else []),
    ]
    band = f"{figure(horizon.ml_lower)} to {figure(horizon.ml_upper)}"
    return [forecast.specimen.code, years(horizon.years), figure(horizon.ml), band, ", ".join(standing)]
