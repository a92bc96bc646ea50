"""One shot, from its trace to its result."""

from dataclasses import asdict, dataclass

import numpy as np
from numpy.typing import ArrayLike

from specimens.standards.hopkinson.bar import Bar, ShotError
from specimens.standards.hopkinson.energies import Energies, balance, pulse_energy_j
from specimens.standards.hopkinson.gauges import Gauge, Window, check_pulse
from specimens.standards.hopkinson.pulses import (
    CHECK_GEOMETRY,
    MIN_SIGNAL_TO_NOISE,
    NO_PULSE,
    Windows,
    find_windows,
    quiet_before,
)
from specimens.standards.hopkinson.stress_strain import Waves, imbalance_pct

MAX_IMBALANCE_PCT = 10.0  # our default, not a standard's
# A specimen that stays elastic absorbs nothing, and then measuring error alone decides the sign.
BALANCE_TOLERANCE_PCT = 1.0
# In equilibrium a specimen cannot absorb over half. Far more means that a pulse was missed.
MAX_ABSORBED_SHARE = 0.75
MAX_BAR_STRAIN = 0.05  # no bar stays elastic this far, so the calibration must be wrong
WAVE_POINTS = 300  # of each pulse, as it is stored and drawn
SMOOTHING_POINTS = 100  # of a pulse whose peak and ends are measured
# Before its pulse, the transmitted gauge may show these heuristic shares of the two pulses' peaks.
QUIET_INCIDENT_SHARE, QUIET_OWN_SHARE = 0.1, 0.3


@dataclass(frozen=True)
class Shot:
    energies: Energies
    windows: Windows
    waves: Waves
    imbalance_pct: float
    flags: tuple[str, ...]


def analyse(
    time_s: ArrayLike,
    incident: ArrayLike,
    transmitted: ArrayLike,
    bar: Bar,
    windows: Windows | None = None,
    max_imbalance_pct: float = MAX_IMBALANCE_PCT,
) -> Shot:
    """Measure the pulses in `windows`, or else where they are found. Either gauge may have either sign."""
    front = Gauge.read("incident", time_s, incident, bar.strain_per_unit)
    back = Gauge.read("transmitted", time_s, transmitted, bar.strain_per_unit)
    by_hand = windows is not None
    windows = windows or find_windows(front, back, bar)
    _check_windows(windows, front)

    front_quiet, back_quiet = (
        quiet_before(start, bar) for start, _ in (windows.incident, windows.transmitted)
    )
    front, back = front.zeroed(front_quiet), back.zeroed(back_quiet)
    pulses = {
        "incident": (front, windows.incident, front_quiet),
        "reflected": (front, windows.reflected, front_quiet),
        "transmitted": (back, windows.transmitted, back_quiet),
    }
    for name, (gauge, window, quiet) in pulses.items():
        check_pulse(name, gauge, window, quiet)
    waves = _waves(front, back, windows)
    peak = float(waves.incident.max())
    _check_incident(peak, front)
    _check_transmitted(back, windows.transmitted, back_quiet, peak)

    flags = [
        f"The {name} pulse reaches beyond its window, so part of its energy is not counted."
        for name, (gauge, window, _) in pulses.items()
        if _is_truncated(gauge, window, peak)
    ]
    if not by_hand and _is_truncated(front, windows.reflected, peak):
        raise ShotError(f"The reflected pulse does not pass when the bar's geometry says. {CHECK_GEOMETRY}")
    incident_j, reflected_j, transmitted_j = (
        pulse_energy_j(gauge.within(window), bar) for gauge, window, _ in pulses.values()
    )
    energies = balance(incident_j, reflected_j, transmitted_j, BALANCE_TOLERANCE_PCT)
    if energies.absorbed_j > MAX_ABSORBED_SHARE * incident_j:
        raise ShotError(
            f"No pulse was found where the reflected and transmitted ones are due. {CHECK_GEOMETRY}"
        )
    if energies.absorbed_j < -1e-6 * incident_j:
        flags.append(
            "Slightly more energy went out than in: what the specimen absorbed is too little to measure."
        )
    imbalance = imbalance_pct(waves)
    if imbalance > max_imbalance_pct:
        flags.append(
            f"The specimen was not in equilibrium: the forces at its ends differ by {imbalance:.1f} % "
            f"in mid-pulse, above {max_imbalance_pct:g} %."
        )
    return Shot(energies, windows, waves, imbalance, tuple(flags))


