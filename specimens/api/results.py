from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpResponseBase
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.response import Response

from specimens.access import visible
from specimens.breaking.registry import all_kinds
from specimens.models.instruments import Instrument
from specimens.models.properties import BreakingMethod
from specimens.models.results import NOTE_LENGTH, Measurement, Result
from specimens.models.specimens import Specimen
from specimens.models.text_keys import matching, named_by
from specimens.services import results
from specimens.services.errors import BatchError, EntryProblem
from specimens.services.records import Conflict
from specimens.web.api import OffsetDateTime, ReadOnlyViewSet, ScopedKeyField, file_action, post_action
from specimens.web.batches import BatchViewSet
from specimens.web.downloads import download
from specimens.web.filters import FilterSet, TextFilter
from specimens.web.forms import QuestionForm
from specimens.web.idempotency import HEADER
from specimens.web.reasons import ReasonSerializer


class ResultSerializer(serializers.ModelSerializer):
    specimen = serializers.CharField(source="specimen.code")
    simulated = serializers.BooleanField(source="specimen.set.simulated")
    past = serializers.BooleanField(source="is_past", help_text="Reported elsewhere, as `source` says.")
    file = serializers.CharField(source="file.name", allow_null=True)
    entered_by = serializers.CharField(source="entered_by.username")
    instrument_fault = serializers.SerializerMethodField()

    class Meta:
        model = Result
        fields = [
            *("id", "specimen", "simulated", "kind", "number", "tested_at", "age_days", "inputs", "note"),
            *("method", "method_name", "limits", "instrument", "instrument_fault", "setup", "file", "unread"),
            *("question", "outcome", "entered_at", "entered_by", "state", "corrects", "retired_for"),
            *("past", "source"),
        ]

    def get_instrument_fault(self, result: Result) -> str:
        instrument, tested_at = result.instrument, result.tested_at
        return instrument.calibration_fault(tested_at) if instrument and tested_at else ""


