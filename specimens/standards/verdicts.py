"""What a set of results comes to, and whether it meets a specification."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from specimens.standards.rounding import half_up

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


@dataclass(frozen=True)
class Verdict:
    """`passed` is None when there is no limit, or the results do not decide. `reasons` then say why."""

    passed: bool | None
    rule: str
    reasons: tuple[str, ...]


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
    lower_bounds: Sequence[float] = (),
    missing: Sequence[str] = (),
    min_count: int = 1,
    step: float | None = 0.1,
    unit: str = "MPa",
) -> Verdict:
    """Compare the figures as they are reported, rounded to `step`, so that a reader can check the verdict.

    `lower_bounds` are further results, whose true values may be any amount higher. A limit is met or missed
    only if it is so whatever they are. While any evidence is `missing`, there is no verdict.
    """
    limits: list[tuple[str, str, float | None, Callable[[Sequence[float]], float]]] = [
        ("mean", "at least", min_mean, statistics.fmean),
        ("lowest result", "at least", min_single, min),
        ("mean", "at most", max_mean, statistics.fmean),
        ("highest result", "at most", max_single, max),
    ]
    least, most = [*values, *lower_bounds], [*values, *[math.inf] * len(lower_bounds)]
    rules, failures, doubts = [], [], []
    for name, side, limit, figure_of in limits:
        if limit is None:
            continue
        demand = f"{side} {limit:g} {unit}".rstrip()
        rules.append(f"{name} {demand}")
        if not least:
            continue
        low, high = (half_up(figure_of(ends), step or 1e-12) for ends in (least, most))
        best, worst = (high, low) if side == "at least" else (low, high)
        if not _meets(best, side, limit):
            failures.append(f"The {name} is {best:g} and must be {demand}.")
        elif not _meets(worst, side, limit):
            doubts.append(f"The {name} is {low:g} or more, which does not show whether it is {demand}.")
    if not rules:
        return Verdict(None, "", ("No limit is specified.",))
    rule = ", ".join(rules)
    if missing:
        return Verdict(None, rule, tuple(missing))
    if len(least) < (needed := max(min_count, 1)):
        return Verdict(None, rule, (f"Valid results: {len(least)} of the {needed} that a verdict needs.",))
    if failures:
        return Verdict(False, rule, tuple(failures))
    return Verdict(None if doubts else True, rule, tuple(doubts))


def _meets(figure: float, side: str, limit: float) -> bool:
    return figure >= limit if side == "at least" else figure <= limit
