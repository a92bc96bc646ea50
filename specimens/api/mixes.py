from specimens.models.mixes import MixComponent, MixDesign
from specimens.web.api import RecordSerializer, RecordViewSet, resource


class MixSerializer(RecordSerializer):
    class Meta:
        model = MixDesign
        fields = ["name", "project", "revision", "original"]


class ComponentSerializer(RecordSerializer):
    class Meta:
        model = MixComponent
        fields = ["mix", "material", "amount", "basis", "is_base"]
        fixed = ["mix"]


@resource("mixes")
class MixViewSet(RecordViewSet):
    queryset = MixDesign.objects.order_by("pk")
    serializer_class = MixSerializer
    filterset_fields = ["name", "project"]


@resource("mix-components")
class ComponentViewSet(RecordViewSet):
    queryset = MixComponent.objects.order_by("pk")
    serializer_class = ComponentSerializer
    filterset_fields = ["mix", "material"]