class CachedRelatedField(ScopedKeyField):
    """Looks each id up once, however many entries of a batch name it."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.known: dict[str, Any] = {}

    def to_internal_value(self, data: Any) -> Any:
        if repr(data) not in self.known:
            self.known[repr(data)] = super().to_internal_value(data)
        return self.known[repr(data)]


class ObservationSerializer(serializers.Serializer):
    tested_at = OffsetDateTime(required=False)
    inputs = serializers.JSONField(required=False, help_text="By name, as the kind of test declares them.")
    instrument = CachedRelatedField(queryset=Instrument.objects.all(), required=False)
    method = CachedRelatedField(queryset=BreakingMethod.objects.all(), required=False)
    file = serializers.FileField(required=False, help_text="In a multipart request.")
    note = serializers.CharField(max_length=NOTE_LENGTH, required=False, allow_blank=True)
    confirmed = serializers.BooleanField(required=False, help_text="Accept an implausible value.")

    def validate_inputs(self, inputs: Any) -> dict[str, Any]:
        if not isinstance(inputs, dict):
            raise serializers.ValidationError("Give names with their values.")
        return inputs


class NewResultSerializer(ObservationSerializer):
    specimen = serializers.CharField(max_length=100, help_text="Its code.")
    kind = serializers.CharField(max_length=100)
    tested_at = OffsetDateTime()


class ResultCorrectionSerializer(ObservationSerializer, ReasonSerializer):
    renew = serializers.BooleanField(required=False, help_text="Use today's method limits and set-up.")


class AnswerSerializer(serializers.Serializer):
    choice = serializers.CharField(trim_whitespace=False, help_text="One of the question's choices.")


class ResultFilter(FilterSet):
    specimen = TextFilter("specimen__code")
    kind = filters.CharFilter()
    state = filters.ChoiceFilter(choices=Result.State.choices, help_text="By default, live.")

    def filter_queryset(self, queryset: Any) -> Any:
        return super().filter_queryset(queryset if self.form.cleaned_data["state"] else queryset.live())


def _refuse_ambiguous(twins: list[Result]) -> None:
    """A cube is crushed once, so its result again is a retry. An equal pull may be a further one."""
    kinds = all_kinds()
    if twin := next((one for one in twins if kinds[one.kind].repeat), None):
        raise Conflict(
            f"{twin} has the same time and values, so this request may be a retry, and nothing of it was "
            f"stored. If it is a further {kinds[twin.kind].repeat}, send it with an {HEADER} header."
        )


class ResultViewSet(BatchViewSet):
    queryset = (
        Result.objects.select_related("specimen__set", "file", "entered_by")
        .prefetch_related("instrument__calibrations")
        .defer("digest")
        .order_by("pk")
    )
    serializer_class = ResultSerializer
    filterset_class = ResultFilter

    def paginate_queryset(self, queryset: Any) -> list[Result]:
        ids = super().paginate_queryset(queryset.values_list("pk", flat=True))  # Quicker to sort than rows.
        return list(self.queryset.filter(pk__in=ids))

    @extend_schema(request=NewResultSerializer, responses={200: ResultSerializer, 201: ResultSerializer})
    def create(self, request: Any) -> Response:
        """Record one result or a list of them, all or none. Send an Idempotency-Key with it."""
        entries, has_key = self._entries(self.batch(NewResultSerializer)), HEADER in request.headers
        with transaction.atomic():
            recorded = results.record(user=request.user, entries=entries, skip_stored=not has_key)
            _refuse_ambiguous(recorded.already_there)
        stored = self.get_queryset().in_bulk([result.pk for result in recorded.results])
        shown = self.get_serializer([stored[result.pk] for result in recorded.results], many=True).data
        return self.answer_with(shown if self.is_batch else shown[0], recorded.new_count)

    def _entries(self, asked: list[dict[str, Any]]) -> list[results.ResultEntry]:
        codes = [one["specimen"] for one in asked]
        named = visible(self.request.user, Specimen).filter(matching("code", *set(codes)))
        by_key = {specimen.code_key: specimen for specimen in named}
        found = {code: specimen for code in codes if (specimen := named_by(code, by_key))}
        unknown = [
            EntryProblem(position, "specimen", f"There is no specimen {code} in your projects.")
            for position, code in enumerate(codes)
            if code not in found
        ]
        if unknown:
            raise BatchError(unknown)
        return [
            results.ResultEntry(**{"inputs": {}, **one, "specimen": found[one["specimen"]]}) for one in asked
        ]

    @post_action(ResultCorrectionSerializer, {201: ResultSerializer})
    def correct(self, request: Any, pk: Any) -> Response:
        """Supersede the result. What is not given stays as it was."""
        result, data = self.get_object(), self.validated(ResultCorrectionSerializer)
        reason, renew = data.pop("reason"), data.pop("renew", False)
        correction = results.correct(
            user=request.user, result=result, changes=data, reason=reason, renew=renew
        )
        return Response(self.get_serializer(correction).data, status.HTTP_201_CREATED)

    @post_action(ReasonSerializer)
    def void(self, request: Any, pk: Any) -> Response:
        results.void(user=request.user, result=self.get_object(), **self.validated(ReasonSerializer))
        return Response(self.get_serializer(self.get_object()).data)

    @post_action(AnswerSerializer)
    def answer(self, request: Any, pk: Any) -> Response:
        """Settle the open question on how to read the result's file."""
        result = self.get_object()
        if not result.question:
            raise ValidationError("This result has no open question.")
        form = QuestionForm(self.validated(AnswerSerializer), question=result.question)
        if not form.is_valid():
            raise ValidationError(form.errors.as_data())
        results.answer(user=request.user, result=result, given=form.answer())
        return Response(self.get_serializer(self.get_object()).data)

    @file_action("application/octet-stream")
    def file(self, request: Any, pk: Any) -> HttpResponseBase:
        return download(self.get_object().file)


class MeasurementSerializer(serializers.ModelSerializer):
    specimen = serializers.CharField(source="specimen.code")
    simulated = serializers.BooleanField(source="specimen.set.simulated")
    property = serializers.CharField(source="property.key")
    unit = serializers.CharField(source="property.unit")
    reported = serializers.CharField(source="__str__")

    class Meta:
        model = Measurement
        fields = [
            *("result", "specimen", "simulated", "property", "value", "unit", "reported", "lower_bound"),
            *("flagged", "past", "age_days", "nominal_age_days"),
        ]


class MeasurementViewSet(ReadOnlyViewSet):
    queryset = Measurement.objects.select_related("specimen__set", "property").order_by(
        "result", "property_id"
    )
    serializer_class = MeasurementSerializer
    filterset_fields = [
        "specimen__code",
        "specimen__set",
        "specimen__set__mix",
        "specimen__project",
        "property__key",
    ]
