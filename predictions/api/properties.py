"""Predictions for specimens, and the studies of properties."""

from functools import cached_property
from typing import Any

from rest_framework import serializers

from predictions.models.properties import Prediction, PropertyStudy
from predictions.staleness.properties import TrainingData, digest_of, to_predict, versions_in_use
from specimens.models.planning import MAX_AGE_DAYS
from specimens.validators import MAX_MAGNITUDE, MIN_POSITIVE
from specimens.web.api import ReadOnlyViewSet, StrictFloat


class ConditionsSerializer(serializers.Serializer):
    """What is null is taken as the property is usually tested."""

    age_days = StrictFloat(min_value=MIN_POSITIVE, max_value=MAX_AGE_DAYS, allow_null=True, default=None)
    shape = serializers.ChoiceField(["cylinder", "prism"], allow_null=True, default=None)
    width_mm = StrictFloat(min_value=MIN_POSITIVE, max_value=MAX_MAGNITUDE, allow_null=True, default=None)
    height_mm = StrictFloat(min_value=MIN_POSITIVE, max_value=MAX_MAGNITUDE, allow_null=True, default=None)


class BandSerializer(serializers.Serializer):
    property = serializers.CharField(help_text="Its key.")
    unit = serializers.CharField()
    conditions = ConditionsSerializer()
    model = serializers.IntegerField(help_text="The number of the model's version.")
    simulated = serializers.BooleanField(help_text="The model learned from simulated results.")
    lower_bound = serializers.BooleanField(help_text="It learned from lower bounds: the truth may be higher.")
    prediction = serializers.FloatField(allow_null=True)
    lower = serializers.FloatField(allow_null=True, help_text="Of the 90 % band of one result.")
    upper = serializers.FloatField(allow_null=True)


class ExpectationSerializer(BandSerializer):
    refusal = serializers.CharField(help_text="Why there is no prediction; empty if there is one.")
    outside = serializers.ListField(
        child=serializers.CharField(), allow_null=True, help_text="What lies outside all that the model saw."
    )
    unfamiliar = serializers.BooleanField(
        allow_null=True, help_text="As a whole, it is unlike what was seen."
    )
    chance = serializers.FloatField(
        allow_null=True, help_text="Of meeting the specification or target, 0 to 1."
    )


class SurpriseSerializer(BandSerializer):
    result = serializers.IntegerField()
    value = serializers.FloatField()


class PredictionSerializer(serializers.ModelSerializer):
    stale = serializers.SerializerMethodField()
    planned = ExpectationSerializer(many=True)
    surprises = SurpriseSerializer(many=True)

    class Meta:
        model = Prediction
        fields = ["specimen", "computed_at", "stale", "planned", "surprises"]

    @cached_property
    def _models_used(self) -> str:
        return digest_of(versions_in_use())

    def get_stale(self, one: Prediction) -> bool:
        is_of_old_models = not one.final and one.models_used != self._models_used
        return is_of_old_models or one.data_version != one.specimen.data_version


class PropertyStudySerializer(serializers.ModelSerializer):
    stale = serializers.SerializerMethodField()

    class Meta:
        model = PropertyStudy
        fields = ["property", "made_at", "stale", "summary", "content"]

    @cached_property
    def _training_data(self) -> TrainingData:
        return TrainingData()

    def get_stale(self, one: Any) -> bool:
        return one.data_version != self._training_data.of(one.property).version


class PredictionViewSet(ReadOnlyViewSet):
    """By the id of the specimen."""

    queryset = Prediction.objects.filter(specimen__in=to_predict()).select_related("specimen").order_by("pk")
    serializer_class = PredictionSerializer
    filterset_fields = ["specimen__set", "specimen__code"]


class PropertyStudyViewSet(ReadOnlyViewSet):
    """By the id of the property. `models/start/` starts one."""

    queryset = PropertyStudy.objects.select_related("property").order_by("pk")
    serializer_class = PropertyStudySerializer
