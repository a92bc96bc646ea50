from rest_framework import serializers

from specimens.models.access_changes import AccessChange
from specimens.web.api import ReadOnlyViewSet


class AccessChangeSerializer(serializers.ModelSerializer):
    class Meta:
        model = AccessChange
        fields = ["id", "person", "label", "old", "new", "reason", "made_at", "made_by"]


class AccessChangeViewSet(ReadOnlyViewSet):
    queryset = AccessChange.objects.order_by("pk")
    serializer_class = AccessChangeSerializer
    filterset_fields = ["person", "made_by"]
