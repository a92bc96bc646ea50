"""The standard's reported result: the mean creep curve of a set of replicates, and its fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from specimens.standards import findley, schedules

Readings = tuple[NDArray[np.float64], NDArray[np.float64]]  # hours and mm, each of shape (n_readings,)

# Replicates are loaded and read one after the other, so one round's elapsed times differ a little: by up
# to the larger of this share and these hours, but never by over half the elapsed time. Heuristic.
SAME_ROUND_SHARE = 0.005
SAME_ROUND_HOURS = 1.0
# More readings than this to each scheduled time come from a logger, whose late ones would outweigh the rest.
LOGGER_READINGS_PER_TIME = 3
MAX_SHIFT_SHARE = 0.1  # a scheduled time may move by this share of itself to meet the readings; heuristic


@dataclass(frozen=True)
class Replicate:
    """One specimen's readings under constant load."""

    name: str
    hours: ArrayLike
    deformation_mm: ArrayLike
    x0_mm: float | None
    thickness_mm: float | None = None
    collapsed: bool = False
    void: bool = False
    in_other_unit: bool = False


@dataclass(frozen=True)
class MeanCurve:
    """`notes` say who was left out and what was interpolated; they belong beside the result."""

    hours: NDArray[np.float64]
    deformation_mm: NDArray[np.float64]
    fit: findley.Fit
    used: tuple[str, ...]
    left_out: tuple[str, ...]
    interpolated: bool
    notes: tuple[str, ...]


def mean_curve(
    replicates: Sequence[Replicate],
    schedule: Sequence[float] = schedules.STANDARD,
    rules: findley.Rules = findley.DEFAULT_RULES,
    replicates_needed: int = 3,
) -> MeanCurve:
    """Average over the time that all replicates share, so the mean never jumps when one joins or leaves."""
    members, curves, left_out, notes = [], [], [], []
    for replicate in replicates:
        t, x = findley.readings(replicate.hours, replicate.deformation_mm)
        if reason := _why_left_out(replicate, t):
            left_out.append(replicate.name)
            notes.append(f"{replicate.name} is left out of the whole mean: {reason}.")
        else:
            members.append(replicate)
            curves.append((t[t > 0], x[t > 0]))
    if not members:
        no_fit = findley.Fit(flags=("There is no fit: no specimen of the set can enter the mean.",))
        return MeanCurve(np.empty(0), np.empty(0), no_fit, (), tuple(left_out), False, tuple(notes))
    if len(members) < replicates_needed:
        notes.append(
            f"The mean is of {len(members)} of the {replicates_needed} specimens that the method asks for."
        )

    ends = sorted((float(t[-1]), member.name) for member, (t, _) in zip(members, curves, strict=True))
    end_hours, shortest = ends[0]
    if ends[-1][0] > end_hours + 24:
        notes.append(f"The mean ends on day {end_hours / 24:.0f}, with the last reading of {shortest}.")
    scheduled = _scheduled_times(curves, schedule, rules)
    rounds = _mean_of_rounds(curves, LOGGER_READINGS_PER_TIME * max(scheduled.size, len(schedule)))
    hours, deformation_mm = rounds or _interpolated_mean(scheduled, curves)
    thicknesses = [member.thickness_mm for member in members if member.thickness_mm is not None]
    fit = findley.fit(
        hours,
        deformation_mm,
        float(np.array([member.x0_mm for member in members]).mean()),
        rules,
        float(np.mean(thicknesses)) if len(thicknesses) == len(members) else None,
    )
    if rounds is None:
        notes.append("Each specimen's readings are interpolated in log time to the scheduled times.")
        fit = replace(fit, test_days=end_hours / 24, flags=fit.flags + _sparse_flags(members, fit, rules))
    used = tuple(member.name for member in members)
    return MeanCurve(hours, deformation_mm, fit, used, tuple(left_out), rounds is None, tuple(notes))


def _why_left_out(replicate: Replicate, hours: NDArray[np.float64]) -> str:
    if replicate.void:
        return "its test is void"
    if replicate.collapsed:
        return "it collapsed"
    if replicate.in_other_unit:
        return "it is read as strain, and the others in mm"
    if not (hours > 0).any():
        return "it has no readings"
    return "it has no X0" if replicate.x0_mm is None else ""


def _scheduled_times(
    curves: list[Readings], schedule: Sequence[float], rules: findley.Rules
) -> NDArray[np.float64]:
    """The scheduled times that every curve spans. One that is just missed moves to the curves' edge."""
    start, end = max(t[0] for t, _ in curves), min(t[-1] for t, _ in curves)
    if start > end:
        return np.empty(0)
    hours = np.array(schedules.times(schedule, end + rules.early_tolerance_hours))
    reached = hours.clip(start, end)
    tolerance_hours = np.minimum(rules.early_tolerance_hours, MAX_SHIFT_SHARE * hours)
    return np.unique(reached[np.abs(reached - hours) <= tolerance_hours])


def _mean_of_rounds(curves: list[Readings], max_readings: int) -> Readings | None:
    """The mean of each round of readings; None unless the replicates were read together and by hand."""
    shared = min(t.size for t, _ in curves)
    hours = np.array([t[:shared] for t, _ in curves])
    mean_hours = hours.mean(axis=0)
    tolerance_hours = np.maximum(SAME_ROUND_SHARE * mean_hours, np.minimum(SAME_ROUND_HOURS, mean_hours / 2))
    if shared > max_readings or (np.ptp(hours, axis=0) > tolerance_hours).any():
        return None
    return mean_hours, np.mean([x[:shared] for _, x in curves], axis=0)


def _interpolated_mean(hours: NDArray[np.float64], curves: list[Readings]) -> Readings:
    """The mean of the curves, each interpolated linearly in ln t to `hours`."""
    return hours, np.mean([np.interp(np.log(hours), np.log(t), x) for t, x in curves], axis=0)


def _sparse_flags(members: list[Replicate], fit: findley.Fit, rules: findley.Rules) -> tuple[str, ...]:
    """Interpolation must not turn two readings into a dozen points on a perfect line."""
    if fit.points < rules.min_points:
        return ()
    own_fits = {one.name: findley.fit(one.hours, one.deformation_mm, one.x0_mm, rules) for one in members}
    return tuple(
        f"{name} has only {own.points + own.left_out} readings to fit; it needs {rules.min_points}."
        for name, own in own_fits.items()
        if own.points + own.left_out < rules.min_points
    )
