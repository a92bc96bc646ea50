"""Charts of a property against the specimens' age."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from specimens import charts
from specimens.breaking.figures import Figures
from specimens.models.properties import Property

ORIGINS = {
    False: ("Measured", charts.Key(charts.BLUE, "circle")),
    True: ("Simulated", charts.Key(charts.ORANGE, "diamond")),
}


def age_charts(figures: Sequence[Figures]) -> list[charts.Spec]:
    """Return a chart for each test whose main property was measured at several ages."""
    by_property: dict[Property, list[Figures]] = defaultdict(list)
    for one in figures:
        if one.values and one.age_days is not None and one.measured.key == one.kind.yields[0].key:
            by_property[one.measured].append(one)
    return [
        _age_chart(measured, groups)
        for measured, groups in by_property.items()
        if len({one.age_days for one in groups}) > 1
    ]


def _age_chart(measured: Property, groups: Sequence[Figures]) -> charts.Spec:
    axes = {
        "x": charts.quantity("age", "Age (days)", scale={"domainMin": 0, "padding": 8}),
        "y": charts.quantity("value", str(measured), scale={"padding": 8}),
    }
    keys, layers = {}, []
    for simulated in sorted({one.set.simulated for one in groups}):
        name, key = ORIGINS[simulated]
        found = [group for group in groups if group.set.simulated == simulated]
        ages = sorted({group.age_days or 0 for group in found})
        means = [fmean(value for one in found if one.age_days == age for value in one.values) for age in ages]
        points = [
            {"age": result.age_days, "value": value}
            for group in found
            for result, value in zip(group.counted, group.values, strict=True)
        ]
        keys[name] = key
        layers += [
            charts.Key(key.colour).layer(charts.rows({"age": ages, "value": means}), axes),
            key.layer({"values": points}, axes),
        ]
    description = f"{measured.name} against age: each result, and a line through the means"
    return charts.chart(description, height=240, layer=[*layers, charts.legend(keys)])
