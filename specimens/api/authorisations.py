from specimens.models.authorisations import Authorisation
from specimens.web.api import RecordSerializer, RecordViewSet, own_fields


class AuthorisationSerializer(RecordSerializer):
    class Meta:
        model = Authorisation
        fields = own_fields(Authorisation)
        fixed = ["person", "test_method", "creep_method"]


class AuthorisationViewSet(RecordViewSet):
    queryset = Authorisation.objects.order_by("pk")
    serializer_class = AuthorisationSerializer
    filterset_fields = ["person", "test_method", "creep_method"]
