"""From what is weighed and measured to force, stress and density."""

import math

GRAVITY_M_S2 = 9.80665


def force_n(mass_kg: float) -> float:
    return mass_kg * GRAVITY_M_S2


def stress_kpa(force_n: float, area_mm2: float) -> float:
    return 1000 * force_n / area_mm2


def density_kg_m3(mass_g: float, volume_mm3: float) -> float:
    return 1e6 * mass_g / volume_mm3


def circle_area_mm2(diameter_mm: float) -> float:
    return math.pi * diameter_mm**2 / 4
