"""One project with a seeded, simulated run of deliveries. It serves timing, never accuracy."""

import statistics
from datetime import timedelta
from random import Random
from time import process_time

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from specimens.models.materials import Material
from specimens.models.people import User
from specimens.models.planning import PlannedTest
from specimens.models.projects import Project
from specimens.models.samples import Sample, shared_values
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import results
from specimens.standards.compression import AGE_WINDOWS

CUBE = {"length_mm": 150, "width_mm": 150, "thickness_mm": 150}
CUBES_AT_DAYS = {7: 1, 28: 2}
DAYS, LATE_SHARE = 730, 0.02


def fill(count: int) -> Project:
    """Four concretes over two years. The records are made in bulk; the results go through the service."""
    chance, now = Random(1), timezone.now()
    project = Project.objects.create(code="SITE", name="Generated")
    concretes = [Material.objects.create(name=f"Concrete {n}", project=project) for n in range(4)]
    samples = Sample.objects.bulk_create(
        Sample(
            code=f"D{n}",
            project=project,
            material=chance.choice(concretes),
            strength_class="C30/37",
            cast_at=now - timedelta(DAYS * (1 - n / count)),
        )
        for n in range(count)
    )
    ages = [(sample, days) for sample in samples for days in CUBES_AT_DAYS]
    sets = SpecimenSet.objects.bulk_create(
        SpecimenSet(code=f"{sample}-{days}d", sample=sample, **shared_values(sample)) for sample, days in ages
    )
    plans = [
        PlannedTest(
            specimen=Specimen(code=f"{one}-{n}", set=one, project=project, **CUBE),
            kind="compression",
            age_days=days,
        )
        for one, (_, days) in zip(sets, ages, strict=True)
        for n in range(CUBES_AT_DAYS[days])
    ]
    Specimen.objects.bulk_create(plan.specimen for plan in plans)
    for plan in plans:
        plan.set_times(AGE_WINDOWS)
    PlannedTest.objects.bulk_create(plans)
    entries = [
        results.ResultEntry(
            plan.specimen,
            plan.kind,
            min(now, plan.due_at + timedelta(2 * (chance.random() < LATE_SHARE))),
            {"peak_force_kn": round(chance.gauss(1030, 40))},
        )
        for plan in plans
        if plan.due_at < now
    ]
    user = User.objects.create_user("timed", role="manager")
    for start in range(0, len(entries), 1000):
        results.record(user=user, entries=entries[start : start + 1000])
    return project


def time_pages(project: Project) -> None:
    client = User.objects.create_user("builder", role="client")
    project.members.add(client)
    page, since = f"/admin/project/{project.pk}/", timezone.localdate() - timedelta(60)
    print(f"{project.samples.count()} samples")
    for username, url in [
        ("timed", page),
        ("timed", f"{page}?since={since}"),
        ("timed", f"{page}?since={since}&rule=en206-continuous"),
        ("timed", f"/api/v1/projects/{project.pk}/conformity/"),
        ("builder", "/admin/"),
    ]:
        browser, seconds = Client(headers={"host": "localhost"}), []
        browser.force_login(User.objects.get(username=username), "django.contrib.auth.backends.ModelBackend")
        for _ in range(9):
            start = process_time()
            browser.get(url)
            seconds.append(process_time() - start)
        with CaptureQueriesContext(connection) as queries:
            answer = browser.get(url)
        assert answer.status_code == 200, url
        median_ms, size_kb = 1000 * statistics.median(seconds), len(answer.content) / 1000
        print(f"{median_ms:5.0f} ms of CPU, {len(queries):2} queries, {size_kb:3.0f} kB: {username}, {url}")
