from rest_framework import serializers

from specimens.models.readings import GaugeSegment
from specimens.web.api import ReadOnlyViewSet


class GaugeSettingSerializer(serializers.ModelSerializer):
    class Meta:
        model = GaugeSegment
        fields = ["id", "test", "starts_at", "instrument", "direction", "zero_mm", "base_mm"]


class GaugeSettingViewSet(ReadOnlyViewSet):
    """How a gauge's values become deformation. Starting a test makes the first; events make the rest."""

    queryset = GaugeSegment.objects.order_by("pk")
    serializer_class = GaugeSettingSerializer
    filterset_fields = ["test", "instrument"]
