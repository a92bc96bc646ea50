"""A specimen's readings with both forecasts."""

import numpy as np

from predictions.models.forecasts import DAYS_PER_YEAR, Forecast
from specimens import charts
from specimens.charts import Spec, quantity

READINGS, ISO, THICKNESS = "Readings", "ISO (Findley)", "Thickness"
SOLID, DASHED, DOTTED = [1, 0], [8, 4], [2, 3]
ZOOM = {"name": "zoom", "select": {"type": "interval", "zoom": "wheel![event.shiftKey]"}, "bind": "scales"}
DAY_AND_VALUE = [quantity("day", "Day", format=",.4~f"), quantity("mm", "mm", format=".3~f")]


def creep_chart(forecast: Forecast, *, log_time: bool = True, years: float = 50) -> Spec:
    """Up to `years`, and in any case a little beyond the last reading."""
    days = [day for day in forecast.drawn["days"] if day > 0] or [1]
    span = [days[0] * 0.8 if log_time else 0, max(days[-1] * 1.25, years * DAYS_PER_YEAR)]
    ml = "ML forecast, 90 % band" if forecast.learned else "Trend (not learned), wide band"
    series = {READINGS: (charts.GREEN, SOLID), ISO: (charts.ORANGE, DASHED), ml: (charts.BLUE, SOLID)}
    layers = [*_forecasts(forecast, ml), _readings(forecast, log_time)] if forecast.points else []
    if thickness_mm := forecast.curve["thickness"]:
        series[THICKNESS] = (charts.GREY, DOTTED)
        layers.append(_line({"day": [span[0], span[1]], "mm": [thickness_mm] * 2}, THICKNESS))
    colours, dashes = zip(*series.values(), strict=True)
    x_scale = {"type": "log" if log_time else "linear", "domain": span, "nice": False}
    legend = {"symbolType": "stroke", "symbolStrokeWidth": 3, "symbolSize": 500, "symbolOpacity": 1}
    return charts.chart(
        "Deformation against time: the readings, the ISO forecast, and the ML forecast with its band",
        height=360,
        layer=layers,
        encoding={
            "x": quantity("day", "Days under load", scale=x_scale, axis={"format": ",~g", "tickCount": 8}),
            "y": quantity("mm", "Deformation (mm)", scale={"domain": _range_mm(forecast, span[1])}),
            "color": {
                "field": "series",
                "scale": {"domain": list(series), "range": colours},
                "legend": legend,
            },
            "strokeDash": {"field": "series", "scale": {"domain": list(series), "range": dashes}},
        },
    )


def _line(columns: dict[str, list[float]], series: str) -> Spec:
    return {
        "data": charts.rows(columns, series=series),
        "mark": {"type": "line", "clip": True, "strokeWidth": 2, "point": {"opacity": 0, "size": 150}},
        "encoding": {"tooltip": [{"field": "series", "title": "Line"}, *DAY_AND_VALUE]},
    }


def _forecasts(forecast: Forecast, ml: str) -> list[Spec]:
    points, last_day, last_mm = forecast.points, forecast.curve["days"][-1], forecast.curve["values"][-1]
    start = int(np.searchsorted(points["elapsed_days"], last_day, side="right"))
    days = [last_day, *points["elapsed_days"][start:]]
    middle, lower, upper = (
        [min(last_mm, *points[name][start : start + 1], np.inf), *points[name][start:]]
        for name in ("ml", "ml_lower", "ml_upper")
    )
    band = {
        "data": charts.rows({"day": days, "mm": lower, "upper": upper}, series=ml),
        "mark": {"type": "area", "clip": True, "opacity": 0.18},
        "encoding": {"y2": {"field": "upper"}, "strokeDash": None},
        "params": [ZOOM],
    }
    iso = _line({"day": points["elapsed_days"], "mm": points["iso"]}, ISO)
    return [band, iso, _line({"day": days, "mm": middle}, ml)]


def _readings(forecast: Forecast, log_time: bool) -> Spec:
    notes = {"": "circle", "fell": "triangle-down", "after the constant load": "diamond"}
    drawn = forecast.drawn
    values = [
        {
            "day": day,
            "mm": mm,
            "series": READINGS,
            "note": "fell" if fell else "" if constant else list(notes)[2],
        }
        for day, mm, constant, fell in zip(
            drawn["days"], drawn["mm"], drawn["constant"], drawn["fell"], strict=True
        )
        if day > 0 or not log_time
    ]
    shapes = {"domain": list(notes), "range": list(notes.values())}
    return {
        "data": {"values": values},
        "mark": {
            "type": "point",
            "filled": True,
            "clip": True,
            "opacity": 1,
            "size": 60 if len(values) < 100 else 14,
        },
        "encoding": {
            "shape": {"field": "note", "scale": shapes, "legend": None},
            "strokeDash": None,
            "tooltip": [*DAY_AND_VALUE, {"field": "note", "title": "Note"}],
        },
    }


def _range_mm(forecast: Forecast, last_day: float) -> list[float]:
    """A runaway ISO curve leaves the top of the chart, just past the thickness, and flattens nothing else."""
    in_view = [row for row in forecast.rows if (row["elapsed_days"] or 0) <= last_day]
    values = [0, *forecast.drawn["mm"], *(row["ml_upper"] or 0 for row in in_view)]
    iso_mm = max((row["iso"] or 0 for row in in_view), default=0)
    thickness_mm = forecast.curve["thickness"] or 0
    top = max(*values, min(iso_mm, 1.15 * thickness_mm or 3 * max(values)))
    return [min(values), 1.04 * (max(top, thickness_mm) if top > thickness_mm / 2 else top) or 1]
