from typing import Any

from django.db import transaction
from django.http import HttpResponseBase
from rest_framework import serializers

from specimens.models.instruments import Calibration, Instrument
from specimens.services import files
from specimens.web.api import RecordSerializer, RecordViewSet, file_action
from specimens.web.downloads import download


class InstrumentSerializer(RecordSerializer):
    class Meta:
        model = Instrument
        fields = ["code", "kind", "description", "serial_number", "in_service", "valid_until"]


class CalibrationSerializer(RecordSerializer):
    file = serializers.FileField(
        write_only=True,
        required=False,
        validators=[files.validate_document],
        help_text="The certificate, as a PDF or a photo, in a multipart request.",
    )
    file_name = serializers.CharField(source="file.name", read_only=True, allow_null=True)

    class Meta:
        model = Calibration
        fields = ["instrument", "calibrated_on", "outcome", "valid_until", "certificate", "remarks"]
        fields += ["file", "file_name"]
        fixed = ["instrument"]

    @transaction.atomic
    def save(self, **kwargs: Any) -> Any:
        if upload := self.validated_data.get("file"):
            kwargs["file"] = files.store(user=self.context["request"].user, project=None, file=upload)
        return super().save(**kwargs)


class InstrumentViewSet(RecordViewSet):
    queryset = Instrument.objects.order_by("code_key")
    serializer_class = InstrumentSerializer
    filterset_fields = ["code"]


class CalibrationViewSet(RecordViewSet):
    queryset = Calibration.objects.select_related("file").order_by("pk")
    serializer_class = CalibrationSerializer
    filterset_fields = ["instrument", "outcome"]
    http_method_names = ["get", "post", "patch", "head", "options"]

    @file_action("application/octet-stream")
    def file(self, request: Any, pk: Any) -> HttpResponseBase:
        return download(self.get_object().file)
