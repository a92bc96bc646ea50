"""The energy that each pulse carries, and what the specimen keeps."""

import math
from dataclasses import dataclass

import numpy as np

from specimens.standards.hopkinson.bar import Bar, ShotError
from specimens.standards.hopkinson.gauges import Gauge


@dataclass(frozen=True)
class Energies:
    incident_j: float
    reflected_j: float
    transmitted_j: float
    absorbed_j: float
    transmission_pct: float


def pulse_energy_j(pulse: Gauge, bar: Bar) -> float:
    """W = A·E·c·∫(ε² − σ²) dt, by the trapezoidal rule.

    σ² is the gauge's variance at rest, which squaring would otherwise add to a weak pulse.
    """
    integral = float(np.trapezoid(pulse.strain**2 - pulse.noise**2, pulse.time_s))
    return bar.stiffness_n * bar.wave_speed_m_s * max(integral, 0.0)


def balance(
    incident_j: float, reflected_j: float, transmitted_j: float, tolerance_pct: float = 0
) -> Energies:
    """The energy balance of three energies, measured or typed: absorbed = incident − reflected − transmitted.

    More energy may leave than came in by `tolerance_pct` at most.
    """
    if not (0 < incident_j < math.inf and reflected_j >= 0 and transmitted_j >= 0):
        raise ShotError("The incident energy must be above zero, and the other two cannot be negative.")
    out_j = reflected_j + transmitted_j
    if out_j > incident_j * (1 + tolerance_pct / 100 + 1e-12):
        raise ShotError(
            f"There is more energy out than in: {out_j:.4g} J reflected and transmitted, of "
            f"{incident_j:.4g} J incident. Check the gauges' calibration and the recorder's range."
        )
    return Energies(
        incident_j, reflected_j, transmitted_j, incident_j - out_j, 100 * transmitted_j / incident_j
    )
