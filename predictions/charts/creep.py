"""A specimen's readings with its forecasts, and with what happened to its test."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from predictions.models.forecasts import Forecast
from predictions.science.creep.methods import METHODS, PAPER_MODELS
from specimens import charts
from specimens.charts import Key, Spec, quantity
from specimens.formatting import quantity_label
from specimens.models.creep import CreepTest
from specimens.services.climate_results import excursions_of
from specimens.standards.findley import DAYS_PER_YEAR

Columns = Mapping[str, Sequence[Any]]

READINGS, FELL, OFF_LOAD = "Readings", "Readings that fell", "Recovery or other load"
KEYS = {
    "iso": Key(charts.ORANGE, dash=(8, 4)),
    "ml": Key(charts.BLUE),
    "last": Key(charts.GREY, dash=(2, 3)),
    "knn": Key(charts.PURPLE, dash=(4, 2)),
    "tree": Key(charts.YELLOW, dash=(1, 2)),
    "network": Key(charts.SKY, dash=(14, 3)),
    READINGS: Key(charts.GREEN, "circle"),
    FELL: Key(charts.RED, "triangle-down"),
    OFF_LOAD: Key(charts.PURPLE, "diamond"),
}
BAND = Key(charts.BLUE, "area", opacity=0.25)
ZOOM = {"name": "zoom", "select": {"type": "interval", "zoom": "wheel![event.shiftKey]"}, "bind": "scales"}
DAY = quantity("day", "Day", format=",.4~f")
# The share of the time axis that an upright label covers on a phone.
LABEL_SHARE = 0.045


class ChartBuilder:
    """Collects the layers of a chart of deformation against days, and makes a legend of them."""

    def __init__(self, unit: str) -> None:
        self.unit = unit
        self.tooltip = [{"field": "series", "title": "What"}, DAY, quantity("mm", unit, format=".3~f")]
        self.layers: list[Spec] = []
        self.keys: dict[str, Key] = {}
        self.moments: list[tuple[float, str]] = []
        """Days to mark with a labelled upright line."""

    def draw(
        self, series: str, key: Key, days: Sequence[Any], values_mm: Sequence[Any], **options: Any
    ) -> None:
        if any(value is not None for value in values_mm):
            data = charts.rows({"day": days, "mm": values_mm}, series=series)
            hoverable = {"point": {"opacity": 0, "size": 150}} if key.shape == "line" else {}
            self._add(series, key, key.layer(data, {"tooltip": self.tooltip}, **hoverable, **options))

    def methods(self, points: Columns, names: Sequence[str]) -> None:
        for name in names:
            self.draw(METHODS[name], KEYS[name], points["elapsed_days"], points[name])

    def band(self, series: str, key: Key, points: Columns) -> None:
        columns = {"day": points["elapsed_days"], "mm": points["ml_lower"], "upper": points["ml_upper"]}
        self._add(series, key, key.layer(charts.rows(columns), {"y2": {"field": "upper"}}))

    def spans(self, series: str, colour: str, spans: Sequence[tuple[float, float, str]]) -> None:
        """Shade periods of time. The outline keeps a period of hours visible on an axis of decades."""
        if spans:
            key = Key(colour, "area", opacity=0.3)
            data = [dict(zip(("day", "end", "note"), one, strict=True)) for one in spans]
            encoding = {"x2": {"field": "end"}, "y": None, "tooltip": {"field": "note"}}
            self._add(series, key, key.layer({"values": data}, encoding, type="rect", stroke=colour))

    def chart(self, description: str, days: list[float], range_mm: list[float], log_time: bool) -> Spec:
        x_scale = {"type": "log" if log_time else "linear", "domain": days, "nice": False}
        position = {
            "x": quantity("day", "Days under load", scale=x_scale, axis={"format": ",.6~r", "tickCount": 8}),
            "y": quantity("mm", quantity_label(self.unit), scale={"domain": range_mm}),
        }
        # The legend is the one layer that is always there, so it carries the zoom, which needs the axes.
        legend: Spec = {**charts.legend(self.keys), "params": [ZOOM]}
        legend["encoding"] |= position
        layers = [legend, *self.layers, *_moment_layers(self.moments, days, log_time)]
        return charts.chart(description, height=360, layer=layers, encoding=position)

    def _add(self, series: str, key: Key, layer: Spec) -> None:
        self.keys[series] = key
        self.layers.append(layer)


def _moment_layers(moments: list[tuple[float, str]], span: list[float], log_time: bool) -> list[Spec]:
    """Draw a vertical line for each event. Events that are too close together share one label."""
    if not moments:
        return []
    scale = np.log if log_time else float
    width = LABEL_SHARE * (scale(span[1]) - scale(span[0]))
    groups: list[tuple[float, list[str]]] = []
    for day, note in sorted(moments):
        if not groups or scale(day) - scale(groups[-1][0]) >= width:
            groups.append((day, []))
        groups[-1][1].append(note)
    labels = [
        ", ".join(note if count == 1 else f"{note} ({count} times)" for note, count in Counter(notes).items())
        for _, notes in groups
    ]
    return [
        {
            "data": {"values": [{"day": day, "note": note} for day, note in moments]},
            "mark": {"type": "rule", "clip": True, "color": charts.GREY},
            "encoding": {"y": None, "tooltip": [{"field": "note", "title": "What"}, DAY]},
        },
        {
            "data": charts.rows({"day": [day for day, _ in groups], "label": labels}),
            "mark": {"type": "text", "angle": 270, "align": "right", "dy": -7, "clip": True, "limit": 340},
            "encoding": {"y": {"value": 4}, "text": {"field": "label"}, "tooltip": {"field": "label"}},
        },
    ]


def creep_chart(
    forecast: Forecast, *, log_time: bool = True, years: float = 50, paper: Columns | None = None
) -> Spec:
    """Chart up to `years`, and at least a little past the last reading.

    `paper` holds the curves of the models of Koo et al.
    """
    days = [day for day in forecast.drawn["days"] if day > 0] or [1]
    span = [days[0] * 0.8 if log_time else 0, max(days[-1] * 1.25, years * DAYS_PER_YEAR)]
    range_mm, builder = _range_mm(forecast, span[1]), ChartBuilder(forecast.unit)
    _draw_events(builder, forecast.specimen.creep_test, span[0])
    if forecast.points:
        _ml(builder, forecast, span[1])
        builder.methods(forecast.points, ["iso"])
    if paper:
        builder.methods(paper, [name for name in PAPER_MODELS if name in paper])
    for name, key, level_mm in (
        ("Deformation limit", Key(charts.RED, dash=(12, 4)), forecast.deformation_limit),
        ("Thickness", Key(charts.GREY, dash=(2, 3)), forecast.curve["thickness"]),
    ):
        if level_mm and level_mm <= range_mm[1]:
            builder.draw(f"{name}, {round(level_mm, 2):g} {forecast.unit}", key, span, [level_mm] * 2)
    _readings(builder, forecast.drawn, log_time)
    description = (
        "Deformation against time: the readings, the ISO forecast, and the ML forecast with its band"
    )
    return builder.chart(description, span, range_mm, log_time)


def as_of_chart(study: Mapping[str, Any], key: str, unit: str) -> Spec:
    """`key` names the values of the study's readings."""
    known, later, points, builder = study["known"], study["later"], study["points"], ChartBuilder(unit)
    builder.band("ML band", BAND, points)
    builder.methods(points, list(METHODS))
    builder.moments.append((known["elapsed_days"][-1], "Last reading known"))
    builder.draw("Readings known then", KEYS[READINGS], known["elapsed_days"], known[key])
    builder.draw("What happened", Key(charts.RED, "cross"), later["elapsed_days"], later[key])
    # A method that is far off leaves the chart, and flattens nothing else.
    measured = [*known[key], *later[key], *points["ml_lower"], *points["ml_upper"]]
    low, high = min(measured), max(measured)
    margin = 0.6 * (high - low) or 1
    return builder.chart(
        "What each method would have said, against the readings that followed",
        [0, 1.03 * later["elapsed_days"][-1]],
        [max(low - margin, min(low, 0)), high + margin],
        log_time=False,
    )


