"""The stress that a product can carry: where its isochronous curve, strain against stress, meets a limit."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, TypeVar

T = TypeVar("T")

# One force gives slightly different stresses on specimens of slightly different areas.
SAME_STRESS_SHARE = 0.05


class Point(NamedTuple):
    stress_kpa: float
    strain_pct: float


@dataclass(frozen=True)
class Allowable:
    stress_kpa: float | None = None
    at_least: bool = False
    """No higher stress gives a figure, so the limit was not reached."""
    reasons: tuple[str, ...] = ()
    """Why there is no figure, or what qualifies it."""

    def noting(self, *reasons: str) -> "Allowable":
        return replace(self, reasons=self.reasons + reasons)


def meets(strain_pct: float, limit_pct: float) -> bool:
    """A strain is judged as it is reported, to two decimals."""
    return round(strain_pct, 2) <= limit_pct


def by_stress(items: Iterable[T], stress_kpa: Callable[[T], float]) -> list[list[T]]:
    """Group what was tested at one stress, from the lowest stress up."""
    groups: list[list[T]] = []
    for item in sorted(items, key=stress_kpa):
        if groups and stress_kpa(item) <= (1 + SAME_STRESS_SHARE) * stress_kpa(groups[-1][0]):
            groups[-1].append(item)
        else:
            groups.append([item])
    return groups


def isochrone(points: Iterable[Point]) -> list[Point]:
    """One point for each stress. The worst set counts, since a mean could hide one that misses the limit."""
    groups = by_stress(points, lambda point: point.stress_kpa)
    return [Point(group[0].stress_kpa, max(point.strain_pct for point in group)) for group in groups]


def allowable(points: Iterable[Point], limit_pct: float, failed_kpa: float | None = None) -> Allowable:
    """Interpolate in a straight line to the first crossing of the limit, and never extrapolate.

    `failed_kpa` is a stress that gave no point but is known to be too high, as after a collapse.
    """
    curve = isochrone(points)
    found = _first_crossing(curve, limit_pct)
    if failed_kpa and found.stress_kpa:
        safe_kpa = failed_kpa / (1 + SAME_STRESS_SHARE)
        reached_kpa = safe_kpa if found.at_least else failed_kpa
        if found.stress_kpa >= reached_kpa:
            below = _first_crossing([point for point in curve if point.stress_kpa < safe_kpa], limit_pct)
            reason = f"A set failed at {failed_kpa:.1f} kPa, so only lower stresses count."
            found = Allowable(below.stress_kpa, below.at_least, (reason,))
    return found.noting(
        *(
            f"Strain does not rise with stress from {low.stress_kpa:.1f} to {high.stress_kpa:.1f} kPa, "
            "so the figure stops at the first crossing of the limit."
            for low, high in pairwise(curve)
            if high.strain_pct <= low.strain_pct
        )
    )


def _first_crossing(curve: list[Point], limit_pct: float) -> Allowable:
    if not curve:
        return Allowable(reasons=("No set gives a figure for this horizon.",))
    if not meets(curve[0].strain_pct, limit_pct):
        reason = (
            f"The lowest stress with a figure, {curve[0].stress_kpa:.1f} kPa, already gives "
            f"{curve[0].strain_pct:.2f} %. Test a lower one."
        )
        return Allowable(reasons=(reason,))
    for low, high in pairwise(curve):
        if not meets(high.strain_pct, limit_pct):
            share = (limit_pct - low.strain_pct) / (high.strain_pct - low.strain_pct)
            return Allowable(low.stress_kpa + min(max(share, 0), 1) * (high.stress_kpa - low.stress_kpa))
    reason = f"The highest stress with a figure, {curve[-1].stress_kpa:.1f} kPa, still meets the limit."
    return Allowable(curve[-1].stress_kpa, True, (reason,))
