"""Ingredients, mixes and castings for tests, made through the services."""

from datetime import timedelta

from django.utils import timezone

from specimens.models.materials import Material
from specimens.models.mixes import MixComponent, MixDesign
from specimens.models.people import User
from specimens.models.specimens import SpecimenSet
from specimens.services import casting, mixes, records

CYLINDER = {"diameter_mm": 50, "thickness_mm": 100}


def _manager():
    return User.objects.get(username="manager")


def ingredient(name, **properties):
    known = Material.objects.filter(name=name).first()
    return known or records.save(user=_manager(), record=Material(name=name, kind="ingredient", **properties))


def make_mix(project, name="R30", rubber_pct=30, rubber_mm=(1, 2)):
    """40 % cement; rubber and sand share the rest."""
    cement = ingredient("Cement", density_kg_m3=3100, cost_per_kg=0.1234, co2_kg_per_kg=0.8)
    sand = ingredient("Sand", density_kg_m3=2650, cost_per_kg=0.02, co2_kg_per_kg=0.01)
    rubber = ingredient(
        f"Rubber {rubber_mm[1]}",
        family="Rubber",
        particle_min_mm=rubber_mm[0],
        particle_max_mm=rubber_mm[1],
        density_kg_m3=1100,
        cost_per_kg=0.5,
        co2_kg_per_kg=0.2,
    )
    components = [
        MixComponent(material=cement, amount=40, basis="pct_whole"),
        MixComponent(material=rubber, amount=rubber_pct, basis="pct_rest"),
        MixComponent(material=sand, amount=100 - rubber_pct, basis="pct_rest"),
    ]
    return mixes.save(user=_manager(), mix=MixDesign(name=name, project=project), components=components)


def cast(mix, ages=(28, 28), days_ago=1, project=None, **of_set):
    cast_at = timezone.now() - timedelta(days=days_ago)
    like = SpecimenSet(project=project or mix.project, mix=mix, cast_at=cast_at, **of_set)
    return casting.cast(user=_manager(), like=like, plans=[casting.Plan("compression", ages, CYLINDER)])


def typed(*rows, **fields):
    """The mix form's data, from rows of name, amount, basis and, if it is a base component, True."""
    for place, (name, amount, basis, *is_base) in enumerate(rows):
        row = {"material": ingredient(name).pk, "amount": amount, "basis": basis, "is_base": bool(is_base)}
        fields |= {f"{place}-{key}": value for key, value in row.items()}
    return fields
