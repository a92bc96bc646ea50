from typing import Any

from django.db import transaction
from rest_framework import serializers
from rest_framework.response import Response

from specimens.models.creep import CreepTest, LoadLevel
from specimens.models.creep_methods import CreepMethod
from specimens.models.instruments import Instrument
from specimens.models.readings import GaugeSegment
from specimens.services import sets
from specimens.web.api import (
    OffsetDateTime,
    RecordSerializer,
    RecordViewSet,
    ScopedKeyField,
    StrictFloat,
    own_fields,
    post_action,
)


class MethodSerializer(RecordSerializer):
    class Meta:
        model = CreepMethod
        fields = own_fields(CreepMethod)


class LoadLevelSerializer(RecordSerializer):
    total_n = serializers.FloatField(read_only=True, allow_null=True)

    class Meta:
        model = LoadLevel
        fields = ["project", "stress_kpa", "force_n", "weights_kg", "plate_kg", "total_n"]
        fixed = ["project"]


class CreepTestSerializer(RecordSerializer):
    stress_kpa = serializers.FloatField(read_only=True, allow_null=True)
    method = ScopedKeyField(queryset=CreepMethod.objects.all(), default=CreepMethod.default)

    class Meta:
        model = CreepTest
        fields = [
            *(
                "specimen",
                "load_level",
                "stress_kpa",
                "method",
                "rig",
                "room",
                "state",
                "is_past",
                "loaded_at",
            ),
            *("constant_until", "unloaded_at", "ended_at", "x0_mm", "x0_derived", "limit_mm"),
            *CreepTest.derived,
        ]
        fixed = ["specimen"]

    @transaction.atomic
    def update(self, instance: CreepTest, validated_data: dict[str, Any]) -> CreepTest:
        """A new loading time goes through its own service, since readings move with it."""
        loaded_at, reason = (
            validated_data.get("loaded_at", instance.loaded_at),
            validated_data.get("reason", ""),
        )
        if loaded_at == instance.loaded_at or not instance.is_started:
            return super().update(instance, validated_data)
        if loaded_at is None:
            raise serializers.ValidationError(
                {"loaded_at": ["A loading time can be corrected, but not removed."]}
            )
        test = super().update(instance, validated_data | {"loaded_at": instance.loaded_at})
        sets.correct_loading(user=self.context["request"].user, test=test, loaded_at=loaded_at, reason=reason)
        return test


class StartSerializer(serializers.Serializer):
    loaded_at = OffsetDateTime()
    instrument = ScopedKeyField(queryset=Instrument.objects.all(), required=False)
    direction = serializers.ChoiceField(GaugeSegment.Direction.choices, required=False)
    zero_mm = StrictFloat(required=False, help_text="The gauge's value before loading.")


class MethodViewSet(RecordViewSet):
    queryset = CreepMethod.objects.order_by("pk")
    serializer_class = MethodSerializer


class LoadLevelViewSet(RecordViewSet):
    queryset = LoadLevel.objects.order_by("pk")
    serializer_class = LoadLevelSerializer
    filterset_fields = ["project"]


class CreepTestViewSet(RecordViewSet):
    queryset = CreepTest.objects.select_related("specimen", "load_level").order_by("pk")
    serializer_class = CreepTestSerializer
    filterset_fields = ["specimen", "specimen__code", "specimen__project", "state", "rig"]

    @post_action(StartSerializer)
    def start(self, request: Any, pk: Any) -> Response:
        test, data = self.get_object(), self.validated(StartSerializer)
        sets.start(user=request.user, test=test, loaded_at=data.pop("loaded_at"), gauge=GaugeSegment(**data))
        return Response(self.get_serializer(test).data)
