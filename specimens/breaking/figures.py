"""The statistics of a set for each property and age, and their verdict against its specification."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

from specimens.breaking.evidence import Evidence, TestedResult, evidence_of
from specimens.breaking.kind import BreakingKind
from specimens.breaking.limits import STRENGTH, Limits, limits_of, nearest
from specimens.breaking.registry import kinds_among
from specimens.collation import sort_key
from specimens.formatting import NO_VALUE, first_sentence
from specimens.models.properties import Property
from specimens.models.specimens import SpecimenSet
from specimens.standards import ages, strength_gain, verdicts
from specimens.standards.compression import age_flag
from specimens.standards.reporting import finer_step, reported, reported_mean
from specimens.standards.single_samples import judge_sample
from specimens.standards.uncertainty import GUARDED, SIMPLE, Uncertainty

HEADER = ["Results", "Mean", "Deviation", "Lowest", "Highest", "Range (% of the mean)"]
ALLOWING_FOR_AGE = "allowing for the strength gained between the specified age and the test"


@dataclass
class Figures:
    set: SpecimenSet
    kind: BreakingKind
    measured: Property
    age_days: float | None
    results: list[TestedResult]
    """All live results of this test and age, whether or not they gave a value."""
    untested: int
    """The number of untested specimens that are planned for this age."""
    specification: Limits | None

    @property
    def title(self) -> str:
        return f"{self.measured} at {self.age_days:g} d" if self.age_days is not None else str(self.measured)

    @cached_property
    def counted(self) -> list[TestedResult]:
        return [one for one in self.results if self.measured.key in one.values]

    @cached_property
    def values(self) -> list[float]:
        return [one.values[self.measured.key] for one in self.counted]

    @property
    def step(self) -> float | None:
        step = self._strictest("step", min) or self.measured.step
        return self.uncertainty.coarsened(step, fmean(self.values)) if self.uncertainty else step

    @cached_property
    def uncertainty(self) -> Uncertainty | None:
        """The largest that the results were recorded with."""
        stated = filter(None, (Uncertainty.stated_in(one.limits) for one in self.counted))
        return max(stated, key=lambda one: (one.at(fmean(self.values)), one.coverage_factor), default=None)

    @property
    def expanded_uncertainty(self) -> float | None:
        return self.uncertainty.at(fmean(self.values)) if self.uncertainty else None

    @property
    def uncertainty_text(self) -> str:
        """U of the mean, such as "± 1.5 MPa (k = 2)". It is empty if the method states none."""
        if not (stated := self.uncertainty):
            return ""
        return f"± {stated.text(fmean(self.values), self.measured.unit)} (k = {stated.coverage_factor:g})"

    @property
    def decision_rule(self) -> str | None:
        """Guarded, if any result was recorded so. None if no result has a method that names a rule."""
        rules = {one.limits.get("decision_rule") for one in self.counted}
        return next((rule for rule in (GUARDED, SIMPLE) if rule in rules), None)

    @property
    def lower_bound(self) -> bool:
        return any(one.lower_bound for one in self.counted)

    @property
    def has_past_results(self) -> bool:
        return any(one.is_past for one in self.counted)

    @cached_property
    def summary(self) -> verdicts.Summary | None:
        return verdicts.summarise(self.values, self._strictest("max_range_pct", min))

    @property
    def cells(self) -> list[str]:
        """The table cells under `HEADER`. The standard deviation has one digit more than the results."""
        if (summary := self.summary) is None:
            return ["0", *[NO_VALUE] * (len(HEADER) - 1)]
        finer = float(f"{self.step / 10:.6g}") if self.step else finer_step(self.values)
        return [
            str(summary.count),
            reported_mean(self.values, self.step, self.lower_bound),
            NO_VALUE if summary.deviation is None else reported(summary.deviation, finer),
            reported(summary.lowest, self.step, summary.lowest not in self._values(lower_bound=False)),
            reported(summary.highest, self.step, self.lower_bound),
            NO_VALUE if summary.range_pct is None or summary.count < 2 else reported(summary.range_pct, 1),
        ]

    @property
    def flags(self) -> list[str]:
        flags = list(self.summary.flags if self.summary else ())
        if len({one.method_name for one in self.counted}) > 1:
            flags.append("These results follow different methods.")
        days = sorted({ages.rounded(age) for one in self.counted if (age := one.unplanned_age_days)})
        if days and days[-1] - days[0] >= 1:
            flags.append(f"These results are of ages from {days[0]:g} to {days[-1]:g} d, and count together.")
        flags += dict.fromkeys(filter(None, map(_missed_age, self.counted)))
        planned = self._strictest("planned_results", max) or 0
        counts = Counter(one.code for one in self.counted)
        for code, made in sorted(counts.items(), key=lambda pair: sort_key(pair[0])):
            if made < planned:
                flags.append(f"{code} has {made} of the {planned} valid results that the method asks for.")
        return flags

    @property
    def missing(self) -> list[str]:
        """Sentences on the results that are missing. Only a void, with its reason, excuses a result."""
        awaited = self.untested + sum(one.is_awaited for one in self.results)
        valid = {one.code for one in self.results if not one.excluded}
        missing = [f"Results still to come: {awaited}."] if awaited else []
        for one in self.results:
            if one.excluded and one.code not in valid:
                missing.append(f"{one.code} has no valid result.")
            elif not (one.excluded or one.is_awaited or self.measured.key in one.values):
                missing.append(f"{one.code} has no value. {first_sentence(one.problem)}".rstrip())
        return list(dict.fromkeys(missing))

    @cached_property
    def verdict(self) -> verdicts.Verdict | None:
        if (held := self.specification) is None:
            return None
        if held.obstacle:
            return verdicts.Verdict(verdicts.Outcome.NONE, held.origin, (held.obstacle,))
        verdict = self._judge(**held.limits())
        outcome, reasons = verdict.outcome, verdict.reasons
        rule = f"{verdict.rule}, from {held.origin}" if held.origin else verdict.rule
        if any(least != most for least, most in self._at_age):
            rule += f", {ALLOWING_FOR_AGE}"
        if held.fails_below_mpa is not None:
            outcome, reasons = judge_sample(
                lambda mpa: self._judge(min_mean=mpa), held.bounds["min_mean"], held.fails_below_mpa
            )
            rule += f"; one sample alone fails below {held.fails_below_mpa:g} MPa"
        return verdicts.Verdict(outcome, rule, reasons)

    @cached_property
    def _at_age(self) -> list[tuple[float, float]]:
        """What each compressive strength would have been at the age that its limit names, if it names one."""
        if self.measured.key != STRENGTH or not (days := self.specification and self.specification.age_days):
            return []
        return [
            (mpa, mpa)
            if one.is_past
            else strength_gain.bounds_at(days, mpa, one.age, one.limits["age_windows"])
            for one, mpa in zip(self.counted, self.values, strict=True)
        ]

    def _judge(self, **limits: Any) -> verdicts.Verdict:
        return verdicts.judge(
            self._values(lower_bound=False),
            **limits,
            at_age=self._at_age,
            lower_bounds=self._values(lower_bound=True),
            missing=self.missing,
            min_count=self._strictest("min_results", max) or 1,
            step=self.step or finer_step(self.values),
            unit=self.measured.unit,
            guard=self.uncertainty if self.decision_rule == GUARDED else None,
        )

    def _values(self, lower_bound: bool) -> list[float]:
        return [one.values[self.measured.key] for one in self.counted if one.lower_bound == lower_bound]

    def _strictest(self, name: str, pick: Callable[..., Any]) -> Any:
        """Return the strictest limit among the results, so that their order of entry has no effect."""
        return pick((one.limits[name] for one in self.counted if one.limits.get(name)), default=None)


def _missed_age(one: TestedResult) -> str:
    """By the due list's windows. A method with windows of its own flags the result itself."""
    if not one.planned_days or one.age_days is None or "age_windows" in one.limits:
        return ""
    nearest_days = one.age.nearest(one.planned_days) if one.age and not one.is_past else one.age_days
    is_missed = age_flag(24 * nearest_days, one.planned_days)
    return f"{one.code} was tested at {one.age_days:.1f} d, outside its age window." if is_missed else ""


