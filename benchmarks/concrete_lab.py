"""Fills a demo lab with seeded, simulated concrete samples, in bulk. It serves timing, never accuracy.

Each sample has three cubes for 7 days and three for 28. Those of the last four weeks are still to be tested.
"""

from collections.abc import Iterable
from datetime import timedelta
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np
from django.db import transaction
from django.utils import timezone

from labsys.models.reports import Basis, Report
from labsys.reports import certifying, workflow
from specimens.breaking.registry import limits_of
from specimens.jobqueue import outbox
from specimens.models.materials import Material
from specimens.models.mixes import MixComponent, MixDesign
from specimens.models.people import User
from specimens.models.planning import PlannedTest, age_windows
from specimens.models.projects import Project
from specimens.models.properties import BreakingMethod
from specimens.models.results import Result
from specimens.models.samples import Sample, shared_values
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import mixes, records
from specimens.services.outcomes import Calculator
from specimens.standards.strength_gain import share_of_28_days

AGES_DAYS, CUBES_IN_SET, CUBE_MM = (7, 28), 3, 150
RESULTS_IN_SAMPLE = len(AGES_DAYS) * CUBES_IN_SET
DAYS = 100  # of testing, so that a lab of 20,000 results has 200 a day
PROJECTS, SAMPLES_OF_CONCRETE = 12, 40
KG_M3 = {
    "Cement": (260, 420),
    "Fly ash": (0, 90),
    "Water": (150, 190),
    "Sand": (700, 850),
    "Gravel": (950, 1100),
}
TEST = "compression"
MADE_AT = {
    Sample: "cast_at",
    SpecimenSet: "cast_at",
    Specimen: "set.cast_at",
    PlannedTest: "specimen.set.cast_at",
    Result: "entered_at",
    Report: "approved_at",
}


