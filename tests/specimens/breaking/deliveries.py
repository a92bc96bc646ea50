"""Samples of concrete with their cubes, made through the services."""

from datetime import timedelta

from django.utils import timezone

from specimens.models.mixes import MixDesign
from specimens.models.people import User
from specimens.models.samples import Sample
from specimens.models.specimens import Specimen
from specimens.services import casting, results, samples
from tests.specimens.breaking.cases import save

CUBE = {"length_mm": 100, "width_mm": 100, "thickness_mm": 100}
CYLINDER = {"diameter_mm": 150, "thickness_mm": 300}


def deliver(project, days_ago, *strengths_mpa, ages=None, size=CUBE, tested_days=None, **particulars):
    """Book a sample, and crush a specimen for each strength that is not None."""
    user = User.objects.get(username="manager")
    mix = project.mixdesign_set.first() or save(MixDesign(project=project, name="Slab mix"))
    cast_at = timezone.localtime().replace(hour=10, minute=0, second=0, microsecond=0) - timedelta(days_ago)
    sample = Sample(
        project=project, cast_at=cast_at, **{"mix": mix, "strength_class": "C30/37"} | particulars
    )
    ages = ages or [28] * len(strengths_mpa)
    samples.book(user=user, sample=sample, plans=[casting.Plan("compression", tuple(ages), size)])
    entries = [
        results.ResultEntry(
            one,
            "compression",
            cast_at + timedelta(tested_days or age),
            {"peak_force_kn": mpa * one.area_mm2 / 1000},
            confirmed=True,
        )
        for one, age, mpa in zip(specimens_of(sample), ages, strengths_mpa, strict=True)
        if mpa
    ]
    results.record(user=user, entries=entries)
    return sample


def deliver_run(project, strengths_mpa, first_days_ago=90, **options):
    return [deliver(project, first_days_ago - n, mpa, **options) for n, mpa in enumerate(strengths_mpa)]


def specimens_of(sample):
    return list(Specimen.objects.filter(set__sample=sample).select_related("set").order_by("pk"))
