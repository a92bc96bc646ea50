"""REST resources that take one observation or a list of them, all or none."""

from typing import Any

from rest_framework import serializers, status
from rest_framework.response import Response

from specimens.services.errors import BatchError
from specimens.web.api import ReadOnlyViewSet

MAX_BATCH = 10_000


class LoggedSerializer(serializers.Serializer):
    stored = serializers.IntegerField(source="new_count")
    already_there = serializers.IntegerField()


class BatchViewSet(ReadOnlyViewSet):
    @property
    def is_batch(self) -> bool:
        return isinstance(self.request.data, list)

    def batch(self, serializer: type[serializers.Serializer]) -> list[dict[str, Any]]:
        if self.is_batch:
            return self.validated(serializer, many=True, max_length=MAX_BATCH)
        return [self.validated(serializer)]

    def answer_with(self, data: Any, new_count: int) -> Response:
        return Response(data, status.HTTP_201_CREATED if new_count else status.HTTP_200_OK)

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, BatchError):
            faults: dict[int, dict[str, list[str]]] = {}
            for position, name, message, _ in exc.problems:
                faults.setdefault(position, {}).setdefault(self.name_of(position, name), []).append(message)
            exc = serializers.ValidationError(faults if self.is_batch else faults[0])
        return super().handle_exception(exc)

    def name_of(self, position: int, field: str) -> str:
        """Return the name that the request used for this field of an entry."""
        return field
