from rest_framework import serializers

from specimens.models.specimens import Specimen, SpecimenSet
from specimens.web.api import RecordSerializer, RecordViewSet


class SetSerializer(RecordSerializer):
    class Meta:
        model = SpecimenSet
        fields = ["code", "sample", "project", "material", "mix", "cast_at", "curing", "source", "simulated"]


class SpecimenSerializer(RecordSerializer):
    density_kg_m3 = serializers.FloatField(read_only=True, allow_null=True)
    density_doubt = serializers.CharField(
        source="density_warning", read_only=True, help_text="Why the density is hard to believe, if it is."
    )
    simulated = serializers.BooleanField(source="set.simulated", read_only=True)

    class Meta:
        model = Specimen
        fields = [
            *("code", "project", "set", "length_mm", "width_mm", "diameter_mm", "thickness_mm"),
            *("size_is_nominal", "mass_g", "density_kg_m3", "density_doubt", "descriptors", "simulated"),
        ]
        fixed = ["project", "set"]


class SetViewSet(RecordViewSet):
    queryset = SpecimenSet.objects.order_by("code_key")
    serializer_class = SetSerializer
    filterset_fields = ["code", "sample", "material", "mix", "simulated"]


class SpecimenViewSet(RecordViewSet):
    queryset = (
        Specimen.objects.select_related("set__material", "set__mix")
        .prefetch_related("set__mix__components__material")
        .order_by("code_key")
    )
    serializer_class = SpecimenSerializer
    filterset_fields = ["code", "set__material", "set__mix", "creep_test__state"]
