"""A small lab whose strength follows a known rule."""

from datetime import timedelta
from math import exp
from random import Random

from predictions.models.versions import ModelDecision, ModelVersion
from predictions.topics import topic_of
from specimens.models.people import User
from specimens.models.properties import Property
from specimens.models.specimens import Specimen
from specimens.services import results
from specimens.standards.loads import circle_area_mm2
from tests.making import work
from tests.specimens.mixing import cast, make_mix

RUBBER_PCT = (5, 10, 15, 20, 25, 35, 40, 45, 50, 55)
QUICK_SETTINGS = {"trees": 5}


def true_mpa(rubber_pct):
    return 20 * exp(-0.02 * rubber_pct)


def strength():
    return Property.objects.get(key="compressive_strength")


def current(measured=None):
    return ModelVersion.current(topic_of(measured or strength()).name)


def specimens_of(mix):
    return list(Specimen.objects.filter(set__mix=mix))


def measure(specimen, kind="compression", **inputs):
    entry = results.ResultEntry(specimen, kind, specimen.set.cast_at + timedelta(days=28), inputs)
    return results.record(user=User.objects.get(username="manager"), entries=[entry]).results[0]


def crush(specimen, mpa):
    return measure(specimen, peak_force_kn=mpa * circle_area_mm2(50) / 1000, failure="satisfactory")


def cast_mix(project, rubber_pct, **of_set):
    mix = make_mix(project, f"R{rubber_pct}", rubber_pct)
    cast(mix, days_ago=30, **of_set)
    return mix


def fill(project, levels=RUBBER_PCT, **of_set):
    """Two results for each level of rubber."""
    chance, topic = Random(0), topic_of(strength()).name
    ModelDecision.objects.create(topic=topic, kind="promote", settings=QUICK_SETTINGS)
    mixes = [cast_mix(project, pct, **of_set) for pct in levels]
    for mix, pct in zip(mixes, levels, strict=True):
        for specimen in specimens_of(mix):
            crush(specimen, true_mpa(pct) * chance.gauss(1, 0.03))
    return mixes


def trained(project, **options):
    mixes = fill(project, **options)
    work()
    return mixes
