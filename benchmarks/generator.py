"""Adds a seeded, simulated history of creep tests to a demo lab. It serves timing, never accuracy."""

from datetime import timedelta

import numpy as np
from django.utils import timezone

from specimens.models.creep import CreepTest, LoadLevel
from specimens.models.creep_methods import CreepMethod
from specimens.models.materials import Material
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.models.readings import GaugeSegment
from specimens.models.samples import Sample
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import readings

READINGS_EACH = 500
SPECIMENS_IN_SET, SETS_OF_PRODUCT, PRODUCTS_IN_PROJECT = 3, 3, 5
SPECIAL = {"SHORT": 10, "DENSE": 100_000}


def fill(count: int) -> None:
    """The records are made in bulk, with history; the readings go through the service."""
    chance, user = np.random.default_rng(1), User.objects.get(username="admin")
    codes = [*SPECIAL, *(f"G{number:05}" for number in range(count - len(SPECIAL)))]
    each = (count * READINGS_EACH - sum(SPECIAL.values())) // (count - len(SPECIAL))
    for test in _tests(codes, user, chance):
        code, product = test.specimen.code, np.random.default_rng(test.specimen.set.material_id)
        x0_mm, m, b = product.uniform([0.5, 0.02, 0.1], [5, 0.2, 0.3]) * chance.normal(1, 0.03, 3)
        last_hours = test.hours_at(timezone.now()) - 48
        hours = np.append(1 / 60, np.linspace(1, last_hours, SPECIAL.get(code, each) - 1))
        values = (x0_mm + m * hours**b + chance.normal(0, 0.003, len(hours))).round(2)
        entries = [
            readings.ReadingEntry(code, test.moment_at(round(hour * 3600) / 3600), value)
            for hour, value in zip(hours.tolist(), values.tolist(), strict=True)
        ]
        readings.log(user=user, entries=entries)


def _tests(codes: list[str], user: User, chance: np.random.Generator) -> list[CreepTest]:
    def made(model, count, values):
        rows = model.objects.bulk_create(model(**values(n)) for n in range(count))
        model.history.bulk_history_create(rows, default_user=user)
        return rows

    set_count = len(codes) // SPECIMENS_IN_SET + 1
    product_count = set_count // SETS_OF_PRODUCT + 1
    projects = made(
        Project,
        product_count // PRODUCTS_IN_PROJECT + 1,
        lambda n: {"code": f"G{n}", "name": "Generated", "deformation_limit_pct": 15},
    )
    loads = made(LoadLevel, len(projects), lambda n: {"project": projects[n], "stress_kpa": 10})
    products = made(
        Material,
        product_count,
        lambda n: {"name": f"Foam {n}", "project": projects[n // PRODUCTS_IN_PROJECT]},
    )

    def of_sample(n):
        product = products[n // SETS_OF_PRODUCT]
        return {"code": f"GS{n}", "material": product, "project": product.project}

    def of_set(n):
        return of_sample(n) | {"sample": samples[n], "source": "Simulated"}

    def of_specimen(n):
        own = sets[n // SPECIMENS_IN_SET]
        size = {"length_mm": 150, "width_mm": 150, "thickness_mm": 50}
        return {"code": codes[n], "set": own, "project": own.project, **size}

    def of_test(n):
        load = loads[n // SPECIMENS_IN_SET // SETS_OF_PRODUCT // PRODUCTS_IN_PROJECT]
        loaded_at = today - timedelta(days=int(chance.integers(30, 700)))
        started = {"state": CreepTest.State.RUNNING, "loaded_at": loaded_at, "method": method, "rig": str(n)}
        return {"specimen": specimens[n], "load_level": load, **started}

    method, today = CreepMethod.default(), timezone.now().replace(microsecond=0)
    samples = made(Sample, set_count, of_sample)
    sets = made(SpecimenSet, set_count, of_set)
    specimens = made(Specimen, len(codes), of_specimen)
    tests = made(CreepTest, len(codes), of_test)
    made(GaugeSegment, len(codes), lambda n: {"test": tests[n]})
    return tests
