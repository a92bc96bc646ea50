from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status
from rest_framework.decorators import action
from rest_framework.response import Response

from specimens.models.creep import CreepTest, LoadLevel
from specimens.models.events import CreepEvent
from specimens.models.readings import GaugeSegment
from specimens.models.specimens import SpecimenSet
from specimens.services import events
from specimens.web.api import OffsetDateTime, ReadOnlyViewSet, RecordSerializer, ScopedKeyField, post_action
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


class SharedEventSerializer(serializers.Serializer):
    set = ScopedKeyField(
        queryset=SpecimenSet.objects.all(),
        required=False,
        help_text="For those of its tests that it applies to.",
    )
    tests = ScopedKeyField(queryset=CreepTest.objects.all(), many=True, required=False)
    kind = serializers.ChoiceField([kind.value for kind in events.SHARED_KINDS])
    happened_at = OffsetDateTime()
    why = serializers.CharField(max_length=500)
    load_level = ScopedKeyField(queryset=LoadLevel.objects.all(), required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("set" in attrs) == bool(attrs.get("tests")):
            raise serializers.ValidationError("Give either a set or tests.")
        if "set" in attrs:
            members = CreepTest.objects.filter(specimen__set=attrs.pop("set"))
            # Those that have this very event too, so that a retry gets the same answer.
            same = {"events__kind": attrs["kind"], "events__happened_at": attrs["happened_at"]}
            attrs["tests"] = [
                *events.open_tests(members, attrs["kind"]),
                *members.filter(events__undone=False, **same),
            ]
        return attrs | {"tests": list(dict.fromkeys(attrs["tests"]))}


class EventViewSet(mixins.CreateModelMixin, ReadOnlyViewSet):
    """Re-zeroes, gauge swaps, load changes, unloadings, collapses and ends. A retry stores nothing twice."""

    queryset = CreepEvent.objects.select_related("entered_by").order_by("pk")
    serializer_class = EventSerializer
    filterset_fields = ["test", "test__specimen__code", "kind", "undone"]

    @extend_schema(request=SharedEventSerializer, responses={201: EventSerializer(many=True)})
    @action(detail=False, methods=["post"], filter_backends=[], pagination_class=None)
    def several(self, request: Any) -> Response:
        """Record one event for a whole set or for several tests, all or none."""
        data = self.validated(SharedEventSerializer)
        tests = data.pop("tests")
        recorded = events.record_for_all(user=request.user, event=CreepEvent(**data), tests=tests)
        return Response(self.get_serializer(recorded, many=True).data, status.HTTP_201_CREATED)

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
