"""The mean curve, and the plot in which Findley's law is a straight line."""

import numpy as np

from specimens import charts
from specimens.charts import Spec, quantity
from specimens.formatting import quantity_label
from specimens.services.creep_results import CreepResult
from specimens.standards import findley

SPECIMENS, MEAN, FIT, LEFT_OUT = "Specimens", "Mean", "Findley's law", "Left out of the mean"
USED, UNUSED = "In the fit", "Not in the fit"
MAX_DRAWN = 120


def mean_curve(result: CreepResult) -> Spec:
    layers, keys = [], {MEAN: charts.Key(charts.GREEN, "circle")}
    for curve in (one for one in result.curves if not one.in_other_unit):
        hours, deformation_mm = findley.readings(curve.hours, curve.deformation_mm)
        shown = charts.downsample(hours, deformation_mm, MAX_DRAWN)
        shown = shown[hours[shown] > 0]
        series = SPECIMENS if curve.name in result.mean.used else LEFT_OUT
        keys[series] = charts.Key(charts.GREY) if series == SPECIMENS else charts.Key(charts.RED, dash=(2, 3))
        columns = {"day": (hours[shown] / 24).tolist(), "mm": deformation_mm[shown].tolist()}
        layers.append(keys[series].layer(charts.rows(columns, series=series, name=curve.name), strokeWidth=1))
    if fitted := [row for row in result.rows if row.used and row.fitted_mm is not None]:
        keys[FIT] = charts.Key(charts.ORANGE, dash=(8, 4))
        until = result.on_offer.years * findley.HOURS_PER_YEAR if result.on_offer else 0
        hours = np.geomspace(fitted[0].hours, max(until, fitted[-1].hours), 40)
        columns = {"day": (hours / 24).tolist(), "mm": result.fit.at(hours).tolist()}
        layers.append(keys[FIT].layer(charts.rows(columns, series=FIT, name=FIT)))
    columns = {"day": (result.mean.hours / 24).tolist(), "mm": result.mean.deformation_mm.tolist()}
    layers.append(keys[MEAN].layer(charts.rows(columns, series=MEAN, name=MEAN)))
    return charts.chart(
        "Deformation against time: each specimen, their mean, and the fitted law as far as it is valid",
        height=260,
        layer=[*layers, charts.legend(keys)],
        encoding={
            "x": quantity(
                "day", "Days under load", scale={"type": "log"}, axis={"format": ",.6~r", "tickCount": 6}
            ),
            "y": quantity("mm", quantity_label(result.unit), scale={"zero": False}),
            "tooltip": [
                {"field": "name", "title": "Curve"},
                quantity("day", "Day", format=",.4~f"),
                quantity("mm", result.unit, format=".3~f"),
            ],
        },
    )


def log_log(result: CreepResult) -> Spec:
    keys = {
        USED: charts.Key(charts.GREEN, "circle"),
        UNUSED: charts.Key(charts.GREY, "cross"),
        FIT: charts.Key(charts.ORANGE, dash=(8, 4)),
    }
    rows = [row for row in result.rows if row.log_hours is not None and row.log_creep is not None]
    points = {
        series: [{"x": row.log_hours, "y": row.log_creep} for row in rows if row.used == (series == USED)]
        for series in (USED, UNUSED)
    }
    if (fit := result.fit).m and fit.b is not None:
        ends = [points[USED][at]["x"] or 0 for at in (0, -1)]
        points[FIT] = [{"x": x, "y": float(np.log10(fit.m)) + fit.b * x} for x in ends]
    keys = {series: key for series, key in keys.items() if points.get(series)}
    return charts.chart(
        "The logarithm of the mean creep against the logarithm of time, with the fitted line",
        height=260,
        layer=[*(key.layer({"values": points[series]}) for series, key in keys.items()), charts.legend(keys)],
        encoding={
            "x": quantity("x", "log t (t in hours)", scale={"zero": False}),
            "y": quantity("y", f"log (Xt − X0) (in {result.unit})", scale={"zero": False}),
            "tooltip": [quantity("x", "log t", format=".5f"), quantity("y", "log creep", format=".5f")],
        },
    )


def of(result: CreepResult) -> list[Spec]:
    if not len(result.mean.hours):
        return []
    return [mean_curve(result), log_log(result)] if result.fit.points else [mean_curve(result)]
