"""Samples' 28-day strength from their early results."""

from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery
from rest_framework import serializers

from predictions.models.early_strength import EarlyEstimate
from predictions.staleness.early_strength import to_estimate
from specimens.web.api import ReadOnlyViewSet


class EarlyEstimateSerializer(serializers.ModelSerializer):
    stale = serializers.SerializerMethodField(help_text="The sample has changed; a new estimate is owed.")
    will_probably_miss = serializers.BooleanField(help_text="The chance is under a half.")

    class Meta:
        model = EarlyEstimate
        fields = [
            *("sample", "computed_at", "stale", "age_days", "early_mpa", "cement_class", "en1992_mpa"),
            *("ml_mpa", "lower_mpa", "upper_mpa", "learned_from", "uses_recipe", "simulated"),
            *("set", "limit_age_days", "expected_mpa", "at_least_mpa", "at_most_mpa"),
            *("chance", "will_probably_miss"),
        ]

    def get_stale(self, one: Any) -> bool:
        return one.data_version != one.present_version


class EarlyEstimateViewSet(ReadOnlyViewSet):
    """By the id of the sample. It has one from its first early result until a result after day 21."""

    queryset = EarlyEstimate.objects.order_by("pk")
    serializer_class = EarlyEstimateSerializer
    filterset_fields = ["sample__code", "set"]

    def get_queryset(self) -> QuerySet[Any]:
        if getattr(self, "swagger_fake_view", False):
            return super().get_queryset()
        version = Subquery(to_estimate().filter(pk=OuterRef("pk")).values("present_version"))
        return super().get_queryset().annotate(present_version=version).exclude(present_version=None)
