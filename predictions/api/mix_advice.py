"""What-ifs and proposals. A POST asks; its answer is polled by its id."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status
from rest_framework.response import Response

from predictions import tasks
from predictions.api.properties import ConditionsSerializer, ExpectationSerializer
from predictions.api.versions import ModelJobSerializer
from predictions.conditions import Conditions
from predictions.services import mix_advice
from specimens.api.mixes import ComponentSerializer, MixSerializer
from specimens.models.jobs import Job
from specimens.models.materials import Material
from specimens.models.mixes import MixComponent, MixDesign
from specimens.models.projects import Project
from specimens.models.properties import Property
from specimens.services.mixes import MAX_COMPONENTS
from specimens.validators import MAX_MAGNITUDE, validate_descriptors
from specimens.web.api import ScopedKeyField, ScopedViewSet, StrictFloat, post_action

MAX_TARGETS, MAX_RATIOS = 50, 10


class WhatIfQuestionSerializer(ConditionsSerializer):
    mix = ScopedKeyField(queryset=MixDesign.objects.with_recipes(), required=False)
    components = serializers.ListSerializer(
        child=ComponentSerializer(), max_length=MAX_COMPONENTS, required=False
    )
    mix_conditions = serializers.JSONField(
        default=dict, validators=[validate_descriptors], help_text="By name. They override those of `mix`."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("mix" in attrs) == ("components" in attrs):
            raise serializers.ValidationError("Give either a mix or components.")
        return attrs


class WhatIfSerializer(ModelJobSerializer):
    properties = ExpectationSerializer(many=True, source="result.properties", allow_null=True)

    class Meta(ModelJobSerializer.Meta):
        fields = [*ModelJobSerializer.Meta.fields, "properties"]


class TargetSerializer(serializers.Serializer):
    property = serializers.SlugRelatedField("key", queryset=Property.objects.all())
    at_least = StrictFloat(min_value=-MAX_MAGNITUDE, max_value=MAX_MAGNITUDE, allow_null=True, default=None)
    at_most = StrictFloat(min_value=-MAX_MAGNITUDE, max_value=MAX_MAGNITUDE, allow_null=True, default=None)


class BoundsSerializer(serializers.Serializer):
    material = ScopedKeyField(queryset=Material.objects.all())
    low_pct = StrictFloat()
    high_pct = StrictFloat()


class RatioSerializer(serializers.Serializer):
    material = ScopedKeyField(queryset=Material.objects.all())
    to = serializers.ListField(
        child=ScopedKeyField(queryset=Material.objects.all()),
        min_length=1,
        max_length=MAX_COMPONENTS,
        help_text="Their masses are added up.",
    )
    low = StrictFloat(min_value=0, max_value=mix_advice.MAX_RATIO)
    high = StrictFloat(min_value=0, max_value=mix_advice.MAX_RATIO)


class ProposalQuestionSerializer(ConditionsSerializer):
    project = ScopedKeyField(queryset=Project.objects.all())
    targets = serializers.ListSerializer(child=TargetSerializer(), max_length=MAX_TARGETS, default=list)
    bounds = serializers.ListSerializer(
        child=BoundsSerializer(),
        max_length=MAX_COMPONENTS,
        required=False,
        help_text="By default, those of the mixes that the project has cast.",
    )
    ratios = serializers.ListSerializer(child=RatioSerializer(), max_length=MAX_RATIOS, default=list)
    objective = serializers.CharField(default="", help_text="cost, co2, property:KEY or ingredient:ID.")
    most = serializers.BooleanField(default=False, help_text="Ask for most of it, not least.")

    def validate_targets(self, targets: list[dict[str, Any]]) -> mix_advice.Targets:
        return _by_first(targets, "Give each property one target; it may have both limits.")

    def validate_bounds(self, bounds: list[dict[str, Any]]) -> mix_advice.Bounds:
        return _by_first(bounds, "List each ingredient once.")


class ShareSerializer(serializers.Serializer):
    material = serializers.IntegerField()
    name = serializers.CharField()
    share_pct = serializers.FloatField()


class ProposedRatioSerializer(serializers.Serializer):
    name = serializers.CharField()
    value = serializers.FloatField(allow_null=True)


class ProposalSerializer(serializers.Serializer):
    components = ShareSerializer(many=True)
    ratios = ProposedRatioSerializer(many=True, default=list)
    chance = serializers.FloatField(help_text="Of meeting every target, 0 to 1.")
    objective = serializers.FloatField(allow_null=True)
    properties = ExpectationSerializer(many=True)


class ProposalsSerializer(ModelJobSerializer):
    problem = serializers.CharField(source="result.problem", allow_null=True, help_text="Why there are none.")
    proposals = ProposalSerializer(many=True, source="result.proposals", allow_null=True)

    class Meta(ModelJobSerializer.Meta):
        fields = [*ModelJobSerializer.Meta.fields, "problem", "proposals"]


class ChosenProposalSerializer(serializers.Serializer):
    number = serializers.IntegerField(help_text="Counted from 1.")


class WhatIfViewSet(ScopedViewSet, mixins.RetrieveModelMixin):
    queryset = Job.objects.filter(kind=tasks.what_if.name)
    serializer_class = WhatIfSerializer

    @extend_schema(request=WhatIfQuestionSerializer, responses={202: WhatIfSerializer})
    def create(self, request: Any) -> Response:
        data = self.validated(WhatIfQuestionSerializer)
        typed = [MixComponent(**one) for one in data.get("components", [])]
        components = list(data["mix"].components.all()) if "mix" in data else typed
        job = mix_advice.what_if(
            user=request.user,
            components=components,
            conditions=_conditions(data),
            mix_conditions=(data["mix"].conditions if "mix" in data else {}) | data["mix_conditions"],
        )
        return Response(self.get_serializer(job).data, status.HTTP_202_ACCEPTED)


class ProposalViewSet(ScopedViewSet, mixins.RetrieveModelMixin):
    queryset = Job.objects.filter(kind=tasks.propose.name)
    serializer_class = ProposalsSerializer

    @extend_schema(request=ProposalQuestionSerializer, responses={202: ProposalsSerializer})
    def create(self, request: Any) -> Response:
        data = self.validated(ProposalQuestionSerializer)
        job = mix_advice.propose(
            user=request.user,
            bounds=data["bounds"] if "bounds" in data else mix_advice.bounds_cast(data["project"]),
            conditions=_conditions(data),
            ratios=[mix_advice.HeldRatio(**one) for one in data["ratios"]],
            **{name: data[name] for name in ("project", "targets", "objective", "most")},
        )
        return Response(self.get_serializer(job).data, status.HTTP_202_ACCEPTED)

    @post_action(ChosenProposalSerializer, {201: MixSerializer})
    def mix(self, request: Any, pk: Any) -> Response:
        """Make a mix design of one proposal."""
        chosen = self.validated(ChosenProposalSerializer)
        made = mix_advice.make_mix(user=request.user, job=self.get_object(), **chosen)
        return Response(
            MixSerializer(made, context=self.get_serializer_context()).data, status.HTTP_201_CREATED
        )


def _conditions(asked: dict[str, Any]) -> Conditions:
    return Conditions.nominal(*(asked[name] for name in Conditions._fields))


def _by_first(rows: list[dict[str, Any]], if_repeated: str) -> dict[Any, Any]:
    found = {first: tuple(rest) for first, *rest in map(dict.values, rows)}
    if len(found) < len(rows):
        raise serializers.ValidationError(if_repeated)
    return found
