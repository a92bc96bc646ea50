from datetime import timedelta
from typing import Any

from django.db.models import prefetch_related_objects
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.response import Response

from specimens.models.creep import UNDATED_ORIGIN
from specimens.models.readings import Reading
from specimens.services import readings
from specimens.web.api import OffsetDateTime, StrictFloat, post_action
from specimens.web.batches import BatchViewSet, EntryListSerializer, LoggedSerializer
from specimens.web.filters import FilterSet, TextFilter
from specimens.web.reasons import ReasonSerializer

FLAGS = {"gauge_mm": "from_gauge", "strain_pct": "is_strain"}
VALUES = ("deformation_mm", *FLAGS)


class ReadingSerializer(serializers.ModelSerializer):
    specimen = serializers.CharField(source="test.specimen.code")
    observed_at = serializers.DateTimeField(
        source="read_at", allow_null=True, help_text="Null if the test has no loading date."
    )
    elapsed_days = serializers.FloatField()
    deformation_mm = serializers.FloatField(allow_null=True)
    strain_pct = serializers.FloatField(allow_null=True)
    value_mm = serializers.SerializerMethodField(help_text="As it was read. Null for a strain.")
    entered_by = serializers.CharField(source="entered_by.username")
    corrects = serializers.IntegerField(source="corrects.reading_id", allow_null=True)
    reason = serializers.CharField(
        source="amendment.reason", allow_null=True, help_text="Why it was corrected or voided."
    )

    class Meta:
        model = Reading
        fields = [
            *("id", "specimen", "observed_at", "elapsed_days", "deformation_mm", "value_mm", "from_gauge"),
            *("entered_at", "entered_by", "state", "corrects", "reason", "strain_pct"),
        ]

    def get_value_mm(self, reading: Reading) -> float | None:
        return None if reading.is_strain else reading.value_mm


class ValueSerializer(serializers.Serializer):
    deformation_mm = StrictFloat(required=False)
    gauge_mm = StrictFloat(required=False, help_text="The gauge's own value, in its place.")
    strain_pct = StrictFloat(required=False, help_text="A strain, in its place.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(given := attrs.keys() & VALUES) != 1:
            raise serializers.ValidationError(
                {"deformation_mm": "Give either deformation_mm, gauge_mm or strain_pct."}
            )
        [name] = given
        attrs["value_mm"] = attrs.pop(name)
        if name in FLAGS:
            attrs[FLAGS[name]] = True
        return attrs


class EntrySerializer(ValueSerializer):
    specimen = serializers.CharField(max_length=100, help_text="Its code.")
    observed_at = OffsetDateTime(required=False)
    elapsed_days = StrictFloat(
        required=False,
        min_value=0,
        max_value=readings.LONGEST_DAYS,
        help_text="The time under load, in its place.",
    )

    class Meta:
        list_serializer_class = EntryListSerializer

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("observed_at" in attrs) == ("elapsed_days" in attrs):
            raise serializers.ValidationError({"observed_at": "Give either observed_at or elapsed_days."})
        return super().validate(attrs)


class CorrectionSerializer(ValueSerializer, ReasonSerializer):
    observed_at = OffsetDateTime(required=False)


class LoggedReadingsSerializer(LoggedSerializer):
    warnings = serializers.SerializerMethodField(help_text="Gauges without a valid calibration.")

    def get_warnings(self, batch: readings.ReadingBatch) -> list[str]:
        gauged = (test for test in batch.new if any(gauge.instrument_id for gauge in test.segments.all()))
        uses = (use for test in gauged for use in readings.with_segments(test, batch.new[test]))
        last_uses = {gauge: entry.observed_at for entry, gauge in uses if gauge.instrument_id}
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
        data: Any = self.request.data
        names = {"value_mm": VALUES, "observed_at": ("elapsed_days",)}.get(field, ())
        return next((name for name in names if name in (data[position] if self.is_batch else data)), field)

    @extend_schema(
        request=EntrySerializer, responses={200: LoggedReadingsSerializer, 201: LoggedReadingsSerializer}
    )
    def create(self, request: Any) -> Response:
        """Log one reading or a list of them, all or none. A retry stores nothing twice."""
        sent = self.batch(EntrySerializer)
        timed = [one for one in sent if "elapsed_days" in one]
        tests = readings.find_tests(request.user, {one["specimen"] for one in timed}) if timed else {}
        for one in timed:
            # The service refuses an entry whose test is unknown or has not started.
            origin = test.origin if (test := tests[one["specimen"]]) and test.is_started else UNDATED_ORIGIN
            elapsed = timedelta(milliseconds=round(one.pop("elapsed_days") * 86_400_000))
            one |= {"observed_at": origin + elapsed, "from_elapsed": True}
        entries = [readings.ReadingEntry(**one) for one in sent]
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
