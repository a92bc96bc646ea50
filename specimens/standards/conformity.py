"""Conformity of a concrete's compressive strength, by EN 206 and ACI 318, and its control chart's lines."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from specimens.standards.rounding import half_up
from specimens.standards.verdicts import Outcome, at_age_text

STEP_MPA = 0.1  # Strengths are reported to this, and compared as reported.
IN_A_ROW = 3  # The results of a mean, by ACI 318 and in EN 206's initial production.
# EN 206: how far one result may lie under fck, and how far a mean of initial production must lie over it.
SINGLE_MARGIN_MPA, INITIAL_MARGIN_MPA = 4, 4
# ACI 318: how far one result may lie under f′c. Above ACI_HIGH_MPA, that is a share of f′c.
ACI_MARGIN_MPA, ACI_HIGH_MPA, ACI_MARGIN_SHARE = 3.5, 35, 0.1
# EN 206's identity testing: the largest small and full group, and how far the mean of each must lie over fck.
SMALL_GROUP, IDENTITY_GROUP, IDENTITY_MARGINS_MPA = 4, 6, (1, 2)
# EN 206's continuous production: the mean of 15 must reach fck + 1.48σ, with σ from at least 35 earlier ones.
CONTINUOUS_RESULTS, SIGMA_RESULTS, SIGMA_FACTOR = 15, 35, 1.48
SIGMA_STANDS = (0.63, 1.37)  # The deviation of the latest 15 results, as a multiple of σ.
RANGE_TO_SIGMA = 0.886  # 1/d₂, for the range of two results.


class Sampled(NamedTuple):
    """A sample's place in a run. One that lacks its result keeps its place, so no mean reaches across it."""

    name: str
    mpa: float | None
    """The mean of its specimens, as reported."""
    doubt: str = ""
    """Why it has no result."""
    at_age_mpa: tuple[float, float] | None = None
    """The least and the most that it would have been at the class's age, if a specimen missed that."""


@dataclass(frozen=True)
class Run:
    """The samples of one concrete and class, in the order of sampling."""

    fck_mpa: float
    samples: Sequence[Sampled]
    earlier_mpa: Iterable[float] = ()
    """Results from before the run, which serve only for σ."""
    is_period: bool = False
    """Whether its start was chosen. If not, continuous production is assessed on the latest 15."""


@dataclass
class Assessment:
    criteria: str
    single_limit_mpa: float
    mean_limit_mpa: float | None
    """None if it cannot be worked out."""
    failures: list[tuple[int, str]] = field(default_factory=list)
    """The place in the run at which a criterion is missed, and how."""
    doubts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    sigma_mpa: float | None = None

    @property
    def outcome(self) -> Outcome:
        """A failure stands whatever else is missing."""
        return Outcome.FAILS if self.failures else Outcome.NONE if self.doubts else Outcome.PASSES

    @property
    def reasons(self) -> list[str]:
        return [text for _, text in self.failures] or self.doubts

    def check(self, samples: Sequence[Sampled], start: int, end: int, limit_mpa: float) -> None:
        """Hold one result, or the mean of several, against a limit."""
        run = samples[start:end]
        spans = [one.at_age_mpa or (one.mpa, one.mpa) for one in run if one.mpa is not None]
        if len(spans) < len(run) or not _is_below(fmean([low for low, _ in spans]), limit_mpa):
            return
        least, most = (half_up(fmean(ends), STEP_MPA) for ends in zip(*spans, strict=True))
        what = f"mean of {run[0].name} to {run[-1].name}" if len(run) > 1 else f"result of {run[0].name}"
        found = f"The {what} is {half_up(fmean(firm_values(run))):.1f}{at_age_text(least, most)}"
        if most < limit_mpa:
            self.failures.append((end - 1, f"{found} and must be at least {limit_mpa:g} MPa."))
        else:
            self.doubts.append(f"{found}, which does not show whether it is at least {limit_mpa:g} MPa.")

    def require(self, samples: Sequence[Sampled], needed: int) -> bool:
        if (count := len(firm_values(samples))) < needed:
            self.doubts.append(f"Results: {count} of the {needed} that a verdict needs.")
        return count >= needed


def assess(rule: str, run: Run) -> Assessment:
    """Judge a run. Means are compared as they are reported, so that a reader can check the verdict."""
    found = RULES[rule].assess_means(run)
    limit = found.single_limit_mpa
    of_means, found.failures = found.failures, []
    for place, one in enumerate(run.samples):
        if one.at_age_mpa or (one.mpa is not None and one.mpa < limit):
            found.check(run.samples, place, place + 1, limit)
    found.failures += of_means
    found.failures.sort(key=lambda failure: failure[0])
    found.doubts[:0] = [f"{one.name}: {one.doubt}" for one in run.samples if one.doubt]
    found.criteria += f"; each result at least {limit:g} MPa."
    return found


def single_limit_mpa(fck_mpa: float, *, is_aci: bool = False) -> float:
    """Return the least that any one result may be."""
    if is_aci:
        return _plus(fck_mpa, -ACI_MARGIN_SHARE * fck_mpa if fck_mpa > ACI_HIGH_MPA else -ACI_MARGIN_MPA)
    return _plus(fck_mpa, -SINGLE_MARGIN_MPA)


def _initial(run: Run) -> Assessment:
    return _in_a_row(run, _plus(run.fck_mpa, INITIAL_MARGIN_MPA), single_limit_mpa(run.fck_mpa))


