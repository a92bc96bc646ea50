"""A product's isochronous curves by the ML forecasts, and two products' strains side by side."""

from predictions.allowable_stress import SeriesForecast
from specimens import charts
from specimens.charts import Spec, quantity
from specimens.formatting import years
from specimens.reporting.products import horizons_with, isochrone_chart
from specimens.services.product_comparisons import Comparison
from specimens.standards.allowable_stress import Point


def ml_chart(forecast: SeriesForecast, limit_pct: float | None, life: int) -> Spec | None:
    """Only the chosen horizon has its band, since several would hide each other."""
    curves = {
        age: [Point(band.stress_kpa, band.strain_pct) for band in forecast.bands(age)]
        for age in horizons_with(life)
    }
    if forecast.awaited or not any(curves.values()):
        return None
    data = {"values": [band._asdict() | {"after": years(life)} for band in forecast.bands(life)]}
    span = {"y": quantity("lower_pct", "Total strain (%)"), "y2": {"field": "upper_pct"}}
    bands = charts.Key(charts.GREY, opacity=0.35).layer(data, span, type="rule", strokeWidth=8)
    description = "Total strain against stress for each horizon, by the ML forecasts"
    return isochrone_chart(description, curves, limit_pct, under=[bands])


def on_one_scale(*specs: Spec | None) -> None:
    """Give the charts one strain axis, so that they can be read side by side. A wide band is cut off."""
    drawn = [spec for spec in specs if spec]
    rows = [row for spec in drawn for layer in spec["layer"] for row in layer["data"]["values"]]
    for spec in drawn:
        spec["encoding"]["y"]["scale"] = {"domain": [0, 1.25 * max(row["strain_pct"] for row in rows)]}


def comparison_chart(comparison: Comparison) -> Spec | None:
    """Each specimen is a point, so that the scatter behind the interval shows."""
    keys = {"product": charts.Key(charts.BLUE, "circle"), "other": charts.Key(charts.ORANGE, "diamond")}
    layers = []
    for name, key in keys.items():
        values = [
            {"stress_kpa": level.stress_kpa, "strain_pct": strain_pct}
            for level in comparison.levels
            for strain_pct in getattr(level, name).strains_pct
        ]
        layers += [key.layer({"values": values})] if values else []
    if not layers:
        return None
    first, second = comparison.product.name, comparison.other.name
    labels = [first, second + " (the other)" * (first == second)]
    return charts.chart(
        f"Each specimen's total strain at {years(comparison.years)} against its stress, for both products",
        height=280,
        layer=[*layers, charts.legend(dict(zip(labels, keys.values(), strict=True)))],
        encoding={
            "x": quantity("stress_kpa", "Stress (kPa)", scale={"zero": False, "padding": 30}),
            "y": quantity(
                "strain_pct", f"Total strain at {years(comparison.years)} (%)", scale={"zero": False}
            ),
            "tooltip": [quantity("strain_pct", "Strain (%)", format=".2f")],
        },
    )
