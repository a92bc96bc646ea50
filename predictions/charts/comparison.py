"""The measured curves of several specimens on one chart."""

from collections.abc import Mapping, Sequence

import numpy as np

from predictions.models.forecasts import Forecast
from specimens import charts
from specimens.charts import Spec, quantity

STAR = "M0,-1.2L.3,-.4L1.1,-.4L.5,.15L.7,1L0,.5L-.7,1L-.5,.15L-1.1,-.4L-.3,-.4Z"
HOURGLASS = "M-1,-1L1,-1L-1,1L1,1Z"
BOW_TIE = "M-1,-1L1,1L1,-1L-1,1Z"
BAR = "M-.35,-1.2H.35V1.2H-.35Z"
# Each series has a shape of its own, so that colour is never the only signal.
SHAPES = (
    *("circle", "square", "triangle-up", "diamond", "cross", "triangle-down", STAR),
    *(HOURGLASS, "triangle-left", BOW_TIE, "triangle-right", BAR),
)
MAX_POINTS, MAX_POINTS_EACH = 6000, 120


def comparison_chart(series: Mapping[str, Sequence[Forecast]], *, log_time: bool, as_strain: bool) -> Spec:
    """Each specimen is a line, in the colour and shape of its series."""
    each = MAX_POINTS // sum(map(len, series.values()))
    values = [
        point | {"series": name}
        for name, forecasts in series.items()
        for forecast in forecasts
        for point in _points(forecast, each, as_strain)
        if point["day"] > 0 or not log_time
    ]
    is_read_so = any(forecast.unit == "%" for forecasts in series.values() for forecast in forecasts)
    measure = "Strain (%)" if is_read_so else "Strain (% of thickness)" if as_strain else "Deformation (mm)"
    legend = {"columns": 3, "symbolOpacity": 1, "symbolSize": 110}
    x_scale = {"type": "log" if log_time else "linear", "nice": False, "padding": 10}
    tooltip = [
        {"field": "specimen", "title": "Specimen"},
        quantity("day", "Day", format=",.4~f"),
        quantity("value", measure, format=".3~f"),
    ]
    shape = {"field": "series", "scale": {"domain": list(series), "range": SHAPES}, "legend": legend}
    return charts.chart(
        f"{measure} against time, for each of the chosen specimens",
        height=420,
        data={"values": values},
        encoding={
            "x": quantity("day", "Days under load", scale=x_scale, axis={"format": ",~g", "tickCount": 8}),
            "y": quantity("value", measure),
            "color": {"field": "series", "scale": {"domain": list(series)}, "legend": legend},
        },
        layer=[
            {"mark": {"type": "line", "strokeWidth": 1.5}, "encoding": {"detail": {"field": "specimen"}}},
            {
                "mark": {"type": "point", "filled": True, "opacity": 1, "size": 70},
                "encoding": {"shape": shape, "tooltip": tooltip},
            },
        ],
    )


def _points(forecast: Forecast, most: int, as_strain: bool) -> list[Spec]:
    specimen = forecast.specimen
    days, deformation_mm = (np.array(forecast.drawn[name], dtype=float) for name in ("days", "mm"))
    values = (
        100 * deformation_mm / specimen.thickness_mm
        if as_strain and forecast.unit == "mm"
        else deformation_mm
    )
    return [
        {"day": float(days[at]), "value": float(values[at]), "specimen": specimen.code}
        for at in charts.downsample(days, values, min(most, MAX_POINTS_EACH))
    ]
