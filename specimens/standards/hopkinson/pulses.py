"""Where the three pulses lie in a trace.

Only the incident pulse is searched for. The bar's geometry then says when the other two pass, which holds
however weak they are and however many later reflections the trace shows.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from specimens.standards.hopkinson.bar import Bar, ShotError
from specimens.standards.hopkinson.gauges import MIN_PULSE_SAMPLES, Gauge, Window

# All thresholds here are heuristic.
# Samples of the smoothed trace in one round trip between the incident gauge and the specimen.
SMOOTHING_STEPS = 300
MIN_SIGNAL_TO_NOISE = 6
# Shares of a pulse's peak: where it begins and ends, and what may be left of it when the next one arrives.
EDGE = 0.05
OVERLAP = 0.25
# Shares of the incident pulse's length: a window's padding, and how far beyond it a pulse is followed.
PADDING = 0.1
MAX_WIDENING = 0.4
# An excursion is a run of samples above this share of the trace's peak. It is a pulse, not interference, if
# it has this share of the largest excursion's energy.
EXCURSION_SHARE, MIN_ENERGY_SHARE = 1 / 5, 1 / 6
ONE_SIGMA_PERCENTILE = 68  # of absolute values: a robust estimate of normal noise's standard deviation
MIN_LEAD_RATIO = 1.5  # the quiet before the pulse, over the time that it takes to rise from EDGE to 3 · EDGE
MAX_TRIP_SHARE = 0.98  # of the round trip, within which the incident pulse must be down to OVERLAP

NO_PULSE = "No pulse was found: the incident gauge shows nothing that stands out from its noise."
CHECK_GEOMETRY = "Check the gauges' order and distances, and the bar's modulus and density."


@dataclass(frozen=True)
class Windows:
    """Each pulse's start and end, in the trace's seconds. The starts are one instant at the specimen."""

    incident: Window
    reflected: Window
    transmitted: Window

    @classmethod
    def from_us(cls, edges_us: Sequence[float]) -> "Windows":
        """From the six edges as people give them."""
        windows = cls(*((edges_us[i] / 1e6, edges_us[i + 1] / 1e6) for i in (0, 2, 4)))
        for name, (start_s, end_s) in vars(windows).items():
            if start_s >= end_s:
                raise ShotError(f"The {name} window must start before it ends.")
            if name != "incident" and start_s <= windows.incident[0]:
                raise ShotError(f"The {name} window must start later than the incident window.")
        return windows


def find_windows(incident: Gauge, transmitted: Gauge, bar: Bar) -> Windows:
    """The incident pulse by threshold crossing, and the other two by their travel times along the bars."""
    trip_s = bar.reflected_delay_s
    _check_time_scale(incident, trip_s)
    step_s = trip_s / SMOOTHING_STEPS
    onset_s, end_s = _incident_pulse(incident, trip_s)
    length_s = end_s - onset_s
    padding_s = max(PADDING * length_s, 2 * incident.interval_s)
    padding_s = min(padding_s, max(0, trip_s - length_s) / 2)
    max_lead_s = min((onset_s - incident.time_s[0]) / 2, max(0, trip_s - length_s) - padding_s)

    def follow(name: str, gauge: Gauge, delay_s: float) -> Window:
        """The pulse's window, on the incident pulse's clock."""
        if gauge.time_s[-1] < end_s + delay_s - EDGE * length_s:
            raise ShotError(f"The trace ends before the {name} pulse has passed. Record for longer.")
        smoothed = gauge.zeroed(quiet_before(onset_s - min(padding_s, max_lead_s), bar)).smoothed(step_s)
        due = (onset_s + delay_s, end_s + delay_s)
        start, end = _extent(smoothed, due, padding_s, MAX_WIDENING * length_s)
        return start - delay_s, min(end, float(gauge.time_s[-1])) - delay_s

    reflected = follow("reflected", incident, trip_s)
    passed = follow("transmitted", transmitted, bar.transmitted_delay_s)
    start_s = float(max(min(reflected[0], passed[0]), onset_s - max_lead_s))
    return Windows(
        (start_s, min(end_s + padding_s, start_s + trip_s)),
        (start_s + trip_s, reflected[1] + trip_s),
        (start_s + bar.transmitted_delay_s, passed[1] + bar.transmitted_delay_s),
    )


def quiet_before(start_s: float, bar: Bar) -> Window:
    """Where a gauge's zero is taken: near to its pulse, because amplifiers drift."""
    return start_s - 2 * bar.reflected_delay_s, start_s


