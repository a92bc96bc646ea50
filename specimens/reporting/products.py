"""A product's allowable stress and its comparison with another, in the words of the pages and of a report."""

from collections.abc import Mapping, Sequence
from math import floor

from specimens import charts
from specimens.charts import Spec, quantity
from specimens.formatting import NO_VALUE, figure, years
from specimens.reporting.sections import PrintedVerdict, ReportTable, Section
from specimens.services.product_comparisons import Comparison, Level, Side
from specimens.services.products import Series, why_left_out
from specimens.standards.allowable_stress import Allowable, Point, isochrone
from specimens.standards.findley import HORIZON_YEARS

ALLOWABLE_RULE = (
    "Each set's total strain by the ISO figure is plotted against its stress, and interpolated in a straight "
    "line to the limit. Of sets at one stress, the worst counts. The figure has no safety factor."
)
RATIO_RULE = (
    "The ratio is of the geometric means of the specimens' total strains, each by its own ISO fit, with "
    "Welch's 90 % interval on their logarithms. The interval covers the scatter of replicates, not the error "
    "of extrapolation."
)
LINES = [(1, 0), (8, 3), (2, 3), (10, 3), (4, 4)]  # Dashes, so that colour is never the only signal.


def stress_text(found: Allowable) -> str:
    """Rounded down, which is the safe side."""
    if found.stress_kpa is None:
        return "No figure"
    return f"{'At least ' * found.at_least}{floor(round(10 * found.stress_kpa, 6)) / 10:.1f} kPa"


def horizons_with(life: int) -> list[int]:
    return sorted({*HORIZON_YEARS, life})


def isochrone_chart(
    description: str,
    curves: Mapping[int, Sequence[Point]],
    limit_pct: float | None,
    under: Sequence[Spec] = (),
) -> Spec:
    """Strain against stress, with a line for each horizon that has points. `under` are further layers."""
    keys, layers = {}, list(under)
    for (age, points), colour, dash in zip(
        curves.items(), charts.COLOURS[:4] + charts.COLOURS[5:], LINES, strict=False
    ):
        if points:
            keys[years(age)] = line = charts.Key(colour, dash=dash)
            layers.append(line.layer(_rows(isochrone(points), age)))
            layers.append(charts.Key(colour, "circle").layer(_rows(points, age)))
    if limit_pct:
        keys["Limit"] = key = charts.Key(charts.RED, dash=(12, 4))
        data = {"values": [{"strain_pct": limit_pct, "after": "Limit"}]}
        layers.append(key.layer(data, {"x": None}, type="rule"))
    return charts.chart(
        description,
        height=280,
        layer=[*layers, charts.legend(keys, columns=3)],
        encoding={
            "x": quantity("stress_kpa", "Stress (kPa)", scale={"zero": False, "padding": 20}),
            "y": quantity("strain_pct", "Total strain (%)"),
            "tooltip": [
                {"field": "after", "title": "After"},
                quantity("stress_kpa", "Stress (kPa)", format=".1f"),
                quantity("strain_pct", "Strain (%)", format=".2f"),
            ],
        },
    )


def _rows(points: Sequence[Point], age: int) -> Spec:
    return {"values": [point._asdict() | {"after": years(age)} for point in points]}


def iso_chart(series: Series, limit_pct: float | None, life: int) -> Spec | None:
    curves = {age: series.points(age) for age in horizons_with(life)}
    description = "Total strain against stress for each horizon, by the valid ISO figures"
    return isochrone_chart(description, curves, limit_pct) if any(curves.values()) else None


def allowable_section(series: Series, limit_pct: float, life: int) -> Section:
    found, chart = series.allowable(limit_pct, life), iso_chart(series, limit_pct, life)
    rows = [
        [
            result.specimen_set.code,
            figure(result.nominal_stress_kpa, 1),
            str(len(result.averaged)),
            "Left out" if why_left_out(result, life) else figure(result.horizon(life).total_pct),
        ]
        for result in series.results
    ]
    header = ["Set", "Stress (kPa)", "Specimens", f"Total strain at {years(life)} (%)"]
    return Section(
        "Allowable stress",
        facts=[("Product", series.material.name), ("Conditions", str(series.conditions))],
        tables=[ReportTable("The sets of this report that it rests on", header, rows)],
        charts=[chart] if chart else [],
        notes=list(found.reasons),
        verdict=PrintedVerdict(f"{stress_text(found)} for {limit_pct:g} % at {years(life)}", ALLOWABLE_RULE),
    )


def ratio_text(level: Level) -> str:
    if (ratio := level.ratio) is None:
        return "No ratio"
    interval = "no interval" if ratio.lower is None else f"{ratio.lower:.3f} to {ratio.upper:.3f}"
    return f"{ratio.value:.3f} ({interval})"


def finding(comparison: Comparison, level: Level) -> str:
    """A difference is claimed only where the whole interval lies on one side of 1."""
    ratio = level.ratio
    if ratio is None or ratio.lower is None or ratio.upper is None:
        return "Not judged"
    if ratio.lower <= 1 <= ratio.upper:
        return "No difference is shown"
    return f"{comparison.product} deforms {'less' if ratio.value < 1 else 'more'}"


def side_text(side: Side) -> str:
    return f"{figure(side.mean_pct)} (n = {len(side.strains_pct)})" if side.strains_pct else NO_VALUE


def comparison_section(comparison: Comparison) -> Section:
    levels, product, other = comparison.levels, comparison.product, comparison.other
    rows = [
        [
            figure(level.stress_kpa, 1),
            level.conditions,
            side_text(level.product),
            side_text(level.other),
            ratio_text(level),
            finding(comparison, level),
        ]
        for level in levels
    ]
    header = [
        "Stress (kPa)",
        "Conditions",
        f"{product} (%)",
        f"{other} (%)",
        "Ratio (90 % interval)",
        "Finding",
    ]
    ratios = "; ".join(f"{ratio_text(level)} at {level.stress_kpa:.1f} kPa" for level in levels)
    return Section(
        f"Creep over that of {other}",
        tables=[ReportTable(f"Total strain at {years(comparison.years)}", header, rows)],
        notes=comparison.reasons
        + [f"At {level.stress_kpa:.1f} kPa: {reason}" for level in levels for reason in level.reasons],
        verdict=PrintedVerdict(f"After {years(comparison.years)}: {ratios or 'No ratio'}", RATIO_RULE),
    )
