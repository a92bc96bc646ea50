"""Imports, in the same steps as on the page: upload, look, answer, confirm."""

from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status
from rest_framework.parsers import MultiPartParser
from rest_framework.response import Response

from specimens.models.imports import Contents, Import, ImportedRun, Mapping
from specimens.services import imports, records
from specimens.services.import_options import LEAVE_OUT, OF_READER, OPTIONS
from specimens.services.void_plans import VoidPlan
from specimens.tasks import job_of_import
from specimens.web.api import ReadOnlyViewSet, ScopedKeyField, file_action, get_action, post_action
from specimens.web.downloads import download


class ImportAnswerSerializer(serializers.Serializer):
    option = serializers.ChoiceField(sorted({*OF_READER, *OPTIONS, LEAVE_OUT}))
    subject = serializers.CharField(
        max_length=1000, allow_null=True, default=None, help_text="A meaning or a header."
    )
    choice = serializers.CharField(max_length=1000, allow_blank=True, help_text="Empty withdraws an answer.")


class ImportSerializer(serializers.ModelSerializer):
    uploaded_by = serializers.CharField(source="uploaded_by.username")
    sha256 = serializers.CharField(source="file.sha256")

    class Meta:
        model = Import
        fields = [
            *("id", "version", "name", "sha256", "kind", "state", "answers", "stored_count"),
            *("uploaded_by", "uploaded_at", "confirmed_at", "voided_at", "void_reason"),
        ]


class ImportPreviewSerializer(ImportSerializer):
    job = serializers.SerializerMethodField(help_text="The state, progress and error of the work under way.")

    class Meta(ImportSerializer.Meta):
        fields = [*ImportSerializer.Meta.fields, "job", "preview"]

    def get_job(self, record: Import) -> dict[str, Any] | None:
        job = job_of_import(record)
        return (
            {name: getattr(job, name) for name in ("state", "progress", "message", "error")} if job else None
        )


class UploadSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(Contents.choices)
    file = serializers.FileField()
    ended = serializers.BooleanField(required=False, help_text="The specimens' creep tests are past ones.")
    mapping = ScopedKeyField(queryset=Mapping.objects.all(), required=False)


class StepSerializer(serializers.Serializer):
    version = serializers.IntegerField(min_value=0, help_text="That of the preview which you saw.")


class ImportConfirmSerializer(StepSerializer):
    leave_out_bad_cells = serializers.BooleanField(
        default=False, help_text="Import the rest, without what the preview lists under `left_out`."
    )


class ImportAnswersSerializer(StepSerializer):
    answers = ImportAnswerSerializer(many=True)


class ImportVoidSerializer(StepSerializer):
    reason = serializers.CharField(max_length=400)


class VoidLineSerializer(serializers.Serializer):
    what = serializers.CharField()
    count = serializers.IntegerField()
    names = serializers.ListField(child=serializers.CharField(), help_text="Those of the first few.")
    why = serializers.CharField()


class VoidPreviewSerializer(serializers.Serializer):
    goes = VoidLineSerializer(many=True, source="lines_going")
    stays = VoidLineSerializer(many=True, source="lines_staying")


class RunSerializer(serializers.ModelSerializer):
    class Meta:
        model = ImportedRun
        fields = ["model", "first_id", "last_id"]


class MappingSerializer(serializers.ModelSerializer):
    class Meta:
        model = Mapping
        fields = ["id", "name", "kind", "answers"]


class NewMappingSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=100)


ACCEPTED = {202: ImportPreviewSerializer}


class ImportViewSet(mixins.DestroyModelMixin, ReadOnlyViewSet):
    """Poll an import until its `state` is none of `reading`, `storing` and `voiding`."""

    queryset = Import.objects.select_related("uploaded_by", "file")
    filterset_fields = ["kind", "state"]

    def get_serializer_class(self) -> type[serializers.Serializer]:
        return ImportSerializer if self.action == "list" else ImportPreviewSerializer

    @extend_schema(request={MultiPartParser.media_type: UploadSerializer}, responses=ACCEPTED)
    def create(self, request: Any) -> Response:
        return self._accepted(imports.upload(user=request.user, **self.validated(UploadSerializer)))

    def perform_destroy(self, instance: Import) -> None:
        imports.discard(user=self.request.user, record=instance)

    @post_action(ImportAnswersSerializer, ACCEPTED)
    def answer(self, request: Any, pk: Any) -> Response:
        return self._accepted(imports.answer(**self._asked(ImportAnswersSerializer)))

    @post_action(ImportConfirmSerializer, ACCEPTED)
    def confirm(self, request: Any, pk: Any) -> Response:
        return self._accepted(imports.confirm(**self._asked(ImportConfirmSerializer)))

    @post_action(StepSerializer, ACCEPTED)
    def retry(self, request: Any, pk: Any) -> Response:
        return self._accepted(imports.retry(**self._asked(StepSerializer)))

    @get_action(VoidPreviewSerializer, url_path="void-preview")
    def void_preview(self, request: Any, pk: Any) -> Response:
        """What a void would take back now, and what it would leave."""
        return Response(VoidPreviewSerializer(VoidPlan(request.user, self.get_object())).data)

    @post_action(ImportVoidSerializer, ACCEPTED)
    def void(self, request: Any, pk: Any) -> Response:
        return self._accepted(imports.void(**self._asked(ImportVoidSerializer)))

    @post_action(NewMappingSerializer, {201: MappingSerializer})
    def mapping(self, request: Any, pk: Any) -> Response:
        saved = imports.save_mapping(
            user=request.user, record=self.get_object(), **self.validated(NewMappingSerializer)
        )
        return Response(MappingSerializer(saved).data, status.HTTP_201_CREATED)

    @get_action(RunSerializer(many=True), pagination_class=None, filter_backends=[])
    def rows(self, request: Any, pk: Any) -> Response:
        """The ids of the rows that it made."""
        made = self.get_object().runs.filter(role=ImportedRun.Role.MADE)
        return Response(RunSerializer(made.order_by("pk"), many=True).data)

    @file_action("application/octet-stream")
    def file(self, request: Any, pk: Any) -> HttpResponseBase:
        return download(self.get_object().file)

    def _asked(self, serializer: type[serializers.Serializer]) -> dict[str, Any]:
        record, data = self.get_object(), self.validated(serializer)
        record.version = data.pop("version")
        return {"user": self.request.user, "record": record, **data}

    def _accepted(self, record: Import) -> Response:
        return Response(ImportPreviewSerializer(record).data, status.HTTP_202_ACCEPTED)


class MappingViewSet(mixins.DestroyModelMixin, ReadOnlyViewSet):
    queryset = Mapping.objects.order_by("pk")
    serializer_class = MappingSerializer
    filterset_fields = ["kind"]

    def perform_destroy(self, instance: Mapping) -> None:
        records.delete(user=self.request.user, record=instance)
