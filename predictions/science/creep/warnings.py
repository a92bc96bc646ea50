"""What a person should be told about a curve and its forecast."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from predictions.science.creep.curves import Curve, Floats, Prediction
from predictions.science.creep.trend import trend
from specimens.standards import plausibility
from specimens.standards.findley import DAYS_PER_YEAR

# The edges of two equal, adjacent windows, as shares of a test's length: its last thirds, and its last 15 %.
WINDOWS = np.array([[1 / 3, 2 / 3, 1], [0.7, 0.85, 1]])
MIN_READINGS = 4  # one more than the edges that are interpolated
# The later window must outrun the earlier by the larger of these multiples of the noise and of the gauge's
# resolution, plus this share of the curve's scale. Empirical.
NOISE_MULTIPLE, RESOLUTION_MULTIPLE, SCALE_SHARE = 8, 2, 0.015


@dataclass(frozen=True)
class Notice:
    kind: str  # The name of the function below that gives it, or may_cross_limit.
    message: str
    day: float | None = None


def notices(
    curve: Curve,
    prediction: Prediction,
    iso: ArrayLike | None = None,
    deformation_limit: float | None = None,
    unit: str = "mm",
    life_days: float = np.inf,
) -> list[Notice]:
    """`iso` holds the standard's figures on the prediction's days, NaN where it has none.

    The deformation limit applies for `life_days`.
    """
    found = (
        limit_lifted(curve, unit),
        speeding_up(curve),
        crosses_limit(curve, prediction, deformation_limit, unit, life_days) if deformation_limit else None,
        None if iso is None else disagreement(curve, prediction, np.asarray(iso, dtype=float), unit),
        unfamiliar(prediction),
    )
    return [notice for notice in found if notice]


def fell(days: Floats, values: Floats, gauge_division: float, unit: str = "mm") -> Notice | None:
    """Takes every reading under constant load, in order of time: thinning would hide a single fall."""
    fallen = plausibility.falls(values, gauge_division)
    if not fallen.any():
        return None
    day, depth = float(days[fallen][0]), (np.maximum.accumulate(values) - values).max()
    return Notice(
        "fell",
        f"The deformation fell under constant load, by up to {depth:.2f} {unit}, first on {_when(day)}. "
        "The readings are kept, and enter both forecasts. Check the gauge, the load and the room's climate; "
        "correct or void a reading only if it is a mistake.",
        day,
    )


def limit_lifted(curve: Curve, unit: str = "mm") -> Notice | None:
    passed = min((b for b in (curve.limit, curve.thickness) if b), default=np.inf)
    if curve.values.max(initial=0) <= passed:
        return None
    return Notice(
        "limit_lifted",
        f"A reading of {curve.values.max():g} {unit} is past the limit of {passed:g} {unit}, so the forecast "
        "no longer keeps to that limit. Check the reading and the limit.",
        float(curve.days[np.argmax(curve.values > passed)]),
    )


def speeding_up(curve: Curve) -> Notice | None:
    """Detects tertiary creep. The creep rate normally falls with time, so a rising one may end in failure."""
    if len(curve.days) < MIN_READINGS:
        return None
    unlimited = Curve(curve.code, curve.product, curve.days, curve.values)
    now = trend(unlimited, np.array([len(curve.days) - 1]))
    scatter = max(NOISE_MULTIPLE * now.noise[0], RESOLUTION_MULTIPLE * _resolution(curve.values))
    for days in WINDOWS * curve.days[-1]:
        earlier, latest = np.diff(np.interp(days, curve.days, curve.values))
        if days[0] >= curve.days[0] and latest - max(earlier, 0) > scatter + SCALE_SHARE * now.scale[0]:
            return Notice(
                "speeding_up",
                f"Creep has been speeding up since about {_when(days[1])}, so forecasts may be too low. "
                "Check the specimen, its load and the room's climate.",
                float(days[1]),
            )
    return None


def _resolution(values: Floats) -> float:
    """The smallest step, if equal readings show a gauge so coarse that its steps look like acceleration."""
    distinct = np.unique(values)
    return float(np.diff(distinct).min()) if 2 < len(distinct) < len(values) else 0


def crosses_limit(
    curve: Curve, prediction: Prediction, limit: float, unit: str = "mm", life_days: float = np.inf
) -> Notice | None:
    name = f"the deformation limit of {limit:g} {unit}"
    if curve.values[-1] >= limit and (reached := crossing_day(curve.days, curve.values, limit)):
        return Notice("crosses_limit", f"The readings had reached {name} by about {_when(reached)}.", reached)
    likely, earliest = (crossing_day(prediction.days, a, limit) for a in (prediction.ml, prediction.upper))
    if earliest is None or earliest > life_days:
        return None
    # The last reading is within the limit, so no forecast may date the crossing before it.
    earliest = max(earliest, float(curve.days[-1]))
    if likely is None or likely > life_days:
        name += " for the design life" if likely else ""
        message = f"The ML forecast stays under {name}, but its band reaches it at about {_when(earliest)}."
        return Notice("may_cross_limit", message, earliest)
    likely = max(likely, earliest)
    message = f"The ML forecast reaches {name} at about {_when(likely)}; its band does at {_when(earliest)}."
    return Notice("crosses_limit", message, likely)


def crossing_day(days: Floats, values: Floats, limit: float) -> float | None:
    """When values on rising days first reach the limit, interpolated in log time."""
    reached = np.flatnonzero(values >= limit)
    if not len(reached):
        return None
    around = slice(max(reached[0] - 1, 0), reached[0] + 1)
    return float(np.exp(np.interp(limit, values[around], np.log(days[around]))))


def disagreement(curve: Curve, prediction: Prediction, iso: Floats, unit: str = "mm") -> Notice | None:
    """The first day, from twice the test's length on, on which the ISO figure is outside the ML interval."""
    # Close to the last reading the band is so narrow that any fitted law misses it.
    ahead = prediction.days >= 2 * curve.days[-1]
    outside = np.flatnonzero(ahead & ((iso < prediction.lower) | (iso > prediction.upper)))
    if not len(outside):
        return None
    at = outside[0]
    return Notice(
        "disagreement",
        f"At {_when(prediction.days[at])} the ISO figure, {iso[at]:.2f} {unit}, leaves the ML band of "
        f"{prediction.lower[at]:.2f} to {prediction.upper[at]:.2f} {unit}. The ML figure is only "
        "advice; a longer test would show which is right.",
        float(prediction.days[at]),
    )


def unfamiliar(prediction: Prediction) -> Notice | None:
    message = "This curve is unlike any that the model learned from, so its ML band may be too narrow."
    return Notice("unfamiliar", message) if prediction.unfamiliar else None


def _when(day: float) -> str:
    if day >= 2 * DAYS_PER_YEAR:
        return f"{day / DAYS_PER_YEAR:.1f} years"
    return f"day {day:.0f}" if day >= 10 else f"day {day:.2g}"
