"""The standard's result for a set of replicates, from its readings as they are now.

What may be reported of a set, or of one of its specimens, is decided here alone.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from statistics import fmean

from django.db.models import QuerySet
from django.utils import timezone

from specimens.formatting import moment
from specimens.models.creep import CreepTest, methods_as_run, started
from specimens.models.creep_methods import CreepMethod
from specimens.models.specimens import SpecimenSet
from specimens.services import gauges
from specimens.services.curves import Floats, curves_of, rules_of, under_constant_load, x0_of
from specimens.standards import declaration, findley, replicates
from specimens.standards.allowable_stress import SAME_STRESS_SHARE, meets
from specimens.standards.uncertainty import GUARDED


@dataclass(frozen=True)
class HorizonResult:
    """The fitted law at one age. It may be reported if there are no `reasons` against it."""

    years: int
    total_mm: float | None
    creep_mm: float | None
    total_pct: float | None
    creep_pct: float | None
    reasons: list[str]


@dataclass(frozen=True)
class NextHorizon:
    years: int
    test_days: int
    possible_at: datetime | None
    """When the test will be long enough, or None if a specimen of the mean has left its constant load."""


@dataclass(frozen=True)
class Judgement:
    within: bool | None
    horizon: HorizonResult | None
    """The valid figure that was compared with the limit."""
    is_conditional: bool = False
    """Whether acceptance is guarded, and that figure is nearer to the limit than U."""


@dataclass(frozen=True)
class CreepResult:
    specimen_set: SpecimenSet
    tests: list[CreepTest]
    curves: list[replicates.Replicate]
    mean: replicates.MeanCurve
    method: CreepMethod
    rules: findley.Rules
    """The method's, in the unit of the mean. That is % if all of the set's readings are strains."""

    @property
    def unit(self) -> str:
        return self.rules.unit

    @property
    def thickness_mm(self) -> float | None:
        known = [mm for test in self.averaged if (mm := test.specimen.thickness_mm)]
        return fmean(known) if known and len(known) == len(self.averaged) else None

    @property
    def lacking(self) -> list[str]:
        """The specimens that left the mean with no reason on record, and so may have deformed the most."""
        void = {curve.name for curve in self.curves if curve.void}
        return [name for name in self.mean.left_out if name not in void]

    @cached_property
    def averaged(self) -> list[CreepTest]:
        return [test for test in self.tests if test.specimen.code in self.mean.used]

    @cached_property
    def stresses_kpa(self) -> list[float]:
        return [stress for test in self.averaged if (stress := test.stress_kpa)]

    @property
    def stress_kpa(self) -> float | None:
        known = self.stresses_kpa
        return fmean(known) if known and len(known) == len(self.averaged) else None

    @property
    def nominal_stress_kpa(self) -> float | None:
        """Where the set stands among its product's, also while no specimen enters the mean."""
        return self.stress_kpa or next(filter(None, (test.stress_kpa for test in self.tests)), None)

    @cached_property
    def fit(self) -> findley.Fit:
        """The Findley fit of the mean curve. It is flagged unless the records show alike specimens."""
        return replace(self.mean.fit, flags=(*self.mean.fit.flags, *self.record_faults))

    @cached_property
    def record_faults(self) -> list[str]:
        """Faults of the records, such as unequal stresses, that make every figure invalid until mended."""
        flags, stresses = [], self.stresses_kpa
        if stresses and max(stresses) - min(stresses) > SAME_STRESS_SHARE * fmean(stresses):
            flags.append(f"The stresses differ, from {min(stresses):.1f} to {max(stresses):.1f} kPa.")
        for test in self.averaged:
            if not (test.specimen.thickness_mm or test.is_strain):
                flags.append(f"{test.specimen} has no thickness to check the curve against.")
            if len(self.averaged) > 1 and not test.stress_kpa:
                flags.append(f"{test.specimen} has no stress to compare with its replicates'.")
            flags += (
                f"The gauge setting of {test.specimen} on {moment(event.happened_at)} rests on a reading "
                "that was corrected or voided since. Undo that event, and record it again."
                for event in gauges.left_behind(test)
                if event.happened_at < (test.constant_until or timezone.now())
            )
        if len({test.method_id for test in self.tests}) > 1:
            flags.append("The specimens follow different test methods.")
        return flags

    @cached_property
    def own_fits(self) -> dict[CreepTest, findley.Fit]:
        return {
            test: findley.fit(
                one.hours, one.deformation_mm, one.x0_mm, rules_of(test, self.method), one.thickness_mm
            )
            for test, one in zip(self.tests, self.curves, strict=True)
        }

    def reasons_against(self, test: CreepTest, years: int) -> list[str]:
        """List why a specimen's own figure is invalid. It is never valid further than its set's mean."""
        if test.state == CreepTest.State.COLLAPSED:
            return ["The specimen collapsed."]
        if test.state == CreepTest.State.VOID:
            return ["The test is void."]
        of_mean = [f"For the mean of its set: {reason}" for reason in self.fit.reasons(years, self.unit)]
        return self.own_fits[test].reasons(years, test.unit) or of_mean

    def reportable_years(self, test: CreepTest) -> int | None:
        """Return the longest horizon for a report on this specimen: its set's, if it enters the mean."""
        return self.on_offer.years if self.on_offer and test in self.averaged else None

    @property
    def rows(self) -> list[findley.AuditRow]:
        return findley.table(self.mean.hours, self.mean.deformation_mm, self.fit, self.rules)

    @cached_property
    def horizons(self) -> list[HorizonResult]:
        """The standard's horizons, and the design life."""
        life = [self.design_life_years] if self.design_life_years else []
        return [self.horizon(years) for years in sorted({*findley.HORIZON_YEARS, *life})]

    @property
    def on_offer(self) -> HorizonResult | None:
        """The longest horizon that may be reported today."""
        return next((horizon for horizon in reversed(self.horizons) if not horizon.reasons), None)

    @property
    def next_horizon(self) -> NextHorizon | None:
        if not self.averaged or not (found := declaration.next_horizon(self.fit)):
            return None
        years, days = found
        return NextHorizon(years, days, self.possible_at(days, self.averaged))

    def possible_at(self, days: int, tests: list[CreepTest]) -> datetime | None:
        """When these tests will all have run that long, or None if one has left its constant load before."""
        short = [test for test in tests if not self.own_fits[test].has_run(days)]
        if any(test.constant_until for test in short) or any(test.is_past for test in short or tests):
            return None
        return max(test.moment_at(24 * days) for test in short or tests)

    @property
    def why_no_declaration(self) -> str:
        material = self.specimen_set.material
        if not (material and re.search("EPS|XPS", material.family or material.name, re.IGNORECASE)):
            return "A CC level is declared only for materials of the families EPS and XPS."
        if declaration.longest_years(self.fit) is None:
            return "A CC level needs a valid figure for 10 years or more."
        if not self.stress_kpa:
            return "A CC level needs the stress of every specimen."
        if self.lacking:
            return f"A CC level needs every specimen, and the mean lacks {', '.join(self.lacking)}."
        return ""

    @property
    def declared(self) -> declaration.Declaration | None:
        if self.why_no_declaration or not self.stress_kpa:
            return None
        return declaration.declare(self.fit, self.stress_kpa)

    @property
    def limit_pct(self) -> float | None:
        return self.specimen_set.project.deformation_limit_pct

    @property
    def design_life_years(self) -> int | None:
        return self.specimen_set.project.design_life_years

    @property
    def judgement(self) -> Judgement:
        """Against the project's limit at its design life, or without one at the horizon on offer."""
        years = self.design_life_years or (self.on_offer and self.on_offer.years)
        return self.judge(self.limit_pct, years) if self.limit_pct and years else Judgement(None, None)

    @property
    def within_limit(self) -> bool | None:
        return self.judgement.within

    def judge(self, limit_pct: float, years: int) -> Judgement:
        """A pass needs the valid figure for these years. Creep only grows, so an earlier figure can fail.

        A mean that lacks a specimen can fail but not pass, since the one that it lacks may be the worst.
        """
        ages = [self.horizon(years), *(one for one in reversed(self.horizons) if one.years < years)]
        latest = next((one for one in ages if not one.reasons), None)
        if latest is None or latest.total_pct is None:
            return Judgement(None, None)
        guard = self.method.uncertainty if self.method.decision_rule == GUARDED else None
        margin_pct = round(abs(round(latest.total_pct, 2) - limit_pct), 9)
        is_close = guard is not None and margin_pct < guard.at(latest.total_pct)
        if not meets(latest.total_pct, limit_pct):
            return Judgement(False, latest, is_close)
        if latest is not ages[0]:
            return Judgement(None, None)
        if self.lacking:
            return Judgement(None, latest)
        return Judgement(None if is_close else True, latest, is_close)

    def own_total_pct(self, test: CreepTest, years: int) -> float | None:
        """A specimen's own total strain, or None if there are `reasons_against` it."""
        fit = self.own_fits[test]
        if self.reasons_against(test, years) or not fit.thickness_mm:
            return None
        return 100 * float(fit.at(years * findley.HOURS_PER_YEAR)) / fit.thickness_mm

    def horizon(self, years: int) -> HorizonResult:
        fit, reasons = self.fit, self.fit.reasons(years, self.unit)
        if fit.m is None or fit.x0_mm is None:
            return HorizonResult(years, None, None, None, None, reasons)
        total_mm = float(fit.at(years * findley.HOURS_PER_YEAR))
        creep_mm = total_mm - fit.x0_mm
        if self.unit == "%":
            return HorizonResult(years, None, None, total_mm, creep_mm, reasons)
        total_pct, creep_pct = (
            100 * mm / fit.thickness_mm if fit.thickness_mm else None for mm in (total_mm, creep_mm)
        )
        return HorizonResult(years, total_mm, creep_mm, total_pct, creep_pct, reasons)


