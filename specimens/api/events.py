from typing import Any

from rest_framework import mixins, serializers
from rest_framework.response import Response

from specimens.models.events import CreepEvent
from specimens.models.readings import GaugeSegment
from specimens.services import events
from specimens.web.api import ReadOnlyViewSet, RecordSerializer, post_action
from specimens.web.reasons import ReasonSerializer


class EventSerializer(RecordSerializer):
    entered_by = serializers.CharField(source="entered_by.username", read_only=True)

    class Meta:
        model = CreepEvent
        fields = [
            *("test", "kind", "happened_at", "why", *CreepEvent.ALL_DETAILS),
            *("entered_at", "entered_by", "undone", "why_undone"),
        ]

    def get_field_names(self, declared_fields: Any, info: Any) -> list[str]:
        return ["id", *self.Meta.fields]  # An event is never edited, so it needs no version.

    def create(self, validated_data: dict[str, Any]) -> CreepEvent:
        return events.record(user=self.context["request"].user, event=CreepEvent(**validated_data))


class EventViewSet(mixins.CreateModelMixin, ReadOnlyViewSet):
    """Re-zeroes, gauge swaps, load changes, unloadings, collapses and ends. A retry stores nothing twice."""

    queryset = CreepEvent.objects.select_related("entered_by").order_by("pk")
    serializer_class = EventSerializer
    filterset_fields = ["test", "test__specimen__code", "kind", "undone"]

    @post_action(ReasonSerializer)
    def undo(self, request: Any, pk: Any) -> Response:
        event = self.get_object()
        events.undo(user=request.user, event=event, **self.validated(ReasonSerializer))
        return Response(self.get_serializer(event).data)


class GaugeSettingSerializer(serializers.ModelSerializer):
    class Meta:
        model = GaugeSegment
        fields = ["id", "test", "starts_at", "instrument", "direction", "zero_mm", "base_mm"]


class GaugeSettingViewSet(ReadOnlyViewSet):
    """How a gauge's values become deformation. Starting a test makes the first; events make the rest."""

    queryset = GaugeSegment.objects.order_by("pk")
    serializer_class = GaugeSettingSerializer
    filterset_fields = ["test", "instrument"]
