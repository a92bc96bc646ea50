from typing import Any

from django.http import HttpResponseBase
from rest_framework import exceptions, serializers, status
from rest_framework.response import Response

from labsys.models.mail import ReportMail
from labsys.models.reports import Report
from labsys.reports import certifying, content, mailing, printing, workflow
from specimens.access import Role, require_role
from specimens.models.people import Token
from specimens.models.samples import Sample
from specimens.models.specimens import SpecimenSet
from specimens.web.api import (
    RecordSerializer,
    RecordViewSet,
    ScopedKeyField,
    file_action,
    get_action,
    post_action,
)
from specimens.web.downloads import download
from specimens.web.filters import CodeOrIdFilter, FilterSet


class ReportMailSerializer(serializers.ModelSerializer):
    class Meta:
        model = ReportMail
        fields = ["address", "state", "reason", "asked_by", "asked_at", "tried_at"]


class ReportSerializer(RecordSerializer):
    reason = None
    sets = ScopedKeyField(many=True, allow_empty=False, queryset=SpecimenSet.objects.all())
    author = serializers.CharField(read_only=True)
    approved_by = serializers.CharField(read_only=True, allow_null=True)
    mails = ReportMailSerializer(many=True, read_only=True)
    sha256 = serializers.CharField(
        source="file.sha256",
        read_only=True,
        allow_null=True,
        help_text="Of the PDF. Null until that is made.",
    )

    class Meta:
        model = Report
        fields = [
            *("number", "revision", "replaces", "correction", "project", "sets", "title", "deviations"),
            *("with_opinion", "simulated", "state", "rejection", "author", "drawn_up_at", "submitted_at"),
            *("approved_by", "approved_at", "sha256", "merged_into", "kind", "subject"),
            *("sample", "interim", "approver_title", "mails", "with_allowable_stress", "compared_with"),
        ]
        read_only_fields = ["project"]

    def get_field_names(self, declared_fields: Any, info: Any) -> list[str]:
        return ["id", *self.Meta.fields, "version"]  # Each step words its own history.

    def _store(self, record: Any, values: dict[str, Any]) -> Report:
        sets = values.pop("sets", None) or list(record.sets.all())
        for name, value in values.items():
            setattr(record, name, value)
        step = workflow.redraw if record.pk else workflow.draft
        return step(user=self.context["request"].user, report=record, sets=sets)


class ReportStepSerializer(serializers.Serializer):
    version = serializers.IntegerField(min_value=0, help_text="The version that you read.")


class ReportApprovalSerializer(ReportStepSerializer):
    despite_changes = serializers.CharField(
        default="",
        help_text="The review's `changes_digest`, to approve it as it stands despite those changes.",
    )


class ReportReasonSerializer(ReportStepSerializer):
    reason = serializers.CharField(max_length=2000)


class CertificateSerializer(serializers.Serializer):
    sample = ScopedKeyField(queryset=Sample.objects.all())


class ReportSendingSerializer(serializers.Serializer):
    to = serializers.ListField(
        child=serializers.EmailField(),
        required=False,
        help_text="Some of the project's contacts. By default, all.",
    )


class ReportContentSerializer(serializers.Serializer):
    version = serializers.IntegerField()
    content = serializers.JSONField(help_text="What the report says.")
    changed = serializers.ListField(
        child=serializers.CharField(), help_text="What would read differently now."
    )
    changes_digest = serializers.CharField()


class ReportFilter(FilterSet):
    set = CodeOrIdFilter("bases__set")

    class Meta:
        model = Report
        fields = ["number", "sample"]


class ReportViewSet(RecordViewSet):
    """Creating a report draws it up, and changing it draws it up afresh. Deleting discards it."""

    queryset = (
        Report.objects.select_related("author", "approved_by", "file")
        .prefetch_related("sets", "mails")
        .defer("content")
        .order_by("pk")
    )
    serializer_class = ReportSerializer
    filterset_class = ReportFilter

    def perform_destroy(self, instance: Report) -> None:
        workflow.discard(user=self.request.user, report=instance)

    @post_action(ReportStepSerializer)
    def submit(self, request: Any, pk: Any) -> Response:
        return Response(self._step(workflow.submit, ReportStepSerializer))

    @post_action(ReportApprovalSerializer)
    def approve(self, request: Any, pk: Any) -> Response:
        """Needs a token, which stands for the password that the pages ask for. A session does not."""
        require_role(request.user, Role.MANAGER)
        if not isinstance(request.auth, Token):
            raise exceptions.PermissionDenied("Approve it on its page, or send a token.")
        return Response(self._step(workflow.approve, ReportApprovalSerializer))

    @post_action(CertificateSerializer, {201: ReportSerializer}, detail=False)
    def certificate(self, request: Any) -> Response:
        """Draft a sample's certificate, or the one after its interim one. One under way is returned."""
        report = certifying.draw_up(user=request.user, **self.validated(CertificateSerializer))
        return Response(self.get_serializer(report).data, status.HTTP_201_CREATED)

    @post_action(ReportSendingSerializer)
    def send(self, request: Any, pk: Any) -> Response:
        """Mail an approved report to the project's contacts who do not have it."""
        report = self.get_object()
        contacts = report.project.contact_list
        addresses = self.validated(ReportSendingSerializer).get("to", contacts)
        if strangers := [one for one in addresses if one not in contacts]:
            raise exceptions.ValidationError({"to": [f"{strangers[0]} is not a contact of the project."]})
        mailing.send(user=request.user, report=report, addresses=addresses)
        return Response(self.get_serializer(self.get_object()).data)

    @post_action(ReportReasonSerializer)
    def reject(self, request: Any, pk: Any) -> Response:
        return Response(self._step(workflow.reject, ReportReasonSerializer))

    @post_action(ReportReasonSerializer, {201: ReportSerializer})
    def revise(self, request: Any, pk: Any) -> Response:
        return Response(self._step(workflow.revise, ReportReasonSerializer), status.HTTP_201_CREATED)

    @get_action(ReportContentSerializer)
    def review(self, request: Any, pk: Any) -> Response:
        """For staff: what the report says, and where the data have changed since."""
        require_role(request.user, Role.TECHNICIAN)
        report = self.get_object()
        report.refresh_from_db(fields=["version", "content"])  # In one query, so that they belong together.
        changes = content.changes_since(report)
        return Response(
            {
                "version": report.version,
                "content": report.content,
                "changed": changes.parts,
                "changes_digest": changes.digest,
            }
        )

    @file_action("application/pdf")
    def pdf(self, request: Any, pk: Any) -> HttpResponseBase:
        """409 while `sha256` is null."""
        return download(printing.stored_pdf(self.get_object())[0])

    def perform_content_negotiation(self, request: Any, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force or self.action == "pdf")

    def _step(self, step: Any, serializer: type[ReportStepSerializer]) -> Any:
        report, data = self.get_object(), self.validated(serializer)
        report.version = data.pop("version")
        return self.get_serializer(step(user=self.request.user, report=report, **data)).data
