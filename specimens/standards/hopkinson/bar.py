"""A pair of equal bars with a strain gauge on each."""

import math
from dataclasses import dataclass

from specimens.standards.loads import circle_area_mm2

# Polymer bars carry sound at about 1,500 m/s and steel at 5,200; outside this range a unit has slipped.
WAVE_SPEEDS_M_S = (500, 15_000)


class ShotError(ValueError):
    """A set-up or trace that gives no valid result. The message is for the person at the bar."""


@dataclass(frozen=True)
class Bar:
    """The gauges' distances are from the specimen. `strain_per_unit` turns the trace's values into strain."""

    diameter_mm: float
    modulus_gpa: float
    density_kg_m3: float
    incident_gauge_mm: float
    transmitted_gauge_mm: float
    strain_per_unit: float = 1.0

    def __post_init__(self) -> None:
        for name, value in [
            ("bar's diameter", self.diameter_mm),
            ("bar's modulus", self.modulus_gpa),
            ("bar's density", self.density_kg_m3),
            ("incident gauge's distance", self.incident_gauge_mm),
            ("transmitted gauge's distance", self.transmitted_gauge_mm),
            ("strain per unit", abs(self.strain_per_unit)),
        ]:
            if not 0 < value < 1e9:
                raise ShotError(f"The {name} must be above zero and of a real bar, not {value:g}.")
        if not WAVE_SPEEDS_M_S[0] <= self.wave_speed_m_s <= WAVE_SPEEDS_M_S[1]:
            raise ShotError(
                f"This modulus and density give a wave speed of {self.wave_speed_m_s:,.0f} m/s, which no bar "
                "has. The modulus is in GPa and the density in kg/m³."
            )

    @property
    def wave_speed_m_s(self) -> float:
        """c = √(E / ρ), the speed of a longitudinal wave in a thin bar."""
        return math.sqrt(1e9 * self.modulus_gpa / self.density_kg_m3)

    @property
    def stiffness_n(self) -> float:
        """E·A: the force at unit strain."""
        return 1000 * self.modulus_gpa * circle_area_mm2(self.diameter_mm)

    @property
    def reflected_delay_s(self) -> float:
        """From the incident gauge to the specimen and back."""
        return 2 * self.incident_gauge_mm / 1000 / self.wave_speed_m_s

    @property
    def transmitted_delay_s(self) -> float:
        """From the incident gauge through the specimen to the transmitted gauge."""
        return (self.incident_gauge_mm + self.transmitted_gauge_mm) / 1000 / self.wave_speed_m_s
