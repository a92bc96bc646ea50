from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.response import Response

from specimens.breaking.conformity import Conformity, conformity_of, usual_rule
from specimens.forms.conformity import ConformityForm
from specimens.models.projects import Project
from specimens.standards.conformity import RULES
from specimens.web.api import ScopedViewSet, get_action


class ConcreteConformitySerializer(serializers.Serializer):
    concrete = serializers.CharField(source="concrete.name")
    mix = serializers.IntegerField(source="concrete.mix_id", allow_null=True, help_text="Its first revision.")
    material = serializers.IntegerField(source="concrete.material_id", allow_null=True)
    simulated = serializers.BooleanField(source="concrete.simulated")
    strength_class = serializers.CharField()
    shape = serializers.CharField(help_text="cubes or cylinders")
    fck = serializers.FloatField(source="fck_mpa", allow_null=True)
    count = serializers.IntegerField(help_text="The samples that have their result.")
    to_come = serializers.SerializerMethodField(help_text="The newest samples, which are not judged yet.")
    past = serializers.BooleanField(source="has_past_results", help_text="Some are past results.")
    mean = serializers.FloatField(source="mean_mpa", allow_null=True, help_text="In MPa, as reported.")
    lowest = serializers.FloatField(source="lowest_mpa", allow_null=True)
    sigma = serializers.FloatField(
        source="assessment.sigma_mpa", allow_null=True, help_text="Of continuous production."
    )
    verdict = serializers.ChoiceField(["passes", "fails"], source="outcome.key", allow_null=True)
    criteria = serializers.CharField()
    reasons = serializers.ListField(child=serializers.CharField(), help_text="Why it does not pass.")
    notes = serializers.ListField(child=serializers.CharField())

    def get_to_come(self, found: Conformity) -> int:
        return len(found.to_come)


class ConformitySerializer(serializers.Serializer):
    rule = serializers.CharField()
    since = serializers.DateField(allow_null=True)
    until = serializers.DateField(allow_null=True)
    results = ConcreteConformitySerializer(many=True)


class ConformityViewSet(ScopedViewSet):
    queryset = Project.objects.all()
    serializer_class = ConformitySerializer

    @extend_schema(
        parameters=[
            OpenApiParameter("rule", enum=list(RULES)),
            OpenApiParameter("since", OpenApiTypes.DATE, description="The first day of sampling."),
            OpenApiParameter("until", OpenApiTypes.DATE, description="The last day of sampling."),
        ]
    )
    @get_action(ConformitySerializer, filter_backends=[], pagination_class=None)
    def conformity(self, request: Any, pk: Any) -> Response:
        """Whether each concrete and class conforms, under a rule of EN 206 or ACI 318."""
        project = self.get_object()
        form = ConformityForm({"rule": usual_rule(project)} | request.query_params.dict())
        if unknown := request.query_params.keys() - {*form.fields, "format"}:
            raise serializers.ValidationError({name: ["Use rule, since or until."] for name in unknown})
        if not form.is_valid():
            raise serializers.ValidationError(form.errors)
        results = conformity_of(project, form.cleaned_data["rule"], form.period)
        return Response(self.get_serializer(form.cleaned_data | {"results": results}).data)