@transaction.atomic
def fill(result_count: int, user: User) -> None:
    """Add about so many results. Three concretes in four have a recipe. One sample in 100 is spoilt."""
    chance, now = np.random.default_rng(1), timezone.now().replace(microsecond=0)

    made = partial(_made, user)
    days = DAYS + np.mean(AGES_DAYS)
    sample_count = round(result_count / RESULTS_IN_SAMPLE * days / DAYS)
    projects = made(Project, (Project(code=f"C{n}", name=f"Site {n}") for n in range(PROJECTS)))
    ingredients = made(Material, (Material(name=f"{name} (generated)", kind="ingredient") for name in KG_M3))
    concretes = [
        _concrete(n, projects[n % PROJECTS], ingredients, user, chance)
        for n in range(max(sample_count // SAMPLES_OF_CONCRETE, 4))
    ]
    samples, true_mpa = [], {}
    for n in range(sample_count):
        fields, mpa = concretes[n % len(concretes)]
        cast_at = now - timedelta(days=days * (1 - n / sample_count))
        samples.append(Sample(code=f"CS{n}", cast_at=cast_at, reference=f"T-{n}", simulated=True, **fields))
        true_mpa[f"CS{n}"] = mpa * chance.lognormal(0, 0.07) * (0.6 if n % 100 == 99 else 1)
    ages = {f"{one.code}-{age}d": (one, age) for one in made(Sample, samples) for age in AGES_DAYS}
    sets = made(
        SpecimenSet,
        (SpecimenSet(code=code, sample=one, **shared_values(one)) for code, (one, _) in ages.items()),
    )
    size = dict.fromkeys(("length_mm", "width_mm", "thickness_mm"), CUBE_MM)
    cubes = made(
        Specimen,
        (
            Specimen(code=f"{one.code}-{n + 1}", set=one, project_id=one.project_id, **size)
            for one in sets
            for n in range(CUBES_IN_SET)
        ),
    )
    plans = [PlannedTest(specimen=one, kind=TEST, age_days=ages[one.set.code][1]) for one in cubes]
    windows = age_windows()[TEST]
    for plan in plans:
        plan.set_times(windows)
        plan.done = plan.due_at < now
    done = sorted((plan for plan in made(PlannedTest, plans) if plan.done), key=lambda plan: plan.due_at)

    calculator, method = (
        Calculator(Specimen.objects.values("pk")),
        BreakingMethod.objects.filter(kind=TEST)[0],
    )
    limits = limits_of(method)
    results = [
        Result(
            specimen=plan.specimen,
            kind=TEST,
            tested_at=plan.due_at,
            entered_at=plan.due_at,
            entered_by=user,
            inputs=crushing(
                true_mpa[plan.specimen.set.sample.code] * chance.lognormal(0, 0.03), plan.age_days
            ),
            method=method,
            method_name=method.name,
            limits=limits,
        )
        for plan in done
    ]
    for result in results:
        calculator.calculate(result)
    calculator.store_measurements(made(Result, results))
    outbox.changed(Specimen)


def certify(user: User, approver: User) -> None:
    """Approve a certificate for each sample that ended before yesterday, and submit ten of the others.

    Drawing up thousands would take minutes, so all approved ones have the content of the first.
    """
    ended = timezone.now() - timedelta(days=max(AGES_DAYS))
    samples = Sample.objects.filter(code__startswith="CS", cast_at__lt=ended).order_by("cast_at")
    first, *others = samples.filter(cast_at__lt=ended - timedelta(days=1))
    model = workflow.approve(user=approver, report=certifying.draw_up_and_submit(user=user, sample=first))
    copied = ("kind", "title", "state", "author", "submitted_by", "approved_by", "simulated", "content")
    reports = [
        Report(
            sample=one,
            project_id=one.project_id,
            number=f"G-{one.code}",
            **{name: getattr(model, name) for name in copied},
            **dict.fromkeys(
                ("drawn_up_at", "submitted_at", "approved_at"), one.cast_at + timedelta(max(AGES_DAYS) + 1)
            ),
        )
        for one in others
    ]
    of_sample = {one.sample_id: one for one in _made(user, Report, reports)}
    for rows, field, path in ((SpecimenSet, "set_id", "sample"), (Specimen, "specimen_id", "set__sample")):
        Basis.objects.bulk_create(
            Basis(report=of_sample[sample], **{field: pk})
            for pk, sample in rows.objects.values_list("pk", path)
            if sample in of_sample
        )
    for sample in samples.filter(certificates=None)[:10]:
        certifying.draw_up_and_submit(user=user, sample=sample)


def _made(user: User, model: Any, rows: Iterable[Any]) -> list[Any]:
    """Store them with a history that is dated as in a lab that grew day by day."""
    stored = model.objects.bulk_create(rows, batch_size=500)
    for row in stored if model in MADE_AT else ():
        row._history_date = attrgetter(MADE_AT[model])(row)
    model.history.bulk_history_create(stored, default_user=user, batch_size=500)
    return stored


def crushing(mpa_at_28_days: float, age_days: float) -> dict[str, Any]:
    """The inputs of a cube's test."""
    force_kn = mpa_at_28_days * share_of_28_days(age_days) * CUBE_MM**2 / 1000
    return {"peak_force_kn": round(force_kn, 1), "failure": "satisfactory"}


def _concrete(
    number: int, project: Project, ingredients: list[Material], user: User, chance: np.random.Generator
) -> tuple[dict[str, Any], float]:
    """The fields of its samples, and its strength by Abrams' law."""
    cement, ash, water, *_ = amounts = chance.uniform(*np.transpose([*KG_M3.values()])).round()
    mpa, name = 130 / 9 ** (water / (cement + 0.4 * ash)), f"Concrete {number}"
    fields = {
        "project": project,
        "strength_class": "C30/37" if mpa > 44 else "C25/30" if mpa > 36 else "C16/20",
    }
    if number % 4 == 3:
        return fields | {
            "material": records.save(user=user, record=Material(name=name, project=project))
        }, mpa
    components = [
        MixComponent(material=one, amount=amount, basis="kg_m3")
        for one, amount in zip(ingredients, amounts.tolist(), strict=True)
        if amount
    ]
    mix = mixes.save(user=user, mix=MixDesign(name=name, project=project), components=components)
    return fields | {"mix": mix}, mpa
