from typing import Any

from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.response import Response

from specimens.models.climate import ClimateReading, Excursion, Room
from specimens.services import climate
from specimens.web.api import (
    OffsetDateTime,
    RecordSerializer,
    RecordViewSet,
    ScopedViewSet,
    StrictFloat,
    post_action,
)
from specimens.web.batches import BatchViewSet, EntryListSerializer, LoggedSerializer
from specimens.web.filters import FilterSet, TextFilter
from specimens.web.reasons import ReasonSerializer


class RoomSerializer(RecordSerializer):
    class Meta:
        model = Room
        fields = ["name", "sensor", "last_read_at"]


class ClimateEntrySerializer(serializers.Serializer):
    room = serializers.CharField(max_length=100, help_text="Its name.")
    observed_at = OffsetDateTime()
    temperature_c = StrictFloat(required=False, allow_null=True)
    humidity_pct = StrictFloat(required=False, allow_null=True)

    class Meta:
        list_serializer_class = EntryListSerializer


class ClimateSerializer(serializers.ModelSerializer):
    room = serializers.CharField(source="room.name")
    entered_by = serializers.CharField(source="entered_by.username")

    class Meta:
        model = ClimateReading
        fields = ["id", *climate.ClimateEntry._fields, "entered_at", "entered_by", "voided_at", "void_reason"]


class ExcursionSerializer(serializers.ModelSerializer):
    what = serializers.CharField()

    class Meta:
        model = Excursion
        fields = ["room", "method", "what", "starts_at", "ends_at", "peak"]


class ClimateFilter(FilterSet):
    room = TextFilter("room__name")
    observed = filters.IsoDateTimeFromToRangeFilter("observed_at")


class RoomViewSet(RecordViewSet):
    queryset = Room.objects.order_by("name_key")
    serializer_class = RoomSerializer
    filterset_fields = ["name"]


class ClimateViewSet(BatchViewSet):
    queryset = ClimateReading.objects.prefetch_related("room", "entered_by").order_by(
        "room_id", "observed_at", "pk"
    )
    serializer_class = ClimateSerializer
    filterset_class = ClimateFilter

    @extend_schema(request=ClimateEntrySerializer, responses={200: LoggedSerializer, 201: LoggedSerializer})
    def create(self, request: Any) -> Response:
        """Log one reading of a room or a list of them, all or none. A retry stores nothing twice."""
        entries = [climate.ClimateEntry(**one) for one in self.batch(ClimateEntrySerializer)]
        logged = climate.log(user=request.user, entries=entries)
        return self.answer_with(LoggedSerializer(logged).data, logged.new_count)

    @post_action(ReasonSerializer)
    def void(self, request: Any, pk: Any) -> Response:
        climate.void(user=request.user, reading=self.get_object(), **self.validated(ReasonSerializer))
        return Response(self.get_serializer(self.get_object()).data)


class ExcursionViewSet(mixins.ListModelMixin, ScopedViewSet):
    queryset = Excursion.objects.order_by("starts_at", "pk")
    serializer_class = ExcursionSerializer
    filterset_fields = ["room", "method"]
