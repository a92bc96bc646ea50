"""The charts of a property's study. docs/mix-predictions.md lists the keys of a study."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from predictions.charts.taylor import taylor
from specimens.charts import BLUE, COLOURS, GREY, ORANGE, SKY, Key, Spec, chart, legend, quantity, rows

Part = dict[str, Any]

READINGS = {"max_features": "inputs per split", "max_depth": "depth"}
STARTS = {
    "uniform": ("Uniform start", Key(COLOURS[0])),
    "latin_hypercube": ("Latin-hypercube start", Key(COLOURS[1], dash=(6, 3))),
    "chaotic": ("Chaotic start", Key(COLOURS[2], dash=(2, 2))),
}
POINTS, GUIDE = Key(BLUE, "circle", opacity=0.6), Key(GREY, dash=(5, 4))
MAX_INPUTS_DRAWN = 20
ROW_PX, LABEL_PX = 34, 240
FREE = {"zero": False}


def violins(study: Part) -> Spec:
    """Draw a violin plot of each column, scaled to its own range, with that range written at its ends."""
    *inputs, result = study["columns"]
    columns = [one for one in [result, *inputs] if one.get("violin")][:MAX_INPUTS_DRAWN]
    shapes, boxes = [], []
    for row, one in enumerate(columns):
        low, span = one["min"], one["max"] - one["min"] or 1
        widest = max(point["density"] for point in one["violin"])
        for point in one["violin"]:
            half = 0.42 * point["density"] / widest
            shapes.append({"row": row, "x": (point["value"] - low) / span, "y": row - half, "y2": row + half})
        quartiles = {name: (one[name] - low) / span for name in ("q1", "median", "q3")}
        boxes.append(
            {"y": row, "start": 0, "end": 1, "min": f"{low:.4g}", "max": f"{one['max']:.4g}", **quartiles}
        )
    y = _named_rows([one["name"] for one in columns])

    def x(field: str) -> Spec:
        return quantity(field, axis=None, scale={"domain": [-0.12, 1.12], "nice": False})

    def end(at: str, text: str, align: str, dx: int) -> Spec:
        return {
            "mark": {"type": "text", "align": align, "dx": dx},
            "encoding": {"x": x(at), "text": {"field": text}},
        }

    outline = {"x": x("x"), "y2": {"field": "y2"}, "detail": {"field": "row"}}
    box = {"x": x("q1"), "x2": {"field": "q3"}}
    layers = [
        Key(BLUE, "area", opacity=0.45).layer({"values": shapes}, outline, orient="vertical"),
        {"mark": {"type": "rule", "strokeWidth": 4, "color": BLUE}, "encoding": box},
        Key(ORANGE, "circle").layer({"values": boxes}, {"x": x("median")}),
        end("start", "min", "right", -5),
        end("end", "max", "left", 5),
    ]
    return chart(
        "Violins of the result and inputs",
        46 * len(columns) or 46,
        data={"values": boxes},
        encoding={"y": y},
        layer=layers,
    )


def heat_map(study: Part) -> Spec:
    names, r = study["correlations"]["names"], study["correlations"]["r"]
    # An input that never varied has no correlation; the result comes last.
    shown = [at for at in range(len(names)) if r[at][at] is not None][-MAX_INPUTS_DRAWN:]
    cells = [
        {"a": names[a], "b": names[b], "r": r[a][b]} for a in shown for b in shown if r[a][b] is not None
    ]
    axis = {"title": None, "labelLimit": LABEL_PX}
    order = [names[at] for at in shown]
    scale = {"domain": [-1, 0, 1], "range": [ORANGE, "#f4f4f4", SKY]}
    return chart(
        "Correlations among the inputs and the result",
        ROW_PX * len(shown) or ROW_PX,
        data={"values": cells},
        encoding={
            "x": {"field": "a", "sort": order, "axis": axis | {"labelAngle": -35}},
            "y": {"field": "b", "sort": order, "axis": axis},
        },
        layer=[
            {
                "mark": {"type": "rect", "tooltip": True},
                "encoding": {"color": quantity("r", scale=scale, legend=None)},
            },
            {"mark": {"type": "text", "color": "#111"}, "encoding": {"text": quantity("r", format=".2f")}},
        ],
    )


def scatter(study: Part, model: Part) -> Spec:
    values = [*study["measured"], *model["predicted"]]
    ends = [min(values), max(values)]
    encoding = {
        "x": quantity("measured", f"Measured: {study['property']}", scale=FREE),
        "y": quantity("predicted", "Predicted", scale=FREE),
    }
    points = rows({"measured": study["measured"], "predicted": model["predicted"]})
    layers = [GUIDE.layer(rows({"measured": ends, "predicted": ends})), POINTS.layer(points, tooltip=True)]
    return chart(f"{model['label']}: predicted against measured", encoding=encoding, layer=layers)


def errors(study: Part, model: Part) -> Spec:
    x = quantity("measured", f"Measured: {study['property']}", scale=FREE)
    y = quantity("error", "Relative error (%)")
    points = rows({"measured": study["measured"], "error": model["relative_errors_pct"]})
    layers = [_rule({"y": y}, error=[-10, 10]), POINTS.layer(points, {"x": x, "y": y}, tooltip=True)]
    return chart(f"{model['label']}: relative errors", layer=layers)


def histogram(study: Part, model: Part) -> Spec:
    return chart(
        f"{model['label']}: histogram of relative errors",
        data={"values": model["histogram"]},
        mark={"type": "bar", "color": BLUE, "tooltip": True},
        encoding={
            "x": quantity("from_pct", "Relative error (%)", bin={"binned": True, "step": 5}),
            "x2": {"field": "to_pct"},
            "y": quantity("count", "Results", axis={"tickMinStep": 1}),
        },
    )


def convergence(tuning: Part) -> Spec:
    x = quantity("iteration", "Iteration", scale={"type": "log", "nice": False})
    y = quantity("rmse", "Held-out RMSE", scale=FREE)
    encoding = {"x": x, "y": y, "detail": {"field": "population"}}
    layers = []
    for start, (_, key) in STARTS.items():
        runs = [run for run in tuning["runs"] if run["start"] == start]
        steps = [step | {"population": run["population"]} for run in runs for step in run["convergence"]]
        layers.append(
            key.layer({"values": steps}, encoding, interpolate="step-after", tooltip=True, clip=False)
        )
    broad = Key(GREY, opacity=0.5)  # Searches that reach a thin line would hide it.
    optimum = broad.layer({"values": [tuning["optimum"]]}, {"y": y}, type="rule", strokeWidth=10)
    keys = {**dict(STARTS.values()), "Exhaustive optimum": broad}
    return chart("Convergence of the pelican optimiser", layer=[optimum, *layers, legend(keys, 2)])


def shap(study: Part) -> Spec:
    inputs = [one for one in study["shap"]["inputs"] if one["mean_abs"]][:MAX_INPUTS_DRAWN]
    dots = []
    for row, one in enumerate(inputs):
        numbers = [value for value in one["values"] if isinstance(value, float | int)]
        low, high = min(numbers, default=0), max(numbers, default=0)
        jitter = np.random.default_rng(row).uniform(-0.3, 0.3, len(one["shap"]))
        for part, value, shift in zip(one["shap"], one["values"], jitter, strict=True):
            is_high = isinstance(value, float | int) and value > (low + high) / 2
            level = "High value" if is_high else "Low value" if value in numbers else "A word, or not given"
            dots.append({"y": row + shift, "shap": part, "value": value, "level": level})
    keys = {
        "Low value": Key(BLUE, "circle"),
        "High value": Key(ORANGE, "triangle-up"),
        "A word, or not given": Key(GREY, "square"),
    }
    x = quantity("shap", f"Effect on the prediction: {study['property']}")
    names = [f"{one['name']}: ±{one['mean_abs']:.2g}" for one in inputs]
    encoding = {"x": x, "y": _named_rows(names), "tooltip": [{"field": "value"}, {"field": "shap"}]}
    layers = [
        key.layer({"values": [dot for dot in dots if dot["level"] == level]}, encoding, size=28, opacity=0.7)
        for level, key in keys.items()
    ]
    return chart(
        "SHAP values",
        ROW_PX * len(inputs) or ROW_PX,
        layer=[_rule({"x": x}, shap=[0]), *layers, legend(keys)],
    )


def pawn(study: Part) -> Spec:
    inputs = sorted((one for one in study["pawn"] if one["index"]), key=lambda one: not one["above_noise"])
    inputs = inputs[:MAX_INPUTS_DRAWN]
    keys = {
        "Above the noise": Key(BLUE, "area"),
        "Within it": Key(GREY, "area"),
        "Noise level": Key(ORANGE, "diamond"),
    }
    y = {
        "field": "name",
        "sort": [one["name"] for one in inputs],
        "axis": {"title": None, "labelLimit": LABEL_PX},
    }
    bars = {
        "data": {"values": inputs},
        "mark": {
            "type": "bar",
            "color": {"expr": f"datum.above_noise ? '{BLUE}' : '{GREY}'"},
            "size": 16,
            "tooltip": True,
        },
        "encoding": {"x": quantity("index", "PAWN index"), "y": y},
    }
    noise = keys["Noise level"].layer(
        {"values": inputs}, {"x": quantity("noise", "PAWN index"), "y": y}, size=130
    )
    return chart(
        "PAWN indices and their noise level",
        ROW_PX * len(inputs) or ROW_PX,
        layer=[bars, noise, legend(keys)],
    )


def _named_rows(names: list[str]) -> Spec:
    """Make a numeric axis with a name at each integer. The names are escaped as JSON, so they stay text."""
    labels = {"values": list(range(len(names))), "labelExpr": f"{json.dumps(names)}[datum.value]"}
    return quantity(
        "y",
        scale={"domain": [len(names) - 0.5, -0.5], "nice": False, "zero": False},
        axis=labels | {"title": None, "labelLimit": LABEL_PX, "grid": False, "labelOverlap": False},
    )


def _rule(encoding: Spec, **columns: list[float]) -> Spec:
    return GUIDE.layer(rows(columns), encoding, type="rule")


OF_STUDY: dict[str, Callable[[Part], Spec]] = {
    one.__name__: one for one in (violins, heat_map, taylor, shap, pawn)
}
OF_MODEL: dict[str, Callable[[Part, Part], Spec]] = {
    one.__name__: one for one in (scatter, errors, histogram)
}
