"""What a set of results comes to, and whether it meets a specification."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from specimens.standards.rounding import half_up
from specimens.standards.uncertainty import Uncertainty

MAX_RANGE_PCT = 15.0  # of the mean; the default for a set of compression tests


@dataclass(frozen=True)
class Summary:
    """Descriptive statistics of a set, unrounded.

    `deviation` is the sample standard deviation, which needs two results. `range_pct` is the range over the
    mean.
    """

    count: int
    mean: float
    deviation: float | None
    lowest: float
    highest: float
    range_pct: float | None
    flags: tuple[str, ...]


class Outcome(StrEnum):
    """From worst to best, in the words that pages, reports and exports use."""

    FAILS = "Fails"
    CONDITIONAL_FAIL = "Conditional fail"
    NONE = "No verdict"
    CONDITIONAL_PASS = "Conditional pass"
    PASSES = "Passes"

    @property
    def passed(self) -> bool | None:
        """A conditional outcome is neither."""
        return {Outcome.PASSES: True, Outcome.FAILS: False}.get(self)

    @property
    def misses_limit(self) -> bool:
        return self in (Outcome.FAILS, Outcome.CONDITIONAL_FAIL)

    @property
    def key(self) -> str | None:
        """As the API spells it."""
        return None if self is Outcome.NONE else self.lower()

    @property
    def tone(self) -> str:
        """The colour of its badge."""
        return {Outcome.PASSES: "good", Outcome.FAILS: "bad", Outcome.NONE: "wait"}.get(self, "warn")


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    rule: str
    reasons: tuple[str, ...]
    """Why it is not a pass."""

    @property
    def passed(self) -> bool | None:
        return self.outcome.passed


def summarise(values: Sequence[float], max_range_pct: float | None = MAX_RANGE_PCT) -> Summary | None:
    """A wide range is flagged, and no result is dropped. None for an empty set."""
    if not values:
        return None
    mean, lowest, highest = statistics.fmean(values), min(values), max(values)
    range_pct = 100 * (highest - lowest) / abs(mean) if mean else None
    flags = []
    if range_pct is not None and max_range_pct is not None and round(range_pct, 9) > max_range_pct:
        shown = half_up(range_pct, 1 if range_pct >= max_range_pct + 1 else 0.01)
        flags.append(f"The range is {shown:g} % of the mean, above {max_range_pct:g} %.")
    deviation = statistics.stdev(values) if len(values) > 1 else None
    return Summary(len(values), mean, deviation, lowest, highest, range_pct, tuple(flags))


def judge(
    values: Sequence[float],
    *,
    min_mean: float | None = None,
    min_single: float | None = None,
    max_mean: float | None = None,
    max_single: float | None = None,
    at_age: Sequence[tuple[float, float]] = (),
    lower_bounds: Sequence[float] = (),
    missing: Sequence[str] = (),
    min_count: int = 1,
    step: float | None = 0.1,
    unit: str = "MPa",
    guard: Uncertainty | None = None,
) -> Verdict:
    """Compare the figures as they are reported, rounded to `step`, so that a reader can check the verdict.

    `at_age` has the least and the most that each of the values would have been at the limit's age.
    `lower_bounds` are further results, whose true values may be any amount higher. A limit is met or missed
    only if it is so whatever they are. While any evidence is `missing`, there is no verdict.

    With a `guard`, acceptance is guarded: a figure that is nearer to its limit than U is conditional.
    """
    limits: list[tuple[str, str, float | None, Callable[[Sequence[float]], float]]] = [
        ("mean", "at least", min_mean, statistics.fmean),
        ("lowest result", "at least", min_single, min),
        ("mean", "at most", max_mean, statistics.fmean),
        ("highest result", "at most", max_single, max),
    ]
    spans = [*(at_age or zip(values, values, strict=True)), *((one, math.inf) for one in lower_bounds)]
    least, most, measured = [low for low, _ in spans], [high for _, high in spans], [*values, *lower_bounds]
    rules, findings = [], []
    for name, side, limit, figure_of in limits:
        if limit is None:
            continue
        demand = f"{side} {limit:g} {unit}".rstrip()
        rules.append(f"{name} {demand}")
        if not least:
            continue
        low, high, found = (half_up(figure_of(ends), step or 1e-12) for ends in (least, most, measured))
        aside = "" if lower_bounds else at_age_text(low, high)
        best, worst, sign = (high, low, 1) if side == "at least" else (low, high, -1)
        band = guard.at(low) if guard else 0
        within = f", within U = {guard.text(low, unit)} of the limit" if guard else ""
        if sign * (best - limit) < 0:
            is_close = round(abs(best - limit), 9) < band
            text = f"The {name} is {found:g}{aside} and must be {demand}{within * is_close}."
            findings.append((Outcome.CONDITIONAL_FAIL if is_close else Outcome.FAILS, text))
        elif sign * (worst - limit) < 0:
            text = (
                f"The {name} is {found:g}{aside or ' or more'}, which does not show whether it is {demand}."
            )
            findings.append((Outcome.NONE, text))
        elif round(abs(worst - limit), 9) < band:
            findings.append((Outcome.CONDITIONAL_PASS, f"The {name} is {found:g}{aside}{within}."))
    if not rules:
        return Verdict(Outcome.NONE, "", ("No limit is specified.",))
    rule = ", ".join(rules)
    if missing:
        return Verdict(Outcome.NONE, rule, tuple(missing))
    if len(least) < (needed := max(min_count, 1)):
        too_few = f"Valid results: {len(least)} of the {needed} that a verdict needs."
        return Verdict(Outcome.NONE, rule, (too_few,))
    outcome, reasons = worst_of(findings)
    return Verdict(outcome, rule, reasons)


def at_age_text(least: float, most: float) -> str:
    return f" ({least:g} to {most:g} at the specified age)" * (least != most)


def worst_of(findings: Sequence[tuple[Outcome, str]]) -> tuple[Outcome, tuple[str, ...]]:
    """Return the worst outcome, with the texts of those that have it. With no findings, it is a pass."""
    worst = min((outcome for outcome, _ in findings), key=list(Outcome).index, default=Outcome.PASSES)
    return worst, tuple(text for outcome, text in findings if outcome is worst)
