from typing import Any

from django.db.models import prefetch_related_objects
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.response import Response

from specimens.models.readings import Reading
from specimens.services import readings
from specimens.web.api import OffsetDateTime, StrictFloat, post_action
from specimens.web.batches import BatchViewSet, LoggedSerializer
from specimens.web.filters import FilterSet, TextFilter
from specimens.web.reasons import ReasonSerializer


class ReadingSerializer(serializers.ModelSerializer):
    specimen = serializers.CharField(source="test.specimen.code")
    elapsed_days = serializers.FloatField()
    deformation_mm = serializers.FloatField()
    entered_by = serializers.CharField(source="entered_by.username")
    corrects = serializers.IntegerField(source="corrects.reading_id", allow_null=True)
    reason = serializers.CharField(
        source="amendment.reason", allow_null=True, help_text="Why it was corrected or voided."
    )

    class Meta:
        model = Reading
        fields = [
            *("id", "specimen", "observed_at", "elapsed_days", "deformation_mm", "value_mm", "from_gauge"),
            *("entered_at", "entered_by", "state", "corrects", "reason"),
        ]


class ValueSerializer(serializers.Serializer):
    deformation_mm = StrictFloat(required=False)
    gauge_mm = StrictFloat(required=False, help_text="The gauge's own value, in its place.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        from_gauge = "gauge_mm" in attrs
        if from_gauge == ("deformation_mm" in attrs):
            raise serializers.ValidationError({"deformation_mm": "Give either deformation_mm or gauge_mm."})
        value_mm = attrs.pop("gauge_mm" if from_gauge else "deformation_mm")
        return attrs | {"value_mm": value_mm, "from_gauge": from_gauge}


class EntrySerializer(ValueSerializer):
    specimen = serializers.CharField(max_length=100, help_text="Its code.")
    observed_at = OffsetDateTime()


class CorrectionSerializer(ValueSerializer, ReasonSerializer):
    observed_at = OffsetDateTime(required=False)


class LoggedReadingsSerializer(LoggedSerializer):
    warnings = serializers.SerializerMethodField(help_text="Gauges without a valid calibration.")

    def get_warnings(self, batch: readings.ReadingBatch) -> list[str]:
        uses = (use for test, new in batch.new.items() for use in readings.with_segments(test, new))
        last_uses = {gauge: entry.observed_at for entry, gauge in uses}
        prefetch_related_objects(list(last_uses), "instrument__calibrations")
        faults = {
            gauge.instrument.calibration_fault(when) for gauge, when in last_uses.items() if gauge.instrument
        }
        return sorted(filter(None, faults))


class ReadingFilter(FilterSet):
    specimen = TextFilter("test__specimen__code")
    observed = filters.IsoDateTimeFromToRangeFilter("observed_at")
    state = filters.ChoiceFilter(choices=Reading.State.choices, help_text="By default, live.")

    def filter_queryset(self, queryset: Any) -> Any:
        return super().filter_queryset(queryset if self.form.cleaned_data["state"] else queryset.live())


class ReadingViewSet(BatchViewSet):
    queryset = (
        Reading.objects.select_related("segment", "amendment", "corrects")
        .prefetch_related("test__specimen", "entered_by")
        .order_by("test_id", "observed_at", "pk")
    )
    serializer_class = ReadingSerializer
    filterset_class = ReadingFilter

    def name_of(self, position: int, field: str) -> str:
        if field != "value_mm":
            return field
        sent: Any = self.request.data
        return "gauge_mm" if "gauge_mm" in (sent[position] if self.is_batch else sent) else "deformation_mm"

    @extend_schema(
        request=EntrySerializer, responses={200: LoggedReadingsSerializer, 201: LoggedReadingsSerializer}
    )
    def create(self, request: Any) -> Response:
        """Log one reading or a list of them, all or none. A retry stores nothing twice."""
        entries = [readings.ReadingEntry(**one) for one in self.batch(EntrySerializer)]
        outcome = readings.log(user=request.user, entries=entries)
        return self.answer_with(LoggedReadingsSerializer(outcome).data, outcome.new_count)

    @post_action(CorrectionSerializer, {201: ReadingSerializer})
    def correct(self, request: Any, pk: Any) -> Response:
        reading, data = self.get_object(), self.validated(CorrectionSerializer)
        reason = data.pop("reason")
        entry = readings.ReadingEntry(
            reading.test.specimen.code, **{"observed_at": reading.observed_at, **data}
        )
        replacement = readings.correct(user=request.user, reading=reading, entry=entry, reason=reason)
        return Response(self.get_serializer(replacement).data, status.HTTP_201_CREATED)

    @post_action(ReasonSerializer)
    def void(self, request: Any, pk: Any) -> Response:
        readings.void(user=request.user, reading=self.get_object(), **self.validated(ReasonSerializer))
        return Response(self.get_serializer(self.get_object()).data)
