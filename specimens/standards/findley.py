"""Creep by ISO 20392, ISO 16534 and EN 1606: Findley's law, Xt = X0 + m·t^b, with t in hours.

The law is fitted by ordinary least squares of y = log10(Xt − X0) on x = log10 t. `hours` and
`deformation_mm` always have shape (n_readings,).
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

DAYS_PER_YEAR = 365
HOURS_PER_YEAR = 24 * DAYS_PER_YEAR
HORIZON_YEARS = (1, 10, 25, 50)
MAX_YEARS = 100  # the longest design life

X0_SECONDS = 60  # when the standard reads X0
X0_WINDOW_SECONDS = (30, 120)  # our tolerance: a factor of two either way
MEASURABLE_DIVISIONS = 3  # less creep than this is mostly the gauge's rounding
# Readings minutes apart can give a line so steep that m·t^b overflows. Beyond these there is no fit.
MAX_EXPONENT, MAX_LOG_M = 25, 100
MAX_LOG_HOURS = 9  # about 100,000 years, which counts as never

# Deformations are differences of decimal gauge values, so "equal" ones differ by rounding error.
ROUNDING_MM = 1e-9


@dataclass(frozen=True)
class Rules:
    """What a test method asks of a fit. A reading up to `early_tolerance_hours` early counts for its day."""

    fit_from_hours: float = 168  # day 7
    early_tolerance_hours: float = 12
    min_r2: float = 0.9
    min_test_days: float = 90
    max_extrapolation: float = 30  # the horizon over the test's length
    min_points: int = 5
    gauge_division_mm: float = 0.01
    unit: str = "mm"
    """That of every length in the fit. Strains are fitted as lengths in % of a thickness of 100."""


DEFAULT_RULES = Rules()


@dataclass(frozen=True)
class Fit:
    """A fitted law and the limits that it was judged by. `Fit(**asdict(fit))` survives JSON.

    `qx`, `qy` and `qxy` are the standard's sums of squares and products of x and y about their means.
    `left_out` counts the readings that were late enough to enter but show no creep.
    """

    x0_mm: float | None = None
    m: float | None = None
    b: float | None = None
    r2: float | None = None
    mean_x: float | None = None
    mean_y: float | None = None
    qx: float | None = None
    qy: float | None = None
    qxy: float | None = None
    points: int = 0
    left_out: int = 0
    test_days: float = 0.0
    thickness_mm: float | None = None
    flags: tuple[str, ...] = ()
    min_test_days: float = Rules.min_test_days
    max_extrapolation: float = Rules.max_extrapolation
    early_tolerance_hours: float = Rules.early_tolerance_hours

    def __post_init__(self) -> None:
        object.__setattr__(self, "flags", tuple(self.flags))  # JSON gives a list back

    def at(self, hours: ArrayLike) -> NDArray[np.float64]:
        """Total deformation in mm, never clipped; NaN without a fit."""
        t = np.asarray(hours, dtype=float)
        if self.x0_mm is None or self.m is None or self.b is None:
            return np.full(t.shape, np.nan)
        return np.asarray(self.x0_mm + self.m * np.power(t, self.b, out=np.zeros(t.shape), where=t > 0))

    @property
    def passes_thickness_hours(self) -> float | None:
        """When the curve reaches the specimen's thickness; None if not within 100,000 years."""
        if self.x0_mm is None or self.m is None or self.b is None or self.thickness_mm is None:
            return None
        if self.x0_mm >= self.thickness_mm:
            return 0.0
        if self.b <= 0:
            return None
        log_hours = math.log10((self.thickness_mm - self.x0_mm) / self.m) / self.b
        return 10**log_hours if log_hours < MAX_LOG_HOURS else None

    def days_needed(self, years: float) -> int:
        rules = Rules(min_test_days=self.min_test_days, max_extrapolation=self.max_extrapolation)
        return days_needed(years, rules)

    def has_run(self, days: float) -> bool:
        return self.test_days + self.early_tolerance_hours / 24 >= days

    def reasons(self, years: float, unit: str = "mm") -> list[str]:
        """Why the figure for this horizon is not valid; empty when it is."""
        reasons = list(self.flags)
        needed = self.days_needed(years)
        if not self.has_run(needed):
            reasons.append(
                f"A {years:g}-year figure needs {needed} days of readings; there are {int(self.test_days)}."
            )
        passes = self.passes_thickness_hours
        if passes is not None and passes <= years * HOURS_PER_YEAR:
            after_years = passes / HOURS_PER_YEAR
            when = f"{after_years:.1f} years" if passes > HOURS_PER_YEAR else f"{passes / 24:.0f} days"
            reasons.append(
                f"The curve passes the specimen's thickness of {self.thickness_mm:g} {unit} after {when}."
            )
        return reasons


