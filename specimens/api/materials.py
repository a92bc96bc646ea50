from typing import Any

from rest_framework import serializers

from specimens.models.materials import Material
from specimens.web.api import RecordSerializer, RecordViewSet, own_fields, resource


class WithoutCostForClients(serializers.Serializer):
    """To a client, `cost_per_kg` is always null."""

    def to_representation(self, instance: Any) -> dict[str, Any]:
        row = super().to_representation(instance)
        return row if self.context["request"].user.is_technician else row | {"cost_per_kg": None}


class MaterialSerializer(WithoutCostForClients, RecordSerializer):
    class Meta:
        model = Material
        fields = own_fields(Material)


@resource("materials")
class MaterialViewSet(RecordViewSet):
    queryset = Material.objects.order_by("pk")
    serializer_class = MaterialSerializer
    filterset_fields = ["name", "project", "kind", "family"]
