from rest_framework import serializers

from specimens.breaking.offers import switchable_tests
from specimens.models.access_changes import AccessChange
from specimens.models.people import User
from specimens.models.projects import Lab
from specimens.web.api import ReadOnlyViewSet, RecordSerializer, RecordViewSet


class PersonSerializer(serializers.ModelSerializer):
    class Meta:
        model = User
        fields = ["id", "username", "name", "title", "email", "role", "is_active", "projects"]


class LabSerializer(RecordSerializer):
    tests_off = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="`creep`, or the keys of other tests."
    )

    class Meta:
        model = Lab
        fields = ["name", "address", "email", "accreditation", "report_text", "one_person", "is_demo"]
        fields += ["tests_off"]

    def validate_tests_off(self, keys: list[str]) -> list[str]:
        if not {*keys} <= (tests := switchable_tests()).keys():
            raise serializers.ValidationError(f"Each must be one of {', '.join(tests)}.")
        return sorted({*keys})


class PersonViewSet(ReadOnlyViewSet):
    """Read only, so that a token which leaks cannot let anyone else in."""

    queryset = User.objects.prefetch_related("projects").order_by("username_key")
    serializer_class = PersonSerializer
    filterset_fields = ["username"]


class LabViewSet(RecordViewSet):
    """The one record that describes the lab itself."""

    queryset = Lab.objects.order_by("pk")
    serializer_class = LabSerializer
    http_method_names = ["get", "patch", "head", "options"]


class AccessChangeSerializer(serializers.ModelSerializer):
    class Meta:
        model = AccessChange
        fields = ["id", "person", "label", "old", "new", "reason", "made_at", "made_by"]


class AccessChangeViewSet(ReadOnlyViewSet):
    queryset = AccessChange.objects.order_by("pk")
    serializer_class = AccessChangeSerializer
    filterset_fields = ["person", "made_by"]