@dataclass(frozen=True)
class AuditRow:
    """One line of the table from which an auditor repeats the fit. `note` says why it was not used."""

    hours: float
    deformation_mm: float
    creep_mm: float | None
    log_hours: float | None
    log_creep: float | None
    fitted_mm: float | None
    used: bool
    note: str


def named_for_unit(figures: dict[str, Any], unit: str) -> dict[str, Any]:
    """Give the strains of a `Fit` or an `AuditRow` their own names, and empty the names in mm."""
    if unit == "mm":
        return figures
    names = {
        "deformation_mm": "strain_pct",
        "creep_mm": "creep_pct",
        "fitted_mm": "fitted_pct",
        "x0_mm": "x0_pct",
    }
    strains = {names[name]: value for name, value in figures.items() if name in names}
    return {name: None if name.endswith("_mm") else value for name, value in figures.items()} | strains


def days_needed(years: float, rules: Rules = DEFAULT_RULES) -> int:
    """How long a test must run before it may be extrapolated to `years`."""
    by_ratio = math.floor(DAYS_PER_YEAR * years / rules.max_extrapolation + 0.5)
    return max(math.ceil(rules.min_test_days), by_ratio)


def x0_from(hours: ArrayLike, deformation_mm: ArrayLike) -> float | None:
    """The reading nearest to 60 s after loading, if there is one between 30 and 120 s."""
    t, x = readings(hours, deformation_mm)
    seconds = np.round(t * 3600, 3)
    near = (seconds >= X0_WINDOW_SECONDS[0]) & (seconds <= X0_WINDOW_SECONDS[1])
    return float(x[near][np.abs(seconds[near] - X0_SECONDS).argmin()]) if near.any() else None


def fit(
    hours: ArrayLike,
    deformation_mm: ArrayLike,
    x0_mm: float | None,
    rules: Rules = DEFAULT_RULES,
    thickness_mm: float | None = None,
) -> Fit:
    """Fit the law by least squares in log-log. Poor data gives flags, never an exception."""
    t, x = readings(hours, deformation_mm)
    result = Fit(
        x0_mm=_finite_or_none(x0_mm),
        test_days=float(t.max(initial=0)) / 24,
        thickness_mm=_finite_or_none(thickness_mm),
        min_test_days=rules.min_test_days,
        max_extrapolation=rules.max_extrapolation,
        early_tolerance_hours=rules.early_tolerance_hours,
    )
    if result.x0_mm is None:
        return replace(result, flags=("There is no fit without X0, the reading 60 s after loading.",))

    creep = x - result.x0_mm
    in_window = _in_fit_window(t, rules)
    used = in_window & (creep > ROUNDING_MM)
    result = replace(result, points=int(used.sum()), left_out=int((in_window & ~used).sum()))
    result = _least_squares(result, np.log10(t[used]), np.log10(creep[used]))
    return replace(result, flags=_flags(result, creep[in_window], rules))


