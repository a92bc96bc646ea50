"""A method's expanded uncertainty U, and its decision rule (ILAC-G8)."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self

from specimens.standards.reporting import reported
from specimens.standards.rounding import half_up

SIMPLE, GUARDED = "simple", "guarded"
DECISION_RULES = {SIMPLE: "Simple acceptance", GUARDED: "Guarded acceptance"}


@dataclass(frozen=True)
class Uncertainty:
    """U is `absolute`, or `percent` of the value. If both are given, the larger holds."""

    absolute: float | None
    percent: float | None
    coverage_factor: float

    @classmethod
    def stated_in(cls, limits: Mapping[str, Any]) -> Self | None:
        """Read it from a method's limits, or from a result's copy of them."""
        absolute, percent = limits.get("uncertainty"), limits.get("uncertainty_pct")
        return cls(absolute, percent, limits["coverage_factor"]) if absolute or percent else None

    def at(self, value: float) -> float:
        """U for this value, to the two significant digits that are printed and that a verdict uses."""
        unrounded = max(self.absolute or 0, abs(value) * (self.percent or 0) / 100)
        return half_up(unrounded, _second_digit(unrounded))

    def coarsened(self, step: float | None, value: float) -> float | None:
        """Return the step to report this value to, which is no finer than the last digit of U."""
        expanded = self.at(value)
        return max(step or 0, _second_digit(expanded)) if expanded else step

    def text(self, value: float, unit: str) -> str:
        expanded = self.at(value)
        return f"{reported(expanded, _second_digit(expanded))} {unit}".rstrip()


def _second_digit(number: float) -> float:
    """The place value of a number's second significant digit: 0.1 for 1.5, and 1 for 12."""
    return float(f"1e{Decimal(f'{number:.12g}').adjusted() - 1}")
