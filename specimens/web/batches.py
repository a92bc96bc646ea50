"""REST resources that take one observation or a list of them, all or none."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

from rest_framework import serializers, status
from rest_framework.response import Response

from specimens.services.errors import BatchError
from specimens.web.api import ReadOnlyViewSet

MAX_BATCH = 10_000


class LoggedSerializer(serializers.Serializer):
    stored = serializers.IntegerField(source="new_count")
    already_there = serializers.IntegerField()


class EntryListSerializer(serializers.ListSerializer):
    """Validates a long list with the entry's own fields, but only those that are given, and each text once.

    It is for entries whose fields have no default, source or `validate_` method. An entry with any fault goes
    DRF's usual way, which words its errors.
    """

    child: Any

    @cached_property
    def _required(self) -> set[str]:
        return {name for name, field in self.child.fields.items() if field.required}

    @cached_property
    def _parsers(self) -> dict[str, Callable[[Any], Any]]:
        return {name: _parser_of(field) for name, field in self.child.fields.items()}

    def run_child_validation(self, data: Any) -> Any:
        try:
            if self._required <= data.keys():
                known = self._parsers
                return self.child.validate({name: known[name](data[name]) for name in data if name in known})
        except (serializers.ValidationError, AttributeError, TypeError):
            pass  # The last two mean that the entry is no object, or has a list for a text.
        return super().run_child_validation(data)


def _parser_of(field: serializers.Field) -> Callable[[Any], Any]:
    """`run_validation` adds only the validators and the handling of null, which the other refuses."""
    parse = field.run_validation if field.validators or field.allow_null else field.to_internal_value
    return cache(parse) if isinstance(field, serializers.CharField) else parse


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
