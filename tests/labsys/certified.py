"""Samples of cubes on their way to a certificate."""

import re
from datetime import timedelta
from html import unescape

import pytest
from django.urls import reverse
from django.utils import timezone

from labsys.reports import certifying, printing, workflow
from specimens.models.materials import Material
from specimens.models.planning import PlannedTest
from specimens.models.samples import Sample
from specimens.services import casting, records, results, samples

CUBE = {"length_mm": 150, "width_mm": 150, "thickness_mm": 150}


@pytest.fixture
def no_typesetter(monkeypatch):
    """For tests that are not about what the PDF says."""
    monkeypatch.setattr(printing, "_typeset", lambda document: b"%PDF " + document.encode())
    yield
    printing._check_words.cache_clear()


def booked(user, project, ages=(7, 28, 28), **fields):
    concrete = Material.objects.filter(name="Pump mix", project=project).first()
    concrete = concrete or records.save(user=user, record=Material(name="Pump mix", project=project))
    sample = Sample(project=project, material=concrete, cast_at=timezone.now() - timedelta(days=28), **fields)
    return samples.book(user=user, sample=sample, plans=[casting.Plan("compression", ages, CUBE)])


def crushed(user, sample, *strengths_mpa):
    """Weigh and crush its next cubes, each when it fell due."""
    waiting = PlannedTest.objects.waiting().filter(specimen__set__sample=sample, specimen__results=None)
    entries = []
    for plan, mpa in zip(waiting, strengths_mpa, strict=False):
        cube = casting.measure(user=user, specimen=plan.specimen, measured=CUBE | {"mass_g": 7952})
        inputs = {"peak_force_kn": round(22.5 * mpa, 1), "failure": "satisfactory", "rate_mpa_s": 0.6}
        entries.append(results.ResultEntry(cube, plan.kind, plan.due_at, inputs))
    return results.record(user=user, entries=entries).results


def awaiting_approval(user, project, **fields):
    sample = booked(user, project, [28], **fields)
    crushed(user, sample, 44)
    return certifying.draw_up_and_submit(user=user, sample=sample)


def approved(author, manager, project):
    return workflow.approve(user=manager, report=awaiting_approval(author, project))


def certify(client, *chosen):
    return client.post(
        reverse("admin:draft_certificates"), {"samples": [one.pk for one in chosen]}, follow=True
    )


def told(page):
    """Its messages. They are read from the page, since test clients in threads mix their contexts."""
    return unescape(" ".join(re.findall(r'<li class="(?:success|info|error)">(.*?)</li>', page.text)))
