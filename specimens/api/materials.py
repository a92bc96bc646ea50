from specimens.models.materials import Material
from specimens.web.api import RecordSerializer, RecordViewSet, resource


class MaterialSerializer(RecordSerializer):
    class Meta:
        model = Material
        fields = [field.name for field in Material._meta.fields if field.name not in ("id", "version")]


@resource("materials")
class MaterialViewSet(RecordViewSet):
    queryset = Material.objects.order_by("pk")
    serializer_class = MaterialSerializer
    filterset_fields = ["name", "project", "kind", "family"]
