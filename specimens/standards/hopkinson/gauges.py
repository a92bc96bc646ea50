"""One gauge's record, and the faults that spoil it."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from specimens.standards.hopkinson.bar import ShotError

Window = tuple[float, float]

MIN_QUIET_SAMPLES = 2  # the fewest that have a standard deviation
MIN_PULSE_SAMPLES = 8  # heuristic
# Samples are missing where a gap is over both this many intervals and this share of the pulse. Heuristic.
MAX_GAP_INTERVALS, MAX_GAP_SHARE = 3, 0.02
# A flat top is clipped if it outlasts the longest flat run at rest by this factor, and this share of the
# pulse. A digitiser that shows only two levels at rest can hold one for long by chance. Heuristic.
CLIP_FACTOR, TWO_LEVEL_CLIP_FACTOR, MIN_CLIP_SHARE = 3, 20, 0.01


@dataclass(frozen=True)
class Gauge:
    """Strain against time, both of shape (n_samples,).

    `noise` is the standard deviation at rest, which is known once the gauge is `zeroed`.
    """

    name: str
    time_s: NDArray[np.float64]
    strain: NDArray[np.float64]
    noise: float = 0.0

    @classmethod
    def read(cls, name: str, time_s: ArrayLike, values: ArrayLike, strain_per_unit: float) -> "Gauge":
        t, y = np.asarray(time_s, dtype=float), np.asarray(values, dtype=float)
        known = np.isfinite(t) & np.isfinite(y)
        t, y = t[known], y[known]
        if t.size < 4 * MIN_PULSE_SAMPLES:
            raise ShotError(f"The {name} gauge has {t.size} samples, too few to hold a pulse.")
        if (np.diff(t) < 0).any() or t[0] == t[-1]:
            raise ShotError(
                "The trace's time does not rise. Its columns are time and the two gauges, in order."
            )
        return cls(name, t, y * strain_per_unit)

    @property
    def interval_s(self) -> float:
        return float(self.time_s[-1] - self.time_s[0]) / (self.time_s.size - 1)

    @property
    def mean_abs_difference(self) -> float:
        """Of successive samples: an estimate of the noise that needs no quiet stretch."""
        return float(np.abs(np.diff(self.strain)).mean())

    def within(self, window: Window) -> "Gauge":
        part = slice(self.time_s.searchsorted(window[0]), self.time_s.searchsorted(window[1], "right"))
        return replace(self, time_s=self.time_s[part], strain=self.strain[part])

    def zeroed(self, quiet: Window) -> "Gauge":
        """Baseline correction: the strain less its winsorised mean over the `quiet` window."""
        rest = self.within(quiet).strain
        if rest.size < MIN_QUIET_SAMPLES:
            raise ShotError(
                f"The {self.name} gauge has no quiet stretch before its pulse to take the zero from. "
                "Record more before the trigger."
            )
        # The trigger often leaves a spike, so clip at one interdecile range beyond the deciles.
        low, high = np.percentile(rest, [10, 90])
        rest = rest.clip(low - (high - low), high + (high - low))
        return replace(self, strain=self.strain - rest.mean(), noise=float(rest.std()))

    def smoothed(self, step_s: float) -> "Gauge":
        """Downsampled to medians of blocks of about `step_s`, and then filtered by a running median of three.

        Neither spikes nor the sampling rate then matter.
        """
        size = max(1, int(step_s / self.interval_s))
        whole = self.time_s.size // size * size
        blocks = np.median(self.strain[:whole].reshape(-1, size), axis=1)
        strain = np.median(sliding_window_view(np.pad(blocks, 1, "reflect"), 3), axis=1)
        return replace(self, time_s=self.time_s[:whole].reshape(-1, size).mean(axis=1), strain=strain)

    def bin_means(self, edges_s: NDArray[np.float64]) -> NDArray[np.float64]:
        """The mean strain between successive edges, by the trapezoidal rule. Shape (n_edges − 1,)."""
        areas = np.diff(self.time_s) * (self.strain[1:] + self.strain[:-1]) / 2
        integral = np.concatenate([[0], areas.cumsum()])
        return np.diff(np.interp(edges_s, self.time_s, integral)) / np.diff(edges_s)


def check_pulse(name: str, gauge: Gauge, window: Window, quiet: Window) -> None:
    """Refuse a pulse that was not recorded whole."""
    pulse, length_s = gauge.within(window), window[1] - window[0]
    if pulse.time_s.size < MIN_PULSE_SAMPLES:
        raise ShotError(f"The {name} pulse has {pulse.time_s.size} samples, too few to measure its energy.")
    gaps_s = np.diff(pulse.time_s, prepend=window[0], append=window[1])
    if gaps_s.max() > max(MAX_GAP_INTERVALS * gauge.interval_s, MAX_GAP_SHARE * length_s):
        raise ShotError(
            f"Samples are missing in the {name} pulse. It may be clipped by the recorder's range."
        )
    if _is_clipped(pulse.strain, gauge.strain, gauge.within(quiet).strain):
        raise ShotError(
            f"The {name} pulse is clipped: it stays at the limit of the recorder's range, so its energy is "
            "unknown. Repeat the shot with a wider range."
        )


def _is_clipped(pulse: NDArray[np.float64], record: NDArray[np.float64], rest: NDArray[np.float64]) -> bool:
    """A good pulse has a flat top too. Only a clipped one holds the record's extreme without any noise."""
    levels = np.unique(rest).size
    if levels == 1:
        return False
    factor = CLIP_FACTOR if levels > 2 else TWO_LEVEL_CLIP_FACTOR
    by_chance = factor * (_longest_run(np.diff(rest) == 0) + 1)
    limits = [limit for limit in (record.min(), record.max()) if not rest.min() <= limit <= rest.max()]
    return any(_longest_run(pulse == limit) > max(by_chance, MIN_CLIP_SHARE * pulse.size) for limit in limits)


def _longest_run(holds: NDArray[np.bool_]) -> int:
    return int(np.diff(np.flatnonzero(~np.pad(holds, 1))).max()) - 1
