"""The Taylor diagram of a study, which places each model by its standard deviation and correlation."""

from typing import Any

import numpy as np

from specimens.charts import COLOURS, GREEN, GREY, Key, Spec, chart, legend, quantity, rows

HEIGHT_PX = 440


def taylor(study: dict[str, Any]) -> Spec:
    """Use one scale for both axes, so that the distance to the measured point is the centred RMSE."""
    measured_sd, places = study["measured_sd"], []
    for model in study["models"]:
        sd, r = model["taylor"]["sd"], model["taylor"]["r"] or 0
        places.append(
            {"model": model["label"], **model["taylor"], "x": sd * r, "y": sd * np.sqrt(max(1 - r**2, 0))}
        )
    # One wild model must not squeeze the others into a corner.
    reach = 1.1 * min(max(measured_sd, *(one["sd"] for one in places)), 2 * measured_sd) or 1
    left = max(min(0, *(1.2 * one["x"] for one in places)), -reach / 2)
    shapes = ["circle", "triangle-up", "square"]
    keys = {one["model"]: Key(COLOURS[at % 7], shapes[at // 7]) for at, one in enumerate(places)}
    keys["Measured"] = Key(GREY, "diamond")
    places.append(
        {"model": "Measured", "sd": measured_sd, "r": 1, "centred_rmse": 0, "x": measured_sd, "y": 0}
    )
    tooltip = [{"field": name} for name in ("model", "r", "sd", "centred_rmse")]
    points = [
        keys[one["model"]].layer({"values": [one]}, {"tooltip": tooltip}, size=90, clip=one["sd"] > reach)
        for one in places
    ]

    def axis(field: str, start: float) -> Spec:
        scale = {"domain": [start, 1.1 * reach], "nice": False}
        return quantity(field, "Standard deviation", scale=scale, axis={"grid": False})

    plot = {
        "encoding": {"x": axis("x", left), "y": axis("y", 0)},
        "layer": [*_grid(measured_sd, reach), *points],
    }
    width = round(HEIGHT_PX * (1 - left / (1.1 * reach)))
    return chart("Taylor diagram", HEIGHT_PX, width=width, autosize="pad", layer=[plot, legend(keys, 2)])


def _grid(measured_sd: float, reach: float) -> list[Spec]:
    def arc(centre: float, radius: float, until: float) -> Spec:
        angles = np.linspace(0, until, 60)
        x, y = centre + radius * np.cos(angles), radius * np.sin(angles)
        return rows({"x": x.tolist(), "y": y.tolist(), "along": angles.tolist()})

    faint, along = Key(GREY, opacity=0.35), {"order": {"field": "along"}}
    r = np.array([0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 0.99])
    x, y = (reach * r).tolist(), (reach * np.sqrt(1 - r**2)).tolist()
    ends = rows({"x": x, "y": y, "r": [f"R {one:g}" for one in r]})
    return [
        *(faint.layer(rows({"x": [0, a], "y": [0, b]}), strokeWidth=1) for a, b in zip(x, y, strict=True)),
        faint.layer(arc(0, reach, np.pi / 2), along, strokeWidth=1),
        Key(GREY, dash=(5, 4)).layer(arc(0, measured_sd, np.pi / 2), along, strokeWidth=1),
        *(
            Key(GREEN, dash=(2, 3)).layer(arc(measured_sd, share * measured_sd, np.pi), along, strokeWidth=1)
            for share in (0.25, 0.5, 0.75)
        ),
        {
            "data": ends,
            "mark": {"type": "text", "align": "left", "dx": 4, "dy": -6},
            "encoding": {"text": {"field": "r"}},
        },
    ]
