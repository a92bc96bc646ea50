from specimens.models.instruments import Calibration, Instrument
from specimens.web.api import RecordSerializer, RecordViewSet


class InstrumentSerializer(RecordSerializer):
    class Meta:
        model = Instrument
        fields = ["code", "kind", "description", "serial_number", "in_service", "valid_until"]


class CalibrationSerializer(RecordSerializer):
    class Meta:
        model = Calibration
        fields = ["instrument", "calibrated_on", "outcome", "valid_until", "certificate", "remarks"]
        fixed = ["instrument"]


class InstrumentViewSet(RecordViewSet):
    queryset = Instrument.objects.order_by("code_key")
    serializer_class = InstrumentSerializer
    filterset_fields = ["code"]


class CalibrationViewSet(RecordViewSet):
    queryset = Calibration.objects.order_by("pk")
    serializer_class = CalibrationSerializer
    filterset_fields = ["instrument", "outcome"]
    http_method_names = ["get", "post", "patch", "head", "options"]