def _check_windows(windows: Windows, gauge: Gauge) -> None:
    first_s, last_s = gauge.time_s[[0, -1]]
    for name, (start_s, end_s) in asdict(windows).items():
        if not first_s <= start_s < end_s <= last_s + gauge.interval_s:
            raise ShotError(
                f"The {name} window must start before it ends, and lie within the trace "
                f"({1e6 * first_s:.6g} to {1e6 * last_s:.6g} µs)."
            )
    if windows.reflected[0] < windows.incident[1] - gauge.interval_s:
        raise ShotError("The reflected window must start after the incident window ends.")
    if windows.transmitted[0] <= windows.incident[0]:
        raise ShotError("The transmitted window must start later than the incident window.")


def _waves(front: Gauge, back: Gauge, windows: Windows) -> Waves:
    """The three pulses, shifted to start together and averaged onto one time grid."""
    length_s = windows.incident[1] - windows.incident[0]
    edges_s = np.linspace(0, length_s, min(WAVE_POINTS, front.within(windows.incident).time_s.size) + 1)
    incident = front.bin_means(windows.incident[0] + edges_s)
    reflected = front.bin_means(windows.reflected[0] + edges_s)
    transmitted = back.bin_means(windows.transmitted[0] + edges_s)
    # Each gauge's own first pulse is a compression, however its bridge is wired.
    front_sign, back_sign = np.sign(incident.sum()), np.sign(transmitted.sum())
    time_s = (edges_s[1:] + edges_s[:-1]) / 2
    return Waves(time_s, front_sign * incident, front_sign * reflected, back_sign * transmitted)


def _check_incident(peak: float, gauge: Gauge) -> None:
    if peak <= MIN_SIGNAL_TO_NOISE * gauge.noise:
        raise ShotError(NO_PULSE)
    if peak > MAX_BAR_STRAIN:
        raise ShotError(
            f"The incident pulse is a strain of {100 * peak:.3g} %, which no bar bears. "
            "Check the strain per unit."
        )


def _check_transmitted(gauge: Gauge, window: Window, quiet: Window, incident_peak: float) -> None:
    pulse, rest = gauge.within(window), gauge.within(quiet)
    disturbance = np.percentile(np.abs(rest.strain), 95)  # not the maximum, which a spike would set
    allowed = max(QUIET_INCIDENT_SHARE * incident_peak, QUIET_OWN_SHARE * _peak(pulse))
    if disturbance > max(allowed, MIN_SIGNAL_TO_NOISE * rest.mean_abs_difference):
        raise ShotError(f"The transmitted gauge moves before the pulse can have reached it. {CHECK_GEOMETRY}")
    if abs(pulse.strain.mean()) <= max(gauge.noise / 2, 1e-6 * incident_peak):
        raise ShotError(f"No pulse was found on the transmitted gauge, only noise. {CHECK_GEOMETRY}")


def _is_truncated(gauge: Gauge, window: Window, incident_peak: float) -> bool:
    """Whether the pulse is still above half its peak at either end of its window.

    So that a weak pulse is not judged by its noise, the end must also pass three standard deviations of
    the noise and a fiftieth of the incident peak. All three thresholds are heuristic.
    """
    pulse = gauge.within(window)
    edge = np.abs(_smoothed(pulse).strain[[0, -1]]).max()
    return bool(edge > max(_peak(pulse) / 2, 3 * gauge.noise, incident_peak / 50))


def _smoothed(part: Gauge) -> Gauge:
    return part.smoothed(float(np.ptp(part.time_s)) / SMOOTHING_POINTS)


def _peak(part: Gauge) -> float:
    return float(np.abs(_smoothed(part).strain).max())
