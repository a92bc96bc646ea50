"""Simulated shots by one-dimensional wave theory, whose true energies are known."""

from dataclasses import dataclass

import numpy as np

from specimens.standards.hopkinson.bar import Bar

SHAPES = {
    "trapezoid": lambda u: np.interp(u, [0, 0.06, 0.94, 1], [0, 1, 1, 0]),
    "ringing": lambda u: SHAPES["trapezoid"](u) * (1 + 0.15 * np.exp(-5 * u) * np.sin(60 * u)),
    "half-sine": lambda u: np.sin(np.pi * u),
    "bell": lambda u: np.sin(np.pi * u) ** 2,
    "ramp": lambda u: np.interp(u, [0, 0.8, 1], [0, 1, 0]),
}
MATERIALS = [(210, 7800), (71, 2810), (114, 4430), (5, 1190)]


@dataclass
class Simulated:
    bar: Bar
    time_s: np.ndarray
    incident: np.ndarray
    transmitted: np.ndarray
    energies_j: list[float]

    @property
    def trace(self):
        return self.time_s, self.incident, self.transmitted


def random_shot(seed, noise=None):
    """A rig of its own for each seed: bars, striker, specimen, wiring and recorder all differ."""
    rng = np.random.default_rng(seed)
    modulus, density = MATERIALS[rng.integers(len(MATERIALS))]
    gauge_mm = rng.uniform(500, 2500)
    bar = Bar(rng.uniform(12, 100), modulus, density, gauge_mm, gauge_mm * rng.uniform(0.4, 1.2), 1e-3)
    speed_error = rng.uniform(0.99, 1.01)
    trip_s, through_s = bar.reflected_delay_s * speed_error, bar.transmitted_delay_s * speed_error
    length_s = trip_s * rng.uniform(0.25, 0.85)

    # The specimen passes a share of the pulse, with a lag; equilibrium leaves the rest to be reflected.
    u = np.linspace(0, 1.5, 1501)
    incident = np.where(u <= 1, SHAPES[rng.choice(list(SHAPES))](u), 0)
    lag = np.exp(-u / rng.uniform(0.005, 0.08))
    transmitted = rng.choice([0.1, 0.2, 0.5, 0.8]) * np.convolve(incident, lag / lag.sum())[: u.size]
    reflected = transmitted - incident

    interval_s = length_s / np.exp(rng.uniform(np.log(100), np.log(4000)))
    t = np.arange(-length_s * rng.uniform(0.3, 5), trip_s * rng.uniform(2.3, 6), interval_s)

    def passing(pulse, at_s):
        return np.interp((t - at_s) / length_s, u, pulse, left=0, right=0)

    def recorded(strain):
        level = np.abs(strain).max()
        sigma = level * (rng.choice([0, 0.002, 0.01, 0.02]) if noise is None else noise)
        volts = rng.choice([-1, 1]) * strain + rng.normal(rng.uniform(-1, 1), sigma, t.size)
        step = level / rng.choice([80, 1000, 1e9])
        return np.round(volts / step) * step

    echo_s = trip_s * rng.uniform(2.1, 2.5)
    front = passing(incident, 0) + passing(reflected, trip_s)
    front += passing(-reflected, echo_s) + passing(0.8 * reflected, echo_s + trip_s)
    back = passing(transmitted, through_s) - passing(transmitted, through_s + length_s * rng.uniform(1.3, 3))
    joules = bar.stiffness_n * bar.wave_speed_m_s * bar.strain_per_unit**2 * length_s
    energies = [joules * np.trapezoid(pulse**2, u) for pulse in (incident, reflected, transmitted)]
    return Simulated(bar, t + rng.uniform(-1e-3, 1e-3), recorded(front), recorded(back), energies)