def _aci(run: Run) -> Assessment:
    return _in_a_row(run, run.fck_mpa, single_limit_mpa(run.fck_mpa, is_aci=True))


def _in_a_row(run: Run, mean_mpa: float, single_mpa: float) -> Assessment:
    found = Assessment(f"Mean of any {IN_A_ROW} in a row at least {mean_mpa:g} MPa", single_mpa, mean_mpa)
    found.require(run.samples, IN_A_ROW)
    for end in range(IN_A_ROW, len(run.samples) + 1):
        found.check(run.samples, end - IN_A_ROW, end, mean_mpa)
    return found


def _identity(run: Run) -> Assessment:
    """A longer run is cut into groups of six from its start, so a new result never regroups a failure."""
    few_mpa, many_mpa = (_plus(run.fck_mpa, margin) for margin in IDENTITY_MARGINS_MPA)
    count = len(run.samples)
    criteria = f"Mean of 2 to 4 results at least {few_mpa:g} MPa, and of 5 or 6 at least {many_mpa:g} MPa"
    found = Assessment(criteria, single_limit_mpa(run.fck_mpa), many_mpa if count > SMALL_GROUP else few_mpa)
    found.require(run.samples, 2)
    for start in range(0, count - 1, IDENTITY_GROUP):
        end = min(start + IDENTITY_GROUP, count)
        found.check(run.samples, start, end, many_mpa if end - start > SMALL_GROUP else few_mpa)
    if count > IDENTITY_GROUP:
        alone = " The last stands alone, and is judged as a single result." * (count % IDENTITY_GROUP == 1)
        found.notes.append(f"The results are judged in groups of {IDENTITY_GROUP}, from the first.{alone}")
    return found


def _continuous(run: Run) -> Assessment:
    criteria = f"Mean of {CONTINUOUS_RESULTS} or more results at least {run.fck_mpa:g} MPa + {SIGMA_FACTOR}σ"
    found, count = Assessment(criteria, single_limit_mpa(run.fck_mpa), None), len(run.samples)
    start = 0 if run.is_period else max(0, count - CONTINUOUS_RESULTS)
    assessed, before = run.samples[start:], [*run.earlier_mpa, *firm_values(run.samples[:start])]
    has_enough = found.require(assessed, CONTINUOUS_RESULTS)
    if len(before) < SIGMA_RESULTS:
        those = "the period" if run.is_period else f"the latest {CONTINUOUS_RESULTS}"
        found.doubts.append(f"Results before {those}: {len(before)} of the {SIGMA_RESULTS} that σ needs.")
        return found
    found.sigma_mpa = sigma = half_up(_deviation(before), 0.01)
    found.mean_limit_mpa = half_up(run.fck_mpa + SIGMA_FACTOR * sigma, STEP_MPA)
    found.criteria += f" = {found.mean_limit_mpa:g} MPa"
    found.notes.append(f"σ is {sigma:.2f} MPa, from the {len(before)} results before those assessed.")
    if not has_enough or any(one.doubt for one in assessed):
        return found
    values = firm_values(assessed)
    latest = half_up(_deviation(values[-CONTINUOUS_RESULTS:]), 0.01)
    low, high = (half_up(factor * sigma, 0.01) for factor in SIGMA_STANDS)
    spread = f"The deviation of the latest {CONTINUOUS_RESULTS} is {latest:.2f} MPa"
    if not low <= latest <= high:
        found.doubts.append(f"{spread}, outside {low:.2f} to {high:.2f}, so σ no longer stands.")
        return found
    names = f"{assessed[0].name} to {assessed[-1].name}"
    found.notes.append(f"The mean of {names} is {half_up(fmean(values)):.1f} MPa. {spread}, so σ stands.")
    found.check(run.samples, start, count, found.mean_limit_mpa)
    return found


class Rule(NamedTuple):
    label: str
    assess_means: Callable[[Run], Assessment]
    needs_history: bool = False


RULES = {
    "en206-initial": Rule("EN 206, initial production", _initial),
    "en206-continuous": Rule("EN 206, continuous production", _continuous, needs_history=True),
    "en206-identity": Rule("EN 206, identity testing", _identity),
    "aci318": Rule("ACI 318", _aci),
}


def firm_values(samples: Sequence[Sampled]) -> list[float]:
    return [one.mpa for one in samples if one.mpa is not None]


def running_mean(samples: Sequence[Sampled], place: int) -> float | None:
    """The mean of three that ends at this place, as reported."""
    values = [one.mpa for one in samples[max(0, place + 1 - IN_A_ROW) : place + 1] if one.mpa is not None]
    return half_up(fmean(values), STEP_MPA) if len(values) == IN_A_ROW else None


def chart_sigma(values_mpa: Sequence[float]) -> float | None:
    """σ as the mean moving range over d₂. A slow drift inflates that less than the standard deviation."""
    ranges = [abs(one - other) for one, other in pairwise(values_mpa)]
    return RANGE_TO_SIGMA * fmean(ranges) if ranges else None


def _plus(fck_mpa: float, margin_mpa: float) -> float:
    return round(fck_mpa + margin_mpa, 9)


def _is_below(mean_mpa: float, limit_mpa: float) -> bool:
    """Decimal rounding is slow, and matters only next to the limit."""
    return mean_mpa < limit_mpa + STEP_MPA and half_up(mean_mpa, STEP_MPA) < limit_mpa


def _deviation(values: Sequence[float]) -> float:
    mean = fmean(values)
    return math.sqrt(math.fsum((value - mean) ** 2 for value in values) / (len(values) - 1))
