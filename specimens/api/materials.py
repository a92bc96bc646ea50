from specimens.models.materials import Material
from specimens.web.api import RecordSerializer, RecordViewSet, own_fields


class MaterialSerializer(RecordSerializer):
    class Meta:
        model = Material
        fields = own_fields(Material)


class MaterialViewSet(RecordViewSet):
    queryset = Material.objects.order_by("name_key", "pk")
    serializer_class = MaterialSerializer
    filterset_fields = ["name", "project", "kind", "family"]
