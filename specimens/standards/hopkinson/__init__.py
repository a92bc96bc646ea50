"""The split Hopkinson pressure bar: from two gauges' trace to energies, equilibrium and stress-strain."""

from specimens.standards.hopkinson.bar import Bar, ShotError
from specimens.standards.hopkinson.energies import Energies, balance
from specimens.standards.hopkinson.pulses import Windows
from specimens.standards.hopkinson.shot import Shot, analyse
from specimens.standards.hopkinson.stress_strain import StressStrain, stress_strain
from specimens.standards.hopkinson.trace import trace_from

__all__ = [
    "Bar",
    "Energies",
    "Shot",
    "ShotError",
    "StressStrain",
    "Windows",
    "analyse",
    "balance",
    "stress_strain",
    "trace_from",
]
