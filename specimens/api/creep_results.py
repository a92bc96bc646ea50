from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from specimens.models.creep import StopStatus
from specimens.models.specimens import SpecimenSet
from specimens.reporting import creep_statements
from specimens.services.creep_results import CreepResult, result_of
from specimens.services.creep_stops import stop_of
from specimens.standards.findley import named_for_unit
from specimens.web.api import ScopedViewSet, get_action


class CreepHorizonSerializer(serializers.Serializer):
    years = serializers.IntegerField()
    total_mm = serializers.FloatField(allow_null=True)
    creep_mm = serializers.FloatField(allow_null=True)
    total_pct = serializers.FloatField(allow_null=True)
    creep_pct = serializers.FloatField(allow_null=True)
    reasons = serializers.ListField(child=serializers.CharField(), help_text="Empty when valid.")


class NextHorizonSerializer(serializers.Serializer):
    years = serializers.IntegerField()
    test_days = serializers.IntegerField()
    possible_at = serializers.DateTimeField(allow_null=True, help_text="Null once the load is off.")


class StopSerializer(serializers.Serializer):
    status = serializers.CharField(help_text=f"One of: {', '.join(StopStatus.values)}.")
    at = serializers.DateTimeField(allow_null=True, help_text="Only with the status `later`.")
    reason = serializers.CharField()


class FitRowSerializer(serializers.Serializer):
    hours = serializers.FloatField()
    deformation_mm = serializers.FloatField(allow_null=True)
    creep_mm = serializers.FloatField(allow_null=True)
    log_hours = serializers.FloatField(allow_null=True)
    log_creep = serializers.FloatField(allow_null=True)
    fitted_mm = serializers.FloatField(allow_null=True)
    strain_pct = serializers.FloatField(required=False, help_text="Only for a set that is read as strain.")
    creep_pct = serializers.FloatField(required=False)
    fitted_pct = serializers.FloatField(required=False)
    used = serializers.BooleanField()
    note = serializers.CharField(allow_blank=True)


class CreepResultSerializer(serializers.Serializer):
    unit = serializers.CharField(help_text="Of the curve and its fit: mm, or % for strains.")
    averaged = serializers.ListField(child=serializers.CharField(), source="mean.used")
    left_out = serializers.ListField(child=serializers.CharField(), source="mean.left_out")
    stress_kpa = serializers.FloatField(allow_null=True)
    fit = serializers.SerializerMethodField()
    horizons = CreepHorizonSerializer(many=True)
    on_offer = CreepHorizonSerializer(allow_null=True, help_text="The longest horizon that is valid.")
    next_horizon = NextHorizonSerializer(allow_null=True)
    declaration = serializers.CharField(source="declared.code", allow_null=True)
    why_no_declaration = serializers.CharField(allow_blank=True)
    limit_pct = serializers.FloatField(allow_null=True)
    design_life_years = serializers.IntegerField(allow_null=True)
    within_limit = serializers.BooleanField(
        allow_null=True, help_text="At the design life, or without one at the horizon on offer."
    )
    stop = serializers.SerializerMethodField(help_text="When the design life becomes reportable.")
    deviations = serializers.SerializerMethodField()
    mean_curve = serializers.SerializerMethodField()

    def get_fit(self, result: CreepResult) -> dict[str, Any]:
        return named_for_unit(asdict(result.fit), result.unit)

    @extend_schema_field(FitRowSerializer(many=True))
    def get_mean_curve(self, result: CreepResult) -> Any:
        return FitRowSerializer(
            [named_for_unit(asdict(row), result.unit) for row in result.rows], many=True
        ).data

    @extend_schema_field(StopSerializer)
    def get_stop(self, result: CreepResult) -> Any:
        return StopSerializer(stop_of(result)).data

    def get_deviations(self, result: CreepResult) -> list[str]:
        return creep_statements.deviations(result)


class CreepResultViewSet(ScopedViewSet):
    queryset = SpecimenSet.objects.select_related("project", "material")

    @get_action(CreepResultSerializer, url_path="creep-result")
    def creep_result(self, request: Request, pk: Any) -> Response:
        """The standard's result: the mean curve of the replicates, its fit, and what may be declared."""
        if (result := result_of(self.get_object())) is None:
            raise exceptions.NotFound("No creep test of this set has started.")
        return Response(CreepResultSerializer(result).data)