def started_tests(*sets: SpecimenSet) -> QuerySet[CreepTest]:
    tests = CreepTest.objects.filter(started(), specimen__set__in=sets)
    return tests.select_related("specimen", "load_level", "method").order_by("specimen__code_key")


def result_of(specimen_set: SpecimenSet) -> CreepResult | None:
    """Return the set's creep result, or None if none of its tests has started."""
    return next(iter(results_of([specimen_set])), None)


def results_of(sets: Sequence[SpecimenSet]) -> list[CreepResult]:
    """Return the results of the sets in which a test has started, in a few queries for all of them."""
    read: dict[int, dict[CreepTest, tuple[Floats, Floats]]] = defaultdict(dict)
    for test, curve in _read(*sets).items():
        read[test.specimen.set_id][test] = curve
    return [result_from(one, read[one.pk]) for one in sets if one.pk in read]


def result_as_of(specimen_set: SpecimenSet, day: float) -> CreepResult:
    """Return the result that a started set had when each of its specimens had been loaded for that long.

    A later collapse had not happened yet. What has been voided since stays out, since it was never sound.
    """
    read = {}
    for test, (days, values) in _read(specimen_set).items():
        is_later = test.constant_until and test.hours_at(test.constant_until) > 24 * day
        if is_later and test.state == CreepTest.State.COLLAPSED:
            test.state = CreepTest.State.RUNNING
        read[test] = days[days <= day], values[days <= day]
    return result_from(specimen_set, read)


