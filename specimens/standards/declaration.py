"""The creep level that a maker of EPS or XPS may declare: CC(i1/i2/years)stress."""

from dataclasses import dataclass, replace

from specimens.standards import rounding
from specimens.standards.findley import HOURS_PER_YEAR, Fit

DECLARED_YEARS = (10, 25, 50)
LEVEL_STEP_PCT = 0.5  # i1, the total deformation, and i2, the creep, are rounded up to this


@dataclass(frozen=True)
class Declaration:
    """The percentages are of the initial thickness, before rounding up."""

    total_pct: float
    creep_pct: float
    years: int
    stress_kpa: float

    @property
    def code(self) -> str:
        i1, i2 = (rounding.up(pct, LEVEL_STEP_PCT) for pct in (self.total_pct, self.creep_pct))
        return f"CC({i1:g}/{i2:g}/{self.years}){rounding.half_up(self.stress_kpa):g}".replace(".", ",")


def longest_years(fit: Fit) -> int | None:
    """The longest horizon for which the fit is valid today."""
    return max((years for years in DECLARED_YEARS if not fit.reasons(years)), default=None)


def next_horizon(fit: Fit) -> tuple[int, int] | None:
    """The next horizon that only the test's length stands in the way of, and the test day that allows it."""
    for years in DECLARED_YEARS:
        day = fit.days_needed(years)
        if not fit.has_run(day):
            return None if replace(fit, test_days=day).reasons(years) else (years, day)
    return None


def declare(fit: Fit, stress_kpa: float, years: int | None = None) -> Declaration | None:
    """The declaration for `years`, or else for the longest valid horizon.

    None when the fit has no thickness or is not valid that far, which `fit.reasons` explains.
    """
    years = years or longest_years(fit)
    if years is None or fit.reasons(years) or fit.x0_mm is None or not fit.thickness_mm:
        return None
    total_mm = float(fit.at(years * HOURS_PER_YEAR))
    total_pct, creep_pct = (100 * mm / fit.thickness_mm for mm in (total_mm, total_mm - fit.x0_mm))
    return Declaration(total_pct, creep_pct, years, stress_kpa)
