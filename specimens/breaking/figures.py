"""What the results of a set come to, for each property and age, and whether they meet its specification."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import fmean
from typing import Any

from django.db.models import Exists, F, OuterRef

from specimens import charts
from specimens.breaking.kind import Kind
from specimens.breaking.registry import all_kinds
from specimens.models.planning import PlannedTest
from specimens.models.properties import Property, Specification
from specimens.models.results import Measurement, Result
from specimens.models.specimens import SpecimenSet
from specimens.standards import verdicts
from specimens.standards.reporting import reported
from specimens.wording import NOTHING

HEADER = ["Results", "Mean", "Deviation", "Lowest", "Highest", "Range (% of the mean)"]
OUTCOMES = {True: ("good", "Passes"), False: ("bad", "Fails"), None: ("wait", "No verdict")}
ORIGINS = {
    False: ("Measured", charts.Key(charts.BLUE, "circle")),
    True: ("Simulated", charts.Key(charts.ORANGE, "diamond")),
}


@dataclass
class Figures:
    set: SpecimenSet
    kind: Kind
    measured: Property
    age_days: float | None
    measurements: list[Any] = field(default_factory=list)
    """Oldest first, each with its result's `limits` and `method_name`, and its specimen's `code`."""
    specification: Specification | None = None
    awaited: int = 0
    """Specimens planned for this age that are untested, and results whose file has yet to be read."""

    @property
    def title(self) -> str:
        return f"{self.measured} at {self.age_days:g} d" if self.age_days is not None else str(self.measured)

    @property
    def values(self) -> list[float]:
        return [one.value for one in self.measurements]

    @property
    def limits(self) -> dict[str, Any]:
        """Those that the newest result was computed with."""
        return self.measurements[-1].limits if self.measurements else {}

    @property
    def step(self) -> float | None:
        return self.limits.get("step") or self.measured.step

    @property
    def lower_bound(self) -> bool:
        return any(one.lower_bound for one in self.measurements)

    @cached_property
    def summary(self) -> verdicts.Summary | None:
        return verdicts.summarise(self.values, self.limits.get("max_range_pct"))

    @property
    def cells(self) -> list[str]:
        """Under `HEADER`. A deviation has one digit more than the results."""
        if (summary := self.summary) is None:
            return ["0", *[NOTHING] * (len(HEADER) - 1)]
        finer = float(f"{self.step / 10:.6g}") if self.step else None
        return [
            str(summary.count),
            reported(summary.mean, self.step, self.lower_bound),
            NOTHING if summary.deviation is None else reported(summary.deviation, finer),
            reported(summary.lowest, self.step),
            reported(summary.highest, self.step),
            NOTHING if summary.range_pct is None or summary.count < 2 else reported(summary.range_pct, 1),
        ]

    @property
    def flags(self) -> list[str]:
        flags = list(self.summary.flags if self.summary else ())
        if len({one.method_name for one in self.measurements}) > 1:
            flags.append("These results follow different methods.")
        planned = self.limits.get("planned_results", 0)
        for code, made in sorted(Counter(one.code for one in self.measurements).items()):
            if made < planned:
                flags.append(f"{code} has {made} of the {planned} valid results that the method asks for.")
        return flags

    @cached_property
    def verdict(self) -> verdicts.Verdict | None:
        if self.specification is None:
            return None
        limits: dict[str, Any] = self.specification.limits()
        needed, unit = self.limits.get("min_results", 1), self.measured.unit
        verdict = verdicts.judge(self.values, **limits, min_count=needed, step=self.step, unit=unit)
        if self.awaited:
            return replace(verdict, passed=None, reasons=(f"Results still to come: {self.awaited}.",))
        if verdict.passed and self.lower_bound and limits.keys() & {"max_mean", "max_single"}:
            return replace(verdict, passed=None, reasons=("A lower bound cannot meet an upper limit.",))
        return verdict

    @property
    def badge(self) -> tuple[str, str] | None:
        return OUTCOMES[self.verdict.passed] if self.verdict else None


def figures_of(sets: Sequence[SpecimenSet]) -> list[Figures]:
    """By property, age and set. A specification that has no results yet is among them."""
    measurements = Measurement.objects.filter(specimen__set__in=sets).annotate(
        limits=F("result__limits"),
        method_name=F("result__method_name"),
        code=F("specimen__code"),
        set_id=F("specimen__set"),
    )
    groups: dict[tuple[int, int, float | None], list[Any]] = defaultdict(list)
    for one in measurements.order_by("result"):
        groups[one.set_id, one.property_id, one.nominal_age_days].append(one)
    specified = {
        (one.set_id, one.property_id, one.age_days): one for one in Specification.objects.filter(set__in=sets)
    }
    measured = {key[:2] for key in groups}
    keys = {*groups, *(key for key in specified if key[2] is not None or key[:2] not in measured)}
    if not keys:
        return []

    by_id, properties, awaited = {one.pk: one for one in sets}, Property.objects.in_bulk(), _awaited(sets)
    kinds = {one.key: kind for kind in all_kinds().values() for one in kind.yields}
    found = []
    for set_id, property_id, age in keys:
        kind = kinds[properties[property_id].key]
        figures = Figures(by_id[set_id], kind, properties[property_id], age, groups[set_id, property_id, age])
        figures.specification = specified.get(
            (set_id, property_id, age), specified.get((set_id, property_id, None))
        )
        # A test that is planned for any time may turn out to be of this age.
        ages = [planned for planned in awaited[set_id, kind.key] if planned in (age, None)]
        figures.awaited = len(ages)
        found.append(figures)
    return sorted(found, key=lambda one: (one.measured.pk, one.age_days or 0, one.set.code))


def _awaited(sets: Sequence[SpecimenSet]) -> dict[tuple[int, str], list[float | None]]:
    """The ages of the results to come, by set and test. A specimen with a void result is spent."""
    tested = Result.objects.filter(specimen=OuterRef("specimen"), kind=OuterRef("kind"))
    untested = PlannedTest.objects.waiting().filter(~Exists(tested), specimen__set__in=sets)
    unread = Result.objects.live().filter(digest__isnull=True, file__isnull=False, specimen__set__in=sets)
    ages = defaultdict(list)
    for set_id, kind, age in [
        *untested.values_list("specimen__set", "kind", "age_days"),
        *unread.values_list("specimen__set", "kind", "nominal_age_days"),
    ]:
        ages[set_id, kind].append(age)
    return ages


def age_charts(figures: Sequence[Figures]) -> list[charts.Spec]:
    """One for each test whose main property was measured at several ages."""
    by_property: dict[Property, list[Figures]] = defaultdict(list)
    for one in figures:
        if one.measurements and one.age_days is not None and one.measured.key == one.kind.yields[0].key:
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
        found = [one for group in groups if group.set.simulated == simulated for one in group.measurements]
        ages = sorted({one.nominal_age_days for one in found})
        means = [fmean(one.value for one in found if one.nominal_age_days == age) for age in ages]
        points = [{"age": one.age_days, "value": one.value} for one in found]
        keys[name] = key
        layers += [
            charts.Key(key.colour).layer(charts.rows({"age": ages, "value": means}), axes),
            key.layer({"values": points}, axes),
        ]
    description = f"{measured.name} against age: each result, and a line through the means"
    return charts.chart(description, height=240, layer=[*layers, charts.legend(keys)])