def _read(*sets: SpecimenSet) -> dict[CreepTest, tuple[Floats, Floats]]:
    tests = list(started_tests(*sets).prefetch_related("events"))
    for test, method in methods_as_run(tests).items():
        test.method_as_run = method
    return curves_of(tests)


def result_from(specimen_set: SpecimenSet, read: Mapping[CreepTest, tuple[Floats, Floats]]) -> CreepResult:
    """Build the result from loaded curves. `read` maps each of the `started_tests` to its `curve_of`."""
    tests = list(read)
    # The mean is in mm if any test is read in mm.
    leading = min(tests, key=lambda test: (test.last_value is None, test.is_strain))
    curves = [_replicate(test, *curve, leading.unit) for test, curve in read.items()]
    # One method for all, as the replicate that ran last knew it.
    method = max((test.method_as_run for test in tests), key=lambda one: one.version)
    rules = rules_of(leading, method)
    mean = replicates.mean_curve(curves, method.schedule_hours, rules, method.replicates)
    return CreepResult(specimen_set, tests, curves, mean, method, rules)


def _replicate(test: CreepTest, days: Floats, deformation_mm: Floats, unit: str) -> replicates.Replicate:
    constant = under_constant_load(test, days)
    return replicates.Replicate(
        name=test.specimen.code,
        hours=24 * days[constant],
        deformation_mm=deformation_mm[constant],
        x0_mm=x0_of(test, days, deformation_mm),
        thickness_mm=100 if test.is_strain else test.specimen.thickness_mm,
        collapsed=test.state == CreepTest.State.COLLAPSED,
        void=test.state == CreepTest.State.VOID,
        in_other_unit=test.is_strain and unit != test.unit,
    )
