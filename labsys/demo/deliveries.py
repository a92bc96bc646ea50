"""A building site's concrete deliveries, at every stage from just booked to fully tested. Simulated."""

from datetime import timedelta
from math import exp, sqrt
from random import Random

from django.db.models import Q
from django.utils import timezone

from labsys.demo.bench import calibrated_instrument
from specimens.models.authorisations import Authorisation
from specimens.models.instruments import Instrument
from specimens.models.materials import Material
from specimens.models.people import User
from specimens.models.planning import PlannedTest
from specimens.models.projects import Project
from specimens.models.properties import BreakingMethod
from specimens.models.samples import Sample
from specimens.services import casting, records, results, samples

CUBES = casting.Plan("compression", (7, 28, 28), {"length_mm": 150, "width_mm": 150, "thickness_mm": 150})
CURING = "In water at 20 °C"
# How many days ago each was cast, where it went, and the mean strength of its cubes at 28 days (MPa).
DELIVERIES = [
    (44, "Foundation, east", 44.5),
    (41, "Foundation, west", 43.0),
    (37, "Basement wall", 46.0),
    (34, "Ground slab", 41.5),
    (31, "Columns, level 1", 45.0),
    (28, "Core wall, level 1", 44.0),
    (12, "Slab, level 1", 35.5),
    (7, "Columns, level 2", 45.5),
]


def load(admin: User) -> None:
    project = Project(code="SITE", name="Office block (simulated)", client="Demo client")
    records.save(user=admin, record=project)
    concrete = records.save(user=admin, record=Material(name="Pump mix 16 mm", project=project))
    now, rng, entries = timezone.now().replace(second=0, microsecond=0), Random(3), []
    press = calibrated_instrument(admin, "P-3000", Instrument.Kind.PRESS, valid_days=240)
    for number, (days_ago, place, strength_mpa) in enumerate(DELIVERIES):
        cast_at = now - timedelta(days=days_ago)
        sample = Sample(
            project=project,
            material=concrete,
            cast_at=cast_at,
            reference=f"T-{48210 + 17 * number}",
            place=place,
            sampled_by="The client",
            received_on=timezone.localdate(cast_at) + timedelta(days=1),
            condition="Moist, undamaged",
            strength_class="C30/37",
            slump_mm=rng.choice([110, 120, 130, 140]),
            air_pct=round(rng.uniform(1.4, 2.4), 1),
            temperature_c=rng.randint(14, 21),
            simulated=True,
        )
        samples.book(user=admin, sample=sample, plans=[CUBES], curing=CURING)
        # Those that fall due today are left for whoever tries the demo.
        past = Q(specimen__set__sample=sample, age_days__lt=days_ago)
        for plan in PlannedTest.objects.filter(past).select_related("specimen__set"):
            entries.append(_crushed(admin, plan, press, strength_mpa, rng))
    results.record(user=admin, entries=entries)
    # Not the cubes' method, which stays open to whoever is added to the demo.
    cylinders = BreakingMethod.objects.get(name="ASTM C39")
    granted = Authorisation(person=admin, test_method=cylinders, may_approve=True, basis="Simulated")
    granted.valid_until = timezone.localdate() + timedelta(days=365)
    records.save(user=admin, record=granted)


def _crushed(
    admin: User, plan: PlannedTest, press: Instrument, strength_mpa: float, rng: Random
) -> results.ResultEntry:
    """Weigh, measure and crush a cube, whose strength grows by the curve of EN 1992-1-1."""
    size = {name: round(rng.gauss(150, 0.2), 1) for name in CUBES.size}
    cube = casting.measure(
        user=admin, specimen=plan.specimen, measured=size | {"mass_g": round(rng.gauss(8000, 30))}
    )
    mpa = rng.gauss(strength_mpa * exp(0.25 * (1 - sqrt(28 / plan.age_days))), 0.6)
    inputs = {
        "peak_force_kn": round(mpa * size["length_mm"] * size["width_mm"] / 1000),
        "failure": "satisfactory",
        "rate_mpa_s": 0.6,
    }
    return results.ResultEntry(cube, plan.kind, plan.due_at, inputs, press)
