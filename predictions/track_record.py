"""The backtest errors of both forecasts on tests like one specimen's. They are totals, and name no test."""

from dataclasses import dataclass

from predictions.models.forecasts import Forecast
from predictions.models.versions import CREEP, ModelVersion
from specimens.standards.findley import DAYS_PER_YEAR

MIN_FAMILY_PRODUCTS = 3


@dataclass(frozen=True)
class HorizonErrors:
    """The errors of forecasts that looked about equally far ahead, in per cent of the deformation."""

    horizon: str
    products: int
    iso_error_pct: float
    ml_error_pct: float
    band_held_pct: float


@dataclass(frozen=True)
class TrackRecord:
    family: str
    """Empty when the lab has too few products of the specimen's family, and all materials count."""
    model_version: int
    stretches: list[HorizonErrors]
    ten_years_ahead: float
    """Ten years as a multiple of this specimen's test duration, which says which horizon applies."""


def track_record(forecast: Forecast) -> TrackRecord | None:
    """Use the backtest of the forecast's own model, or of the one before it while that is still running."""
    if not (forecast.model_id and forecast.points):
        return None
    scored = ModelVersion.objects.filter(topic=CREEP, pk__lte=forecast.model_id, scores__isnull=False)
    number, scores = scored.order_by("pk").values_list("number", "scores").last() or (0, None)
    if not (scores and scores["curves"]):
        return None
    family = forecast.curve["descriptors"].get("family", "")
    parts = scores["by_family"].get(family, [])
    if max((part["products"] for part in parts), default=0) < MIN_FAMILY_PRODUCTS:
        family, parts = "", scores["by_horizon"]
    stretches = [
        HorizonErrors(
            horizon=part["horizon"],
            products=part["products"],
            iso_error_pct=part["scores"]["iso"]["typical_error_pct"],
            ml_error_pct=part["scores"]["ml"]["typical_error_pct"],
            band_held_pct=100 * part["scores"]["ml"]["coverage"],
        )
        for part in parts
    ]
    return TrackRecord(family, number, stretches, 10 * DAYS_PER_YEAR / forecast.curve["days"][-1])