def table(
    hours: ArrayLike, deformation_mm: ArrayLike, result: Fit, rules: Rules = DEFAULT_RULES
) -> list[AuditRow]:
    """Every reading, in time order, with what the fit made of it."""
    t, x = readings(hours, deformation_mm)
    rows = []
    for hour, value, in_window, fitted in zip(
        t.tolist(), x.tolist(), _in_fit_window(t, rules), result.at(t).tolist(), strict=True
    ):
        creep = None if result.x0_mm is None else value - result.x0_mm
        log_creep = math.log10(creep) if creep is not None and creep > ROUNDING_MM else None
        if creep is None:
            note = "no X0"
        elif not in_window:
            note = f"before day {rules.fit_from_hours / 24:g}"
        else:
            note = "no creep" if log_creep is None else ""
        log_hours = math.log10(hour) if hour > 0 else None
        rows.append(
            AuditRow(hour, value, creep, log_hours, log_creep, _finite_or_none(fitted), not note, note)
        )
    return rows


def readings(hours: ArrayLike, deformation_mm: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The pairs in which both are numbers, in time order."""
    t, x = np.asarray(hours, dtype=float), np.asarray(deformation_mm, dtype=float)
    known = np.isfinite(t) & np.isfinite(x)
    order = np.argsort(t[known], kind="stable")
    return t[known][order], x[known][order]


def _finite_or_none(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None


def _in_fit_window(t: NDArray[np.float64], rules: Rules) -> NDArray[np.bool_]:
    """The day-7 reading and all after it. Only the one nearest to day 7 may be early, not a logged run."""
    start = rules.fit_from_hours
    if t.size:
        nearest = t[np.abs(t - start).argmin()]
        if start - rules.early_tolerance_hours <= nearest < start:
            start = nearest
    return (t >= start) & (t > 0)


def _least_squares(result: Fit, x: NDArray[np.float64], y: NDArray[np.float64]) -> Fit:
    """`result` with the regression of y on x added; unchanged if the points determine no line."""
    if x.size < 2 or np.ptp(x) == 0:
        return result
    mean_x, mean_y = float(x.mean()), float(y.mean())
    dx = x - mean_x
    dy = y - mean_y if np.ptp(y) > ROUNDING_MM else np.zeros(y.size)
    qx, qy, qxy = float((dx * dx).sum()), float((dy * dy).sum()), float((dx * dy).sum())
    m, b, r2 = law_from_sums(mean_x, mean_y, qx, qy, qxy)
    if m is None:
        return result
    return replace(result, m=m, b=b, r2=r2, mean_x=mean_x, mean_y=mean_y, qx=qx, qy=qy, qxy=qxy)


def law_from_sums(
    mean_x: float, mean_y: float, qx: float, qy: float, qxy: float
) -> tuple[float | None, float, float]:
    """Returns m, b and r²: b = Qxy / Qx, log10 m = mean y − b · mean x, and r² = Qxy² / (Qx · Qy).

    m is None if the law would overflow.
    """
    b = qxy / qx
    log_m = mean_y - b * mean_x
    r2 = min(1.0, b * qxy / qy) if qy > 0 else 0.0
    return (10**log_m if abs(b) < MAX_EXPONENT and abs(log_m) < MAX_LOG_M else None), b, r2


def _flags(result: Fit, creep_mm: NDArray[np.float64], rules: Rules) -> tuple[str, ...]:
    """Why the fit is not valid at any horizon. `creep_mm` holds Xt − X0 of the readings in the window."""
    flags = []
    measurable_mm = MEASURABLE_DIVISIONS * rules.gauge_division_mm
    if creep_mm.size and creep_mm.max() < measurable_mm - ROUNDING_MM:
        flags.append(
            "There is no measurable creep: it is under three gauge divisions "
            f"({measurable_mm:g} {rules.unit})."
        )
    if result.b is None or result.r2 is None:
        day = rules.fit_from_hours / 24
        return (*flags, f"There is no fit yet: it needs creep on two different days, from day {day:g} on.")
    if result.points < rules.min_points:
        flags.append(f"The fit has only {result.points} points; it needs {rules.min_points}.")
    if result.r2 < rules.min_r2:
        flags.append(f"r² is {math.floor(result.r2 * 1000) / 1000:.3f}, below {rules.min_r2:g}.")
    if result.b <= 0:
        flags.append(f"The exponent b is {result.b:.3f}: the fitted creep does not grow.")
    if result.b >= 1:
        flags.append(f"The exponent b is {result.b:.3f}: the fitted creep never slows down.")
    return tuple(flags)
