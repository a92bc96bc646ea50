from typing import Any

from rest_framework import serializers
from rest_framework.response import Response

from specimens.breaking.figures import figures_of
from specimens.breaking.set_verdicts import SetVerdict, verdict_from
from specimens.models.bars import BarSetup
from specimens.models.properties import BreakingMethod, Property, Specification
from specimens.models.specimens import SpecimenSet
from specimens.standards.uncertainty import DECISION_RULES
from specimens.standards.verdicts import Outcome
from specimens.web.api import RecordSerializer, RecordViewSet, ScopedViewSet, get_action, own_fields


class PropertySerializer(RecordSerializer):
    class Meta:
        model = Property
        fields = ["key", "name", "unit", "lowest", "highest", "step", "built_in"]


class BreakingMethodSerializer(RecordSerializer):
    class Meta:
        model = BreakingMethod
        fields = ["kind", "name", "limits"]
        fixed = ["kind"]


class SpecificationSerializer(RecordSerializer):
    class Meta:
        model = Specification
        fields = ["set", "property", "age_days", *Specification.LIMITS]
        fixed = ["set"]


class BarSetupSerializer(RecordSerializer):
    class Meta:
        model = BarSetup
        fields = own_fields(BarSetup)
        fixed = ["instrument"]


class OutcomeSerializer(serializers.Serializer):
    passed = serializers.BooleanField(allow_null=True, help_text="Null with no verdict or a conditional one.")
    outcome = serializers.ChoiceField(
        [one.key for one in Outcome if one.key], source="outcome.key", allow_null=True
    )


class SetVerdictSerializer(OutcomeSerializer):
    rule = serializers.CharField()
    reasons = serializers.ListField(child=serializers.CharField())


class FiguresSerializer(serializers.Serializer):
    property = serializers.CharField(source="measured.key")
    unit = serializers.CharField(source="measured.unit")
    age_days = serializers.FloatField(allow_null=True)
    simulated = serializers.BooleanField(source="set.simulated")
    past = serializers.BooleanField(source="has_past_results", help_text="Some are past results.")
    count = serializers.IntegerField(source="summary.count", default=0)
    mean = serializers.FloatField(source="summary.mean", allow_null=True)
    deviation = serializers.FloatField(source="summary.deviation", allow_null=True)
    lowest = serializers.FloatField(source="summary.lowest", allow_null=True)
    highest = serializers.FloatField(source="summary.highest", allow_null=True)
    range_pct = serializers.FloatField(source="summary.range_pct", allow_null=True)
    lower_bound = serializers.BooleanField()
    uncertainty = serializers.FloatField(
        source="expanded_uncertainty", allow_null=True, help_text="U of the mean, to two significant digits."
    )
    coverage_factor = serializers.FloatField(source="uncertainty.coverage_factor", allow_null=True)
    decision_rule = serializers.ChoiceField(list(DECISION_RULES), allow_null=True)
    flags = serializers.ListField(child=serializers.CharField())
    verdict = SetVerdictSerializer(allow_null=True)


class OverallVerdictSerializer(OutcomeSerializer):
    statements = serializers.ListField(child=serializers.CharField(), help_text="Empty if it has no limits.")
    decision_rules = serializers.ListField(child=serializers.CharField())


class PropertyViewSet(RecordViewSet):
    queryset = Property.objects.order_by("pk")
    serializer_class = PropertySerializer
    filterset_fields = ["key", "built_in"]


class BreakingMethodViewSet(RecordViewSet):
    queryset = BreakingMethod.objects.order_by("pk")
    serializer_class = BreakingMethodSerializer
    filterset_fields = ["kind"]


class SpecificationViewSet(RecordViewSet):
    queryset = Specification.objects.order_by("pk")
    serializer_class = SpecificationSerializer
    filterset_fields = ["set", "property"]


class BarSetupViewSet(RecordViewSet):
    queryset = BarSetup.objects.order_by("pk")
    serializer_class = BarSetupSerializer
    filterset_fields = ["instrument"]


class FiguresViewSet(ScopedViewSet):
    queryset = SpecimenSet.objects.all()
    serializer_class = FiguresSerializer
    pagination_class = None

    @get_action(FiguresSerializer(many=True))
    def figures(self, request: Any, pk: Any) -> Response:
        """Mean, deviation, range and verdict, for each property and age. The figures are unrounded."""
        return Response(self.get_serializer(figures_of([self.get_object()]), many=True).data)

    @get_action(OverallVerdictSerializer)
    def verdict(self, request: Any, pk: Any) -> Response:
        """Whether the set meets all its limits."""
        verdict = verdict_from(figures_of([self.get_object()])) or SetVerdict(Outcome.NONE)
        return Response(OverallVerdictSerializer(verdict).data)
