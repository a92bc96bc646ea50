from typing import Any

from django.http import HttpResponseBase
from rest_framework import mixins, serializers, status
from rest_framework.response import Response

from specimens.models.notes import Note
from specimens.models.specimens import Specimen
from specimens.services import notes
from specimens.web.api import ReadOnlyViewSet, ScopedKeyField, file_action, post_action
from specimens.web.downloads import download
from specimens.web.reasons import ReasonSerializer


class NoteSerializer(serializers.ModelSerializer):
    specimen = ScopedKeyField(queryset=Specimen.objects.all())
    photo = serializers.FileField(write_only=True, required=False, help_text="In a multipart request.")
    photo_name = serializers.CharField(source="photo.name", read_only=True, allow_null=True)
    entered_by = serializers.CharField(source="entered_by.username", read_only=True)

    class Meta:
        model = Note
        fields = ["id", "specimen", "text", "photo", "photo_name", "shared", "entered_at", "entered_by"]

    def create(self, validated_data: dict[str, Any]) -> Note:
        return notes.add(user=self.context["request"].user, **validated_data)


class SharingSerializer(serializers.Serializer):
    shared = serializers.BooleanField()


class NoteViewSet(mixins.CreateModelMixin, ReadOnlyViewSet):
    queryset = Note.objects.filter(withdrawn=False).select_related("entered_by", "photo").order_by("pk")
    serializer_class = NoteSerializer
    filterset_fields = ["specimen", "specimen__code"]

    @file_action("image/*")
    def photo(self, request: Any, pk: Any) -> HttpResponseBase:
        return download(self.get_object().photo)

    @post_action(SharingSerializer)
    def share(self, request: Any, pk: Any) -> Response:
        """Let the project's clients see it, or take that back."""
        note = self.get_object()
        notes.share(user=request.user, note=note, **self.validated(SharingSerializer))
        return Response(self.get_serializer(note).data)

    @post_action(ReasonSerializer, {204: None})
    def withdraw(self, request: Any, pk: Any) -> Response:
        notes.withdraw(user=request.user, note=self.get_object(), **self.validated(ReasonSerializer))
        return Response(status=status.HTTP_204_NO_CONTENT)