def figures_of(sets: Sequence[SpecimenSet]) -> list[Figures]:
    """Return the figures sorted by property, age and set, including specifications with no results yet."""
    properties = {one.key: one for one in Property.objects.all()}
    kinds = kinds_among(properties.values())
    evidence, limits = evidence_of(sets, kinds), limits_of(sets)
    tests = {one.key: key for key, kind in kinds.items() for one in kind.yields}
    # A set's own limits call for their test. Inherited ones apply only to the tests that it has.
    specified = {(pk, tests[one.property_key]) for pk in limits for one in limits[pk] if not one.origin}
    by_id = {one.pk: one for one in sets}
    found = [
        figures
        for pk, test in evidence.keys() | specified
        for figures in _of_test(by_id[pk], kinds[test], properties, evidence[pk, test], limits[pk])
    ]
    return sorted(found, key=lambda one: (one.measured.pk, one.age_days or 0, one.set.code_key))


def _of_test(
    specimen_set: SpecimenSet,
    kind: BreakingKind,
    properties: dict[str, Property],
    evidence: Evidence,
    all_limits: list[Limits],
) -> Iterator[Figures]:
    keys = [one.key for one in kind.yields]
    stated_days = {one.age_days for one in all_limits if one.age_days and one.property_key in keys}
    groups = evidence.by_age(stated_days, kind.pooled)
    its_ages = groups.keys() | evidence.planned_days
    for key in keys:
        limits = [one for one in all_limits if one.property_key == key]
        shown = {age for age, group in groups.items() if any(key in one.values for one in group)}
        shown |= {
            one.age_days for one in limits if one.age_days and (one.age_days in its_ages or not one.origin)
        }
        if any(one.age_days is None for one in limits):  # They hold for all that was tested or is planned.
            shown = shown | groups.keys() | {age for age in evidence.untested if age} or {None}
        for age in shown:
            # A test that is planned for any time may turn out to be of this age.
            untested = sum(planned in (age, None) for planned in evidence.untested)
            results = groups.get(age, [])
            yield Figures(
                specimen_set, kind, properties[key], age, results, untested, nearest(limits, key, age)
            )
