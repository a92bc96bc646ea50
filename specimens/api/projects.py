from rest_framework import serializers

from specimens.models.projects import Project
from specimens.web.api import RecordSerializer, RecordViewSet


class ProjectSerializer(RecordSerializer):
    notices = serializers.ListField(
        child=serializers.CharField(), read_only=True, help_text="After a change: what it has set off."
    )

    class Meta:
        model = Project
        fields = [
            *("code", "name", "client", "client_address", "deformation_limit_pct", "design_life_years"),
            *("contacts", "learn_from", "provisional_results", "notices"),
        ]


class ProjectViewSet(RecordViewSet):
    queryset = Project.objects.order_by("code_key")
    serializer_class = ProjectSerializer
    filterset_fields = ["code", "client"]
