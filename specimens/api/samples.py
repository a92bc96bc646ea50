from typing import Any

from django.db.models import Prefetch
from rest_framework import serializers

from specimens.api.casting import PlanSerializer, plans_from
from specimens.breaking.registry import all_kinds
from specimens.collation import in_order
from specimens.models.presets import Preset
from specimens.models.project_limits import ProjectSpecification
from specimens.models.samples import Sample
from specimens.models.specimens import Specimen
from specimens.services import casting, samples
from specimens.web.api import RecordSerializer, RecordViewSet, own_fields


class SampleSerializer(RecordSerializer):
    sets: Any = serializers.PrimaryKeyRelatedField(many=True, read_only=True)
    specimens = serializers.SerializerMethodField(help_text="Their codes.")

    class Meta:
        model = Sample
        fields = [
            *("code", "project", "material", "mix", "cast_at", *Sample.PARTICULARS),
            *("simulated", "sets", "specimens"),
        ]
        fixed = ["project"]
        extra_kwargs = {"code": {"required": False}}

    def get_specimens(self, sample: Sample) -> list[str]:
        return in_order(one.code for its_set in sample.sets.all() for one in its_set.specimens.all())


class BookingSerializer(SampleSerializer):
    curing = serializers.CharField(max_length=200, required=False, allow_blank=True, write_only=True)
    tests = serializers.ListSerializer(
        child=PlanSerializer(), max_length=casting.MAX_SPECIMENS, write_only=True
    )

    class Meta(SampleSerializer.Meta):
        fields = [*SampleSerializer.Meta.fields, "curing", "tests"]

    def create(self, validated_data: dict[str, Any]) -> Sample:
        plans, curing = plans_from(validated_data.pop("tests")), validated_data.pop("curing", "")
        validated_data.pop("reason", None)
        sample = Sample(**validated_data | {"version": 0})
        return samples.book(user=self.context["request"].user, sample=sample, plans=plans, curing=curing)


class SampleViewSet(RecordViewSet):
    """What arrived or was cast at one time. Adding one books it, with a set for each test and age."""

    queryset = Sample.objects.prefetch_related(
        Prefetch("sets__specimens", Specimen.objects.only("code", "set"))
    ).order_by("code_key")
    filterset_fields = ["code", "reference", "material", "mix", "strength_class", "simulated"]

    def get_serializer_class(self) -> type[SampleSerializer]:
        return BookingSerializer if self.action == "create" else SampleSerializer

    def perform_destroy(self, instance: Any) -> None:
        samples.remove(user=self.request.user, sample=instance)


class PresetSerializer(RecordSerializer):
    class Meta:
        model = Preset
        fields = own_fields(Preset)

    def validate_kind(self, kind: str) -> str:
        if kind not in (kinds := all_kinds()):
            raise serializers.ValidationError(f"The test must be one of {', '.join(kinds)}.")
        return kind


class PresetViewSet(RecordViewSet):
    queryset = Preset.objects.order_by("pk")
    serializer_class = PresetSerializer


class ProjectSpecificationSerializer(RecordSerializer):
    class Meta:
        model = ProjectSpecification
        fields = ["project", "mix", "material", "property", "age_days", *ProjectSpecification.LIMITS]
        fixed = ["project"]


class ProjectSpecificationViewSet(RecordViewSet):
    """Limits that are given once for a project, or for one of its mixes or materials. Sets inherit them."""

    queryset = ProjectSpecification.objects.order_by("pk")
    serializer_class = ProjectSpecificationSerializer
    filterset_fields = ["mix", "material", "property"]