def _draw_events(builder: ChartBuilder, test: CreepTest, first_day: float) -> None:
    def day_of(moment: Any) -> float:
        return max(test.hours_at(moment) / 24, first_day)

    spells = [(day_of(spell.start), day_of(spell.end), str(spell)) for spell in excursions_of(test)]
    builder.spans("Climate out of limits", charts.YELLOW, spells)
    events = test.events.filter(undone=False)
    builder.moments += [(day_of(event.happened_at), event.get_kind_display()) for event in events]


def _ml(builder: ChartBuilder, forecast: Forecast, last_day: float) -> None:
    """Draw the ML forecast from the last reading on, more faintly beyond the day that it is checked to."""
    today = forecast.curve["days"][-1]
    checked = max(today, forecast.checked_until_days or 0)
    name = METHODS["ml"] if forecast.learned else "Trend (not learned)"
    band = "Approximate band" if forecast.approximate else "90 % band"
    if checked > today:
        points = _between(forecast.points, today, checked)
        builder.band(band, BAND, points)
        builder.draw(name, KEYS["ml"], points["elapsed_days"], points["ml"])
    if checked < last_day:
        builder.moments.append((checked, f"Checked to day {checked:,.0f}"))
        points = _between(forecast.points, checked, forecast.points["elapsed_days"][-1])
        builder.band(f"{band}, unchecked", Key(charts.BLUE, "area", opacity=0.11), points)
        builder.draw(
            f"{name}, unchecked", Key(charts.BLUE, dash=(3, 3)), points["elapsed_days"], points["ml"]
        )


def _between(points: Columns, start: float, end: float) -> Columns:
    grid = points["elapsed_days"]
    days = [start, *(day for day in grid if start < day < end), end]
    lines = {
        name: np.interp(np.log(days), np.log(grid), points[name]).round(6).tolist()
        for name in ("ml", "ml_lower", "ml_upper")
    }
    return {"elapsed_days": days, **lines}


def _readings(builder: ChartBuilder, drawn: Columns, log_time: bool) -> None:
    days, values_mm = np.array(drawn["days"]), np.array(drawn["mm"])
    series = np.where(drawn["fell"], FELL, np.where(drawn["constant"], READINGS, OFF_LOAD))
    for name in (READINGS, FELL, OFF_LOAD):
        shown = (series == name) & ((days > 0) | (not log_time))
        size = 70 if shown.sum() < 100 else 14
        builder.draw(name, KEYS[name], days[shown].tolist(), values_mm[shown].tolist(), size=size)


def _range_mm(forecast: Forecast, last_day: float) -> list[float]:
    """Choose the y range.

    It ends just past the thickness, so that a diverging ISO curve does not flatten the others.
    """
    in_view = [row for row in forecast.rows if (row["elapsed_days"] or 0) <= last_day]
    values = [0, *forecast.drawn["mm"], *(row["ml_upper"] or 0 for row in in_view)]
    iso_mm = max((row["iso"] or 0 for row in in_view), default=0)
    thickness_mm = forecast.curve["thickness"] or 0
    top = max(*values, min(iso_mm, 1.15 * thickness_mm or 3 * max(values)), forecast.deformation_limit or 0)
    return [min(values), 1.04 * (max(top, thickness_mm) if top > thickness_mm / 2 else top) or 1]
