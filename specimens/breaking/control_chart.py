"""The control chart of a concrete: its results and their mean of three, against limits and lines of σ."""

from specimens import charts
from specimens.breaking.conformity import Conformity
from specimens.charts import Key
from specimens.standards.conformity import chart_sigma, running_mean

MOST_DRAWN = 150
RESULT, PAST, OFF_AGE, MEAN = "Result", "Past result", "Tested late or early", "Mean of three"
SINGLE_LIMIT, MEAN_LIMIT = "Limit of a result", "Limit of the mean"
CENTRE, WARNING, ACTION = "Mean of all", "±2σ", "±3σ"
KEYS = {
    RESULT: Key(charts.BLUE, "circle"),
    PAST: Key(charts.PURPLE, "square"),
    OFF_AGE: Key(charts.YELLOW, "triangle-down"),
    MEAN: Key(charts.ORANGE),
    SINGLE_LIMIT: Key(charts.RED),
    MEAN_LIMIT: Key(charts.ORANGE, dash=(8, 4)),
    CENTRE: Key(charts.GREY, opacity=0.5),
    WARNING: Key(charts.GREY, dash=(2, 4)),
    ACTION: Key(charts.GREY, dash=(6, 3)),
}


def control_chart(found: Conformity) -> charts.Spec | None:
    """Draw the latest samples. The lines come from the whole period."""
    places = range(len(found.samples))[-MOST_DRAWN:]
    if not (found.assessment and found.mean_mpa and places):
        return None
    ends = [places[0] + 0.5, places[-1] + 1.5]
    axes = {
        "x": charts.quantity(
            "n",
            "Sample, in the order of sampling",
            scale={"domain": ends, "nice": False, "zero": False},
            axis={"tickMinStep": 1, "format": "d", "grid": False},
        ),
        "y": charts.quantity("mpa", "Strength (MPa)", scale={"zero": False, "padding": 10}),
    }
    levels = {
        SINGLE_LIMIT: [found.assessment.single_limit_mpa],
        MEAN_LIMIT: [limit] if (limit := found.assessment.mean_limit_mpa) else [],
        CENTRE: [found.mean_mpa],
    }
    if sigma := chart_sigma(found.values_mpa):
        for name, factor in ((WARNING, 2), (ACTION, 3)):
            levels[name] = [round(found.mean_mpa + side * factor * sigma, 2) for side in (-1, 1)]
    layers = [
        (name, KEYS[name].layer(charts.rows({"n": ends}, mpa=mpa), axes))
        for name, values in levels.items()
        for mpa in values
    ]
    means = [running_mean(found.samples, place) for place in places]
    if any(means):  # A gap in the run is a gap in the line.
        layers.append(
            (MEAN, KEYS[MEAN].layer(charts.rows({"n": [n + 1 for n in places], "mpa": means}), axes))
        )
    points: dict[str, list[charts.Spec]] = {}
    for place in places:
        if (one := found.samples[place]).mpa is not None:
            name = OFF_AGE if one.at_age_mpa else PAST if found.entries[place][1].is_past else RESULT
            points.setdefault(name, []).append({"n": place + 1, "mpa": one.mpa, "sample": one.name})
    tooltip = {"tooltip": [{"field": "sample", "title": "Sample"}, charts.quantity("mpa", "MPa")]}
    layers += [
        (name, KEYS[name].layer({"values": values}, axes | tooltip)) for name, values in points.items()
    ]
    legend = charts.legend({name: key for name, key in KEYS.items() if name in dict(layers)})
    return charts.chart(f"Control chart of {found.title}", 220, layer=[*(one for _, one in layers), legend])


def chart_note(found: Conformity) -> str:
    if (sigma := chart_sigma(found.values_mpa)) is None:
        return ""
    latest = f" It shows the latest {MOST_DRAWN} samples." * (len(found.samples) > MOST_DRAWN)
    return f"The chart's σ is {sigma:.2f} MPa, from the ranges of neighbours, and decides no verdict.{latest}"
