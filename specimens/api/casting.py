from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.response import Response

from specimens.api.specimens import SetSerializer, SpecimenSerializer
from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.models.planning import PlannedTest
from specimens.models.projects import Project
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import casting
from specimens.web.api import (
    OffsetDateTime,
    ReadOnlyViewSet,
    ScopedKeyField,
    ScopedViewSet,
    StrictFloat,
    post_action,
)
from specimens.web.reasons import ReasonSerializer


class SizeSerializer(serializers.Serializer):
    length_mm = StrictFloat(required=False)
    width_mm = StrictFloat(required=False)
    diameter_mm = StrictFloat(required=False)
    thickness_mm = StrictFloat(required=False, help_text="Or height.")


class PlanSerializer(SizeSerializer):
    kind = serializers.SlugField(
        help_text="compression, hopkinson, pull_off, or the key of a further property."
    )
    ages_days = serializers.ListField(
        child=StrictFloat(allow_null=True),
        max_length=casting.MAX_SPECIMENS,
        help_text="One for each specimen; null for any age.",
    )


def plans_from(tests: list[dict[str, Any]]) -> list[casting.Plan]:
    return [casting.Plan(one.pop("kind"), one.pop("ages_days"), one) for one in tests]


class CastingSerializer(serializers.Serializer):
    project = ScopedKeyField(queryset=Project.objects.all())
    mix = ScopedKeyField(queryset=MixDesign.objects.all(), required=False)
    material = ScopedKeyField(queryset=Material.objects.all(), required=False)
    cast_at = OffsetDateTime(required=False)
    curing = serializers.CharField(max_length=200, required=False, allow_blank=True)
    tests = serializers.ListSerializer(child=PlanSerializer(), max_length=casting.MAX_SPECIMENS)


class MeasurementSerializer(SizeSerializer):
    mass_g = StrictFloat(required=False)
    version = serializers.IntegerField(min_value=0, help_text="The specimen's, as it was read.")
    confirmed = serializers.BooleanField(default=False, help_text="Stores a density that was questioned.")
    reason = serializers.CharField(max_length=500, default="")


class PlannedAgeSerializer(ReasonSerializer):
    age_days = StrictFloat(allow_null=True)


class CancellingSerializer(serializers.Serializer):
    reason = serializers.CharField(max_length=500, required=False, help_text="A report prints it.")


class PlannedTestSerializer(serializers.ModelSerializer):
    simulated = serializers.BooleanField(source="specimen.set.simulated", read_only=True)

    class Meta:
        model = PlannedTest
        fields = ["id", "specimen", "kind", "age_days", *PlannedTest.derived, "simulated"]


class CastingViewSet(ScopedViewSet):
    queryset = SpecimenSet.objects.all()
    serializer_class = SetSerializer
    pagination_class = None

    @post_action(CastingSerializer, {201: SetSerializer(many=True)}, detail=False)
    def cast(self, request: Any) -> Response:
        """Make specimens for breaking tests: one set for each test and age."""
        data = self.validated(CastingSerializer)
        plans = plans_from(data.pop("tests"))
        made = casting.cast(user=request.user, like=SpecimenSet(**data), plans=plans)
        return Response(self.get_serializer(made, many=True).data, status.HTTP_201_CREATED)

    @post_action(PlannedAgeSerializer, url_path="planned-age")
    def planned_age(self, request: Any, pk: Any) -> Response:
        """Move all of a set's planned tests to another age."""
        specimen_set = self.get_object()
        casting.change_age(
            user=request.user, specimen_set=specimen_set, **self.validated(PlannedAgeSerializer)
        )
        return Response(self.get_serializer(specimen_set).data)


class MeasuringViewSet(ScopedViewSet):
    queryset = Specimen.objects.all()
    serializer_class = SpecimenSerializer

    @post_action(MeasurementSerializer)
    def measure(self, request: Any, pk: Any) -> Response:
        """Store mass and size. A density that is hard to believe is refused until it is confirmed."""
        specimen, data = self.get_object(), self.validated(MeasurementSerializer)
        specimen.version, confirmed, reason = map(data.pop, ("version", "confirmed", "reason"))
        casting.measure(
            user=request.user, specimen=specimen, measured=data, confirmed=confirmed, reason=reason
        )
        return Response(self.get_serializer(specimen).data)


class PlannedTestViewSet(ReadOnlyViewSet):
    queryset = PlannedTest.objects.select_related("specimen__set").order_by("pk")
    serializer_class = PlannedTestSerializer
    filterset_fields = {
        **{name: ["exact"] for name in ("specimen", "specimen__set", "specimen__project", "kind", "done")},
        "due_at": ["lte", "gte"],
    }

    @extend_schema(parameters=[CancellingSerializer])
    def destroy(self, request: Any, pk: Any) -> Response:
        """Take the test off the plan."""
        asked = CancellingSerializer(data=request.query_params or request.data)
        asked.is_valid(raise_exception=True)
        casting.cancel(user=request.user, planned=self.get_object(), **asked.validated_data)
        return Response(status=status.HTTP_204_NO_CONTENT)
