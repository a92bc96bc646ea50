"""The "As entered" column of an export: what an import needs and no other column holds, as JSON.

The serializers validate such a cell when it is read again.
"""

import json
from typing import Any

from rest_framework import serializers

from specimens.models.events import CreepEvent
from specimens.models.materials import Material
from specimens.models.mixes import MixComponent, MixDesign
from specimens.models.specimens import Specimen
from specimens.services.events import SHARED_KINDS
from specimens.services.mixes import MAX_COMPONENTS
from specimens.validators import validate_descriptors

HEADING = "As entered"
DESCRIPTOR_SUFFIX = " (descriptor)"
"""Marks a descriptor whose name would not survive as a plain heading."""


class MaterialDetails(serializers.ModelSerializer):
    class Meta:
        model = Material
        fields = [
            *("family", "density_kg_m3", "particle_min_mm", "particle_max_mm", "co2_kg_per_kg", "surface"),
            *("elastic_modulus_mpa", "modulus_strain", "limit_pct", "descriptors"),
        ]


class EventDetails(serializers.Serializer):
    kind = serializers.ChoiceField(SHARED_KINDS)
    happened_at = serializers.DateTimeField()
    why = serializers.CharField()
    load_n = serializers.FloatField(required=False)
    stress_kpa = serializers.FloatField(required=False)


class SpecimenDetails(serializers.Serializer):
    size_is_nominal = serializers.BooleanField(required=False)
    x0_derived = serializers.BooleanField(required=False)
    mix_revision = serializers.IntegerField(min_value=1, max_value=10**6, required=False)
    material = MaterialDetails(required=False)
    events = EventDetails(many=True, required=False)


class ComponentDetails(serializers.Serializer):
    ingredient = serializers.CharField()
    amount = serializers.FloatField()
    basis = serializers.ChoiceField(list(MixComponent.BASES))
    is_base = serializers.BooleanField(default=False)
    properties = MaterialDetails(required=False)


class MixDetails(serializers.Serializer):
    revision = serializers.IntegerField(min_value=1, max_value=10**6, default=1)
    is_batch = serializers.BooleanField(default=False)
    conditions = serializers.DictField(default=dict, validators=[validate_descriptors])
    components = serializers.ListSerializer(child=ComponentDetails(), max_length=MAX_COMPONENTS, default=list)


def of_specimen(specimen: Specimen) -> str:
    """Prefetch its test's `events`. Those of the gauge are not needed, as readings go as deformations."""
    its_set, test = specimen.set, getattr(specimen, "creep_test", None)
    events = [one for one in test.events.all() if not (one.undone or one.sets_gauge)] if test else []
    details = _given(
        size_is_nominal=specimen.size_is_nominal,
        x0_derived=test and test.x0_derived,
        mix_revision=its_set.mix and its_set.mix.revision,
        material=its_set.material and _of_material(its_set.material),
        events=list(map(_of_event, events)),
    )
    return json.dumps(details, ensure_ascii=False)


def of_mix(mix: MixDesign) -> str:
    components = [
        {"ingredient": one.material.name, "amount": one.amount, "basis": one.basis}
        | _given(is_base=one.is_base, properties=_of_material(one.material))
        for one in mix.components.all()
    ]
    details = _given(
        revision=mix.revision, is_batch=mix.is_batch, conditions=mix.conditions, components=components
    )
    return json.dumps(details, ensure_ascii=False)


def _of_material(material: Material) -> dict[str, Any]:
    values = {name: getattr(material, name) for name in MaterialDetails.Meta.fields}
    return {name: value for name, value in values.items() if value not in (None, "", {})}


def _of_event(event: CreepEvent) -> dict[str, Any]:
    load = event.load_level
    return _given(
        kind=event.kind,
        happened_at=event.happened_at.isoformat(),
        why=event.why,
        load_n=load and load.total_n,
        stress_kpa=load and load.stress_kpa,
    )


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value}
