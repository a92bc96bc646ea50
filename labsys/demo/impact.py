"""A Hopkinson bar with three shots, whose traces are simulated by one-dimensional wave theory."""

from datetime import timedelta

import numpy as np
from django.core.files.base import ContentFile
from django.utils import timezone

from specimens.models.bars import BarSetup
from specimens.models.instruments import Calibration, Instrument
from specimens.models.materials import Material
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import casting, records, results
from specimens.standards.hopkinson.bar import Bar

BAR = Bar(50, 210, 7800, incident_gauge_mm=1200, transmitted_gauge_mm=800, strain_per_unit=5e-4)
PULSE_S = 250e-6


def load(admin: User) -> None:
    project = records.save(user=admin, record=Project(code="IMPACT", name="Impact on mortar (simulated)"))
    mortar = records.save(user=admin, record=Material(project=project, name="Repair mortar"))
    made = SpecimenSet(project=project, material=mortar, simulated=True)
    specimens = [Specimen(diameter_mm=49.5, thickness_mm=25) for _ in range(3)]
    casting.register(user=admin, specimen_set=made, specimens=specimens, kind="hopkinson", age_days=None)
    bar, tested_at = _bar(admin), timezone.now().replace(microsecond=0) - timedelta(days=2)
    entries = [
        results.ResultEntry(
            one, "hopkinson", tested_at, {}, bar, file=ContentFile(trace(share), f"{one}.csv")
        )
        for one, share in zip(specimens, (0.45, 0.47, 0.44), strict=True)
    ]
    results.record(user=admin, entries=entries)


def _bar(admin: User) -> Instrument:
    bar = Instrument(code="BAR-50", kind=Instrument.Kind.HOPKINSON_BAR, description="Steel, 50 mm (made up)")
    records.save(user=admin, record=bar)
    records.save(user=admin, record=BarSetup(instrument=bar, **vars(BAR)))
    day = timezone.localdate() - timedelta(days=30)
    valid = {"calibrated_on": day, "valid_until": day + timedelta(days=365)}
    records.save(user=admin, record=Calibration(instrument=bar, outcome=Calibration.Outcome.PASSED, **valid))
    return bar


def trace(transmitted_share: float) -> bytes:
    """Simulate a recorder's file, in volts.

    The specimen is in equilibrium, so it reflects whatever it does not transmit.
    """
    time_s = np.arange(-200, 1000) * 1e-6

    def pulse(delay_s: float) -> np.ndarray:
        return -np.sin(np.pi * np.clip((time_s - delay_s) / PULSE_S, 0, 1))

    incident = pulse(0) - (1 - transmitted_share) * pulse(BAR.reflected_delay_s)
    transmitted = transmitted_share * pulse(BAR.transmitted_delay_s)
    noise = np.random.default_rng(round(100 * transmitted_share)).normal(0.03, 0.004, (2, time_s.size))
    rows = zip(time_s, incident + noise[0], transmitted + noise[1], strict=True)
    lines = ["time (s),incident (V),transmitted (V)", *(f"{t:.6f},{a:.4f},{b:.4f}" for t, a, b in rows)]
    return "\n".join(lines).encode()
