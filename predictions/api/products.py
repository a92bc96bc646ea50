"""What a product's creep sets say together: its allowable stress, and its ratio to another product."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.response import Response

from predictions.allowable_stress import Advice, SeriesForecast
from specimens.models.materials import Material
from specimens.models.projects import Project
from specimens.models.specimens import SpecimenSet
from specimens.reporting.products import RATIO_RULE
from specimens.services import product_comparisons, products
from specimens.standards.allowable_stress import Allowable
from specimens.standards.findley import MAX_YEARS
from specimens.validators import validate_finite, validate_positive
from specimens.web.api import ScopedKeyField, ScopedViewSet
from specimens.web.filters import require_known


def _texts(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **options)


class HorizonQuestionSerializer(serializers.Serializer):
    years = serializers.IntegerField(
        min_value=1,
        max_value=MAX_YEARS,
        default=None,
        help_text="By default the projects' design life, or 10.",
    )
    project = ScopedKeyField(
        queryset=Project.objects.all(), default=None, help_text="Use only this project's sets."
    )


class AllowableQuestionSerializer(HorizonQuestionSerializer):
    limit_pct = serializers.FloatField(
        max_value=100,
        validators=[validate_finite, validate_positive],
        default=None,
        help_text="By default the projects' limit.",
    )
    like = ScopedKeyField(
        queryset=SpecimenSet.objects.all(),
        default=None,
        help_text="Use the sets that were tested like this one.",
    )


class ComparisonQuestionSerializer(HorizonQuestionSerializer):
    other = ScopedKeyField(queryset=Material.objects.all(), help_text="The product in the denominator.")


class ProductSetSerializer(serializers.Serializer):
    set = serializers.CharField()
    stress_kpa = serializers.FloatField(allow_null=True)
    iso_pct = serializers.FloatField(allow_null=True, help_text="Null if the set is left out.")
    ml_pct = serializers.FloatField(allow_null=True)
    ml_lower_pct = serializers.FloatField(allow_null=True)
    ml_upper_pct = serializers.FloatField(allow_null=True)


class OtherSeriesSerializer(serializers.Serializer):
    conditions = serializers.CharField()
    sets = _texts(help_text="Pass one as `like` for this series' figures.")


class AllowableStressSerializer(serializers.Serializer):
    limit_pct = serializers.FloatField()
    years = serializers.IntegerField()
    conditions = serializers.CharField(allow_blank=True)
    simulated = serializers.BooleanField()
    iso_kpa = serializers.FloatField(source="iso.stress_kpa", allow_null=True)
    iso_at_least = serializers.BooleanField(source="iso.at_least", help_text="The limit was not reached.")
    iso_reasons = _texts(source="iso.reasons", help_text="Why there is no figure, or what qualifies it.")
    ml_kpa = serializers.FloatField(source="ml.likely.stress_kpa", allow_null=True, help_text="Advice.")
    ml_at_least = serializers.BooleanField(source="ml.likely.at_least")
    ml_lower_kpa = serializers.FloatField(
        source="ml.lower.stress_kpa", allow_null=True, help_text="Null if it is below every stress tested."
    )
    ml_upper_kpa = serializers.FloatField(source="ml.upper.stress_kpa", allow_null=True)
    ml_upper_at_least = serializers.BooleanField(source="ml.upper.at_least")
    ml_reasons = _texts(source="ml.likely.reasons")
    sets = ProductSetSerializer(many=True)
    other_series = OtherSeriesSerializer(many=True, help_text="Its sets under other conditions.")


class ComparedSideSerializer(serializers.Serializer):
    sets = _texts()
    strains_pct = serializers.ListField(child=serializers.FloatField(), help_text="Of each specimen.")
    mean_pct = serializers.FloatField(allow_null=True, help_text="The geometric mean.")


class ComparedLevelSerializer(serializers.Serializer):
    stress_kpa = serializers.FloatField()
    conditions = serializers.CharField()
    simulated = serializers.BooleanField()
    product = ComparedSideSerializer()
    other = ComparedSideSerializer()
    ratio = serializers.FloatField(source="ratio.value", allow_null=True)
    lower = serializers.FloatField(source="ratio.lower", allow_null=True)
    upper = serializers.FloatField(source="ratio.upper", allow_null=True)
    reasons = _texts()


class ProductComparisonSerializer(serializers.Serializer):
    product = serializers.IntegerField(source="product.pk")
    other = serializers.IntegerField(source="other.pk")
    years = serializers.IntegerField()
    levels = ComparedLevelSerializer(many=True, help_text="One for each stress at which both were tested.")
    reasons = _texts(help_text="Why there is no level.")
    method = serializers.CharField(default=RATIO_RULE)


class ProductViewSet(ScopedViewSet):
    queryset = Material.objects.all()

    @extend_schema(parameters=[AllowableQuestionSerializer], responses=AllowableStressSerializer)
    @action(detail=True, url_path="allowable-stress")
    def allowable_stress(self, request: Any, pk: Any) -> Response:
        """The stress at which the product's total strain reaches a limit, from the sets that you may see."""
        material, asked = self.get_object(), self._asked(AllowableQuestionSerializer)
        found = products.series_of(request.user, material, asked["project"])
        series = products.series_like(found, asked["like"])
        if asked["like"] and not series:
            raise serializers.ValidationError({"like": ["This is none of the product's started creep sets."]})
        sets = series.sets if series else []
        if not (limit_pct := asked["limit_pct"] or products.shared_limit_pct(sets)):
            raise serializers.ValidationError(
                {"limit_pct": ["Give a limit: the projects state no single one."]}
            )
        years = asked["years"] or products.shared_years(sets)
        others = [{"conditions": one.conditions, "sets": one.sets} for one in found if one is not series]
        answer = {"limit_pct": limit_pct, "years": years, "other_series": others}
        return Response(AllowableStressSerializer(answer | _figures(series, limit_pct, years)).data)

    @extend_schema(parameters=[ComparisonQuestionSerializer], responses=ProductComparisonSerializer)
    @action(detail=True)
    def comparison(self, request: Any, pk: Any) -> Response:
        """The product's total strain over another's, at each stress at which both were tested alike."""
        material, asked = self.get_object(), self._asked(ComparisonQuestionSerializer)
        found = product_comparisons.comparison_of(request.user, material, **asked)
        return Response(ProductComparisonSerializer(found).data)

    def _asked(self, serializer: type[serializers.Serializer]) -> Any:
        asked = serializer(data=self.request.query_params, context=self.get_serializer_context())
        # A misspelt `years` would otherwise get the figure for another design life.
        require_known(self.request.query_params, set(asked.fields))
        asked.is_valid(raise_exception=True)
        return asked.validated_data


def _figures(series: products.Series | None, limit_pct: float, years: int) -> dict[str, Any]:
    if series is None:
        none = Allowable(reasons=("No creep test of this product has started.",))
        return {"conditions": "", "simulated": False, "iso": none, "ml": Advice(none), "sets": []}
    forecast, sets = SeriesForecast.of(series), []
    for result in series.results:
        band = forecast.band(result, years)
        sets.append(
            {
                "set": result.specimen_set,
                "stress_kpa": result.nominal_stress_kpa,
                "iso_pct": None if products.why_left_out(result, years) else result.horizon(years).total_pct,
                "ml_pct": band and band.strain_pct,
                "ml_lower_pct": band and band.lower_pct,
                "ml_upper_pct": band and band.upper_pct,
            }
        )
    return {
        "conditions": series.conditions,
        "simulated": series.conditions.simulated,
        "iso": series.allowable(limit_pct, years),
        "ml": forecast.allowable(limit_pct, years),
        "sets": sets,
    }
