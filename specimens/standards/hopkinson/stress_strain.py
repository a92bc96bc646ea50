"""What the specimen went through, from the three pulses as they met it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from specimens.standards.hopkinson.bar import Bar, ShotError

MID_PULSE_PARTS = 5  # heuristic; see `imbalance_pct`


@dataclass(frozen=True)
class Waves:
    """The pulses' strains on one even time grid, compression positive. Each has shape (n_points,)."""

    time_s: NDArray[np.float64]
    incident: NDArray[np.float64]
    reflected: NDArray[np.float64]
    transmitted: NDArray[np.float64]


@dataclass(frozen=True)
class StressStrain:
    """Engineering values, compression positive."""

    time_s: NDArray[np.float64]
    strain: NDArray[np.float64]
    stress_mpa: NDArray[np.float64]
    strain_rate_per_s: NDArray[np.float64]
    peak_stress_mpa: float
    mean_strain_rate_per_s: float


def imbalance_pct(waves: Waves) -> float:
    """The departure from force equilibrium in mid-pulse: 100 · Σ|F1 − F2| / Σ((|F1| + |F2|) / 2).

    F1 = EA(εi + εr) and F2 = EA·εt are the forces at the specimen's ends, each averaged over MID_PULSE_PARTS
    parts. Sample by sample would measure noise, and one mean over all would hide an oscillation.
    """
    middle = _mid_pulse(waves)
    parts = np.array_split(middle, min(MID_PULSE_PARTS, middle.size))
    front = np.array([(waves.incident + waves.reflected)[part].mean() for part in parts])
    back = np.array([waves.transmitted[part].mean() for part in parts])
    level = (np.abs(front) + np.abs(back)).sum() / 2
    return float(100 * np.abs(front - back).sum() / level) if level else 0.0


def stress_strain(waves: Waves, bar: Bar, length_mm: float, area_mm2: float) -> StressStrain:
    """Kolsky's one-wave analysis, which holds as far as the specimen is in equilibrium.

    For a specimen of length L and area As: stress = E·A·εt / As, strain rate = −2c·εr / L, and the strain
    is the rate's integral.
    """
    if not (length_mm > 0 and area_mm2 > 0):
        raise ShotError("The specimen's length and area must be above zero.")
    rate = -2 * bar.wave_speed_m_s * waves.reflected / (length_mm / 1000)
    strain = rate.cumsum() * (waves.time_s[1] - waves.time_s[0])
    stress_mpa = bar.stiffness_n * waves.transmitted / area_mm2
    mean_rate = float(rate[_mid_pulse(waves)].mean())
    return StressStrain(waves.time_s, strain, stress_mpa, rate, float(stress_mpa.max()), mean_rate)


def _mid_pulse(waves: Waves) -> NDArray[np.intp]:
    """The middle half of the time for which the incident pulse is above a quarter of its peak."""
    loaded = np.flatnonzero(waves.incident >= waves.incident.max() / 4)
    quarter = (loaded[-1] - loaded[0]) // 4
    return np.arange(loaded[0] + quarter, loaded[-1] - quarter + 1)
