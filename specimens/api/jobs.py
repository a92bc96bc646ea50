from rest_framework import serializers

from specimens.models.jobs import Job
from specimens.web.api import ReadOnlyViewSet


class JobSerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = ["id", "kind", "state", "progress", "created_at", "finished_at", "attempts", "error"]


class JobViewSet(ReadOnlyViewSet):
    queryset = Job.objects.defer("payload", "result").order_by("pk")
    serializer_class = JobSerializer
    filterset_fields = ["kind"]