def _check_time_scale(gauge: Gauge, trip_s: float) -> None:
    span_s = gauge.time_s[-1] - gauge.time_s[0]
    trip = f"the {1e6 * trip_s:.4g} µs that a pulse needs from the incident gauge to the specimen and back"
    advice = "Check that time is in seconds and the gauges' distances in mm."
    if gauge.interval_s > trip_s / MIN_PULSE_SAMPLES:
        raise ShotError(f"A sample every {1e6 * gauge.interval_s:.4g} µs is too few for {trip}. {advice}")
    if span_s < trip_s:
        raise ShotError(f"The trace ends after {1e6 * span_s:.4g} µs, sooner than {trip}. {advice}")


def _incident_pulse(gauge: Gauge, trip_s: float) -> Window:
    """From where the first pulse rises through EDGE of its peak to where it falls through it again."""
    smoothed = gauge.smoothed(trip_s / SMOOTHING_STEPS)
    t, y = smoothed.time_s, smoothed.strain - np.median(smoothed.strain[:3])
    peak = _first_peak(y, gauge.mean_abs_difference)
    # The first samples gave a rough zero. A better one comes from the first two thirds of the time before
    # the pulse reaches a fifth of its peak.
    rest = slice(0, max(1, _crossing(y, peak, 0.2, step=-1) * 2 // 3))
    y = y - np.median(y[rest])
    if abs(y[peak]) <= MIN_SIGNAL_TO_NOISE * np.percentile(np.abs(y[rest]), ONE_SIGMA_PERCENTILE):
        raise ShotError(NO_PULSE)
    first, last = _crossing(y, peak, EDGE, step=-1), _crossing(y, peak, EDGE, step=1)
    if first < MIN_LEAD_RATIO * (_crossing(y, peak, 3 * EDGE, step=-1) - first) or first == 0:
        raise ShotError(
            "The trace begins with no quiet stretch before the incident pulse to take the zero from. "
            "Record more before the trigger."
        )
    if t[_crossing(y, peak, OVERLAP, step=1)] - t[first] > MAX_TRIP_SHARE * trip_s:
        raise ShotError(
            "The incident pulse has not passed when its reflection is due: the two overlap, or the trace "
            f"begins inside a pulse. {CHECK_GEOMETRY}"
        )
    return float(t[first]), float(min(t[last], t[first] + trip_s))


def _first_peak(y: NDArray[np.float64], noise: float) -> int:
    """The top of the first excursion that carries real energy, which a burst of interference does not."""
    height = np.abs(y).max()
    if height <= MIN_SIGNAL_TO_NOISE * noise:
        raise ShotError(NO_PULSE)
    side = np.sign(y) * (np.abs(y) > EXCURSION_SHARE * height)
    starts = np.flatnonzero(np.diff(side, prepend=np.nan))
    energies = np.add.reduceat((side * y) ** 2, starts)
    first = int(np.argmax(energies >= MIN_ENERGY_SHARE * energies.max()))
    start, end = np.append(starts, y.size)[first : first + 2]
    return int(start + np.abs(y[start:end]).argmax())


def _crossing(y: NDArray[np.float64], peak: int, share: float, step: int) -> int:
    """The first sample from the peak, in the direction `step`, at or below `share` of it; else the last."""
    path = y[peak::step] / y[peak]
    low = np.flatnonzero(path <= share)
    return peak + step * int(low[0] if low.size else path.size - 1)


def _extent(smoothed: Gauge, due: Window, padding_s: float, limit_s: float) -> Window:
    """The padded window, widened at an end where the pulse is still going on.

    A thick specimen delays the transmitted pulse, a soft one draws it out, and no wave speed is exact.
    """
    start_s, end_s = due[0] - padding_s, due[1] + padding_s
    floor = max(EDGE * np.abs(smoothed.within(due).strain).max(initial=0), smoothed.noise)

    def widened(edge_s: float, step: int) -> float:
        beyond = smoothed.within((edge_s, edge_s + limit_s) if step > 0 else (edge_s - limit_s, edge_s))
        t, y = beyond.time_s[::step], beyond.strain[::step]
        if not y.size or abs(y[0]) <= 2 * floor:
            return edge_s
        return float(t[_crossing(y, 0, floor / abs(y[0]), step=1)])

    return widened(start_s, -1), widened(end_s, 1)
