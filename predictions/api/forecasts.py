from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from specimens.models.specimens import Specimen
from specimens.web.api import ScopedViewSet, resource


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


class ForecastSerializer(serializers.Serializer):
    """The defaults describe a specimen that has no forecast yet."""

    stale = serializers.BooleanField(default=True)
    reading_count = serializers.IntegerField(default=0)
    computed_at = serializers.DateTimeField(allow_null=True)
    model_version = serializers.IntegerField(source="model.number", allow_null=True)
    learned = serializers.BooleanField(default=False)
    approximate = serializers.BooleanField(default=True)
    checked_until_days = serializers.FloatField(allow_null=True)
    fit = serializers.JSONField(allow_null=True)
    horizons = HorizonSerializer(many=True, default=list)
    points = PointSerializer(many=True, source="rows", default=list)


@resource("specimens", name="forecasts")
class ForecastViewSet(ScopedViewSet):
    queryset = Specimen.objects.select_related("forecast__model")

    @extend_schema(responses=ForecastSerializer)
    @action(detail=True)
    def forecast(self, request: Request, pk: Any) -> Response:
        return Response(ForecastSerializer(getattr(self.get_object(), "forecast", {})).data)
