"""A specimen's readings under constant load, and the forecast made from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import isfinite
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

MAX_POINTS = 100  # so that a logger's curve costs and weighs about as much as one read by hand
MATERIAL_DESCRIPTORS = ("family", "density_kg_m3", "surface", "elastic_modulus_mpa")


def thin(days: ArrayLike, values: ArrayLike) -> tuple[Floats, Floats]:
    """The readings after loading, in order of time, as two arrays of shape (n_readings,).

    More than MAX_POINTS are binned in ln t, and each bin is replaced by its medians. The bins' edges are
    spaced quadratically, so they are narrowest at the last reading, where a forecast starts.
    """
    days, values = np.asarray(days, dtype=float), np.asarray(values, dtype=float)
    usable = (days > 0) & np.isfinite(days) & np.isfinite(values)
    days, values = days[usable], values[usable]
    order = np.lexsort((values, days)) if len(days) <= MAX_POINTS else np.argsort(days, kind="stable")
    days, values = days[order], values[order]
    if len(days) <= MAX_POINTS:
        return days, values
    edges = days[-1] * (days[0] / days[-1]) ** (np.linspace(1, 0, MAX_POINTS + 1)[1:-1] ** 2)
    starts = np.setdiff1d(np.searchsorted(days, edges), [0, len(days)])
    days, values = (np.array([np.median(part) for part in np.split(a, starts)]) for a in (days, values))
    return days, values


@dataclass(frozen=True, eq=False)
class Curve:
    """Deformation against days under load, thinned. Values, limit, thickness and x0 share any one unit."""

    code: str
    product: str
    days: Floats
    values: Floats
    limit: float | None = None
    thickness: float | None = None
    x0: float | None = None
    load: float | None = None
    descriptors: Mapping[str, float | str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        days, values = thin(self.days, self.values)
        object.__setattr__(self, "days", days)
        object.__setattr__(self, "values", values)

    @property
    def bound(self) -> float | None:
        """What no forecast may pass: the lower of limit and thickness, unless a reading has passed it."""
        highest = self.values.max(initial=0)
        return min((b for b in (self.limit, self.thickness) if b and b >= highest), default=None)

    def until(self, day: float) -> Self:
        """The curve as it was known on that day."""
        known = self.days <= day
        return replace(self, days=self.days[known], values=self.values[known])

    @property
    def covariates(self) -> dict[str, float]:
        """The load and the descriptors as numbers. A category is one-hot encoded under "name=value"."""
        given: dict[str, Any] = {**self.descriptors, "load": self.load}
        one_hot = {
            f"{name}={value}": 1.0 for name, value in given.items() if isinstance(value, str) and value
        }
        return one_hot | {k: float(v) for k, v in given.items() if isinstance(v, Real) and isfinite(v)}

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {
            "days": self.days.tolist(),
            "values": self.values.tolist(),
            "descriptors": dict(self.descriptors),
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(**data)


@dataclass(frozen=True, eq=False)
class Prediction:
    """A forecast with its 90 % prediction interval. Each array has shape (n_days,)."""

    days: Floats
    ml: Floats
    lower: Floats
    upper: Floats
    learned: bool  # False: the continuation of the curve's own trend
    approximate: bool  # too few products were held out to calibrate the interval
    checked_until_days: float  # forecasts this far ahead have been compared with real readings
    unfamiliar: bool  # the curve is unlike those that the model learned from
