from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from predictions.models.forecasts import WARNING_TITLES, Forecast
from predictions.services import studies
from predictions.track_record import track_record
from specimens.access import visible_or_404
from specimens.api.creep_results import StopSerializer
from specimens.models.jobs import Job
from specimens.models.specimens import Specimen
from specimens.standards.findley import named_for_unit
from specimens.web.api import ScopedViewSet, get_action


class FiguresSerializer(serializers.Serializer):
    iso = serializers.FloatField(allow_null=True)
    ml = serializers.FloatField()
    ml_lower = serializers.FloatField()
    ml_upper = serializers.FloatField()


class PointSerializer(FiguresSerializer):
    specimen = serializers.SerializerMethodField()
    elapsed_days = serializers.FloatField()

    def get_specimen(self, row: Any) -> str:
        return self.root.instance.specimen.code


class HorizonSerializer(FiguresSerializer):
    years = serializers.IntegerField()
    iso_reasons = serializers.ListField(child=serializers.CharField(), help_text="Empty when valid.")
    checked = serializers.BooleanField(help_text="Whether ML has been compared with readings this far ahead.")


class WarningSerializer(serializers.Serializer):
    kind = serializers.CharField(help_text=f"One of: {', '.join(WARNING_TITLES)}.")
    message = serializers.CharField()
    day = serializers.FloatField(allow_null=True)


class StretchSerializer(serializers.Serializer):
    horizon = serializers.CharField()
    products = serializers.IntegerField()
    iso_error_pct = serializers.FloatField()
    ml_error_pct = serializers.FloatField()
    band_held_pct = serializers.FloatField()


class TrackRecordSerializer(serializers.Serializer):
    family = serializers.CharField(allow_blank=True, help_text="Empty if tests of all materials count.")
    model_version = serializers.IntegerField()
    stretches = StretchSerializer(many=True)


class ForecastSerializer(serializers.Serializer):
    """The defaults describe a specimen that has no forecast yet."""

    stale = serializers.BooleanField(default=True)
    reading_count = serializers.IntegerField(default=0)
    unit = serializers.CharField(default="mm", help_text="Of the horizons and points: mm, or % for strains.")
    computed_at = serializers.DateTimeField(allow_null=True)
    model_version = serializers.IntegerField(source="model.number", allow_null=True)
    learned = serializers.BooleanField(default=False)
    approximate = serializers.BooleanField(default=True)
    checked_until_days = serializers.FloatField(allow_null=True)
    deformation_limit_mm = serializers.FloatField(allow_null=True)
    crosses_limit_day = serializers.FloatField(allow_null=True)
    warnings = WarningSerializer(many=True, default=list)
    track_record = serializers.SerializerMethodField()
    fit = serializers.SerializerMethodField()
    reportable_years = serializers.IntegerField(
        allow_null=True, help_text="The longest horizon on offer for its set, if it enters the set's mean."
    )
    design_life_years = serializers.IntegerField(allow_null=True)
    set_within_limit = serializers.SerializerMethodField(
        help_text="Null also while its set's data are newer."
    )
    stop = StopSerializer(allow_null=True, help_text="When its set can stop.")
    horizons = HorizonSerializer(many=True, default=list)
    points = PointSerializer(many=True, source="rows", default=list)

    def get_set_within_limit(self, forecast: Any) -> bool | None:
        return forecast.within_limit if forecast and forecast.is_of_current_data else None

    def get_fit(self, forecast: Any) -> dict[str, Any] | None:
        return named_for_unit(forecast.fit, forecast.unit) if forecast else None

    @extend_schema_field(TrackRecordSerializer(allow_null=True))
    def get_track_record(self, forecast: Any) -> Any:
        record = track_record(forecast) if forecast else None
        return record and TrackRecordSerializer(record).data


class DaySerializer(serializers.Serializer):
    day = serializers.FloatField(default=studies.PAPER_DAY)


class StudySerializer(serializers.Serializer):
    state = serializers.CharField(help_text="waiting, running, done, failed or cancelled.")
    error = serializers.CharField(allow_blank=True)
    result = serializers.JSONField(allow_null=True)


STUDY = {200: StudySerializer, 202: StudySerializer}


class ForecastViewSet(ScopedViewSet):
    queryset = Specimen.objects.select_related("forecast__model")

    @get_action(ForecastSerializer)
    def forecast(self, request: Request, pk: Any) -> Response:
        return Response(ForecastSerializer(getattr(self.get_object(), "forecast", {})).data)

    @extend_schema(parameters=[DaySerializer], responses=STUDY)
    @action(detail=True, url_path="as-of")
    def as_of(self, request: Any, pk: Any) -> Response:
        """For managers: what each method would have said on that day. Ask again while it answers 202."""
        asked = DaySerializer(data=request.query_params)
        asked.is_valid(raise_exception=True)
        forecast = visible_or_404(request.user, Forecast, pk)
        return _answer(studies.as_of(user=request.user, forecast=forecast, **asked.validated_data))

    @get_action(STUDY, url_path="paper-models")
    def paper_models(self, request: Any, pk: Any) -> Response:
        """For managers: the curves of the models of Koo et al. Ask again while it answers 202."""
        forecast = visible_or_404(request.user, Forecast, pk)
        return _answer(studies.paper_curves(user=request.user, forecast=forecast))


def _answer(job: Job) -> Response:
    return Response(
        StudySerializer(job).data, status.HTTP_202_ACCEPTED if job.is_open else status.HTTP_200_OK
    )
