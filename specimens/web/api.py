"""The base of every REST resource: scoped by access, and written through the services."""

from datetime import UTC, datetime
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.fields import empty
from rest_framework.permissions import SAFE_METHODS
from rest_framework.response import Response
from rest_framework.utils.html import is_html_input

from specimens.access import Role, access_to, require_role, visible
from specimens.models.base import Moment, Quantity, Record
from specimens.models.text_keys import matching, own_fields_of
from specimens.services import history, records
from specimens.validators import EARLIEST_YEAR, LATEST_YEAR
from specimens.web import codes, idempotency


def post_action(body: Any, responses: Any = empty, *, detail: bool = True, **options: Any) -> Any:
    """DRF's `action` for a POST, with the serializers of its body and its response for the schema."""
    schema = extend_schema(request=body, responses=responses)
    return lambda method: schema(action(["post"], detail, **options)(method))


def get_action(responses: Any, *, detail: bool = True, **options: Any) -> Any:
    """DRF's `action` for a GET, with the serializer of its response for the schema."""
    return lambda method: extend_schema(responses=responses)(action(["get"], detail, **options)(method))


def file_action(media_type: str) -> Any:
    return get_action({(200, media_type): OpenApiTypes.BINARY})


class ScopedKeyField(serializers.PrimaryKeyRelatedField):
    """The id of a related record, among those that the caller may see, or the code of a project or set."""

    def get_queryset(self) -> QuerySet[Any]:
        rows = super().get_queryset()
        return rows & visible(self.context["request"].user, rows.model)

    @property
    def takes_code(self) -> bool:
        return self.queryset is not None and self.queryset.model in codes.NAMED_BY_CODE

    def to_internal_value(self, data: Any) -> Any:
        if not (self.takes_code and isinstance(data, str)):
            return super().to_internal_value(data)
        rows, text = self.get_queryset(), serializers.CharField().run_validation(data)
        # JSON tells the code "12" from the id 12. In a form, both are text.
        is_json = not is_html_input(self.context["request"].data)
        by_code = rows.filter(matching("code", text)).first() if is_json else None
        if not (record := by_code or codes.find_by_code_or_id(rows, text)):
            name = rows.model._meta.verbose_name
            raise serializers.ValidationError(f"You have no {name} with the code or id {text}.")
        return record


class StrictFloat(serializers.FloatField):
    """A float field that refuses true and false, which Python would count as 1 and 0."""

    def to_internal_value(self, data: Any) -> float:
        if isinstance(data, bool):
            self.fail("invalid")
        return super().to_internal_value(data)


class OffsetDateTime(serializers.DateTimeField):
    """A datetime field that requires a UTC offset, since a local time is ambiguous at a clock change."""

    def to_internal_value(self, value: Any) -> datetime:
        try:
            when = datetime.fromisoformat(value)
        except (TypeError, ValueError):
            when = None
        if when is None or when.tzinfo is None or not EARLIEST_YEAR <= when.year <= LATEST_YEAR:
            raise serializers.ValidationError(
                "Give a time with its offset, such as 2027-03-22T10:00:00+01:00."
            )
        return when.astimezone(UTC)


def own_fields(model: type[Record]) -> list[str]:
    return [field.name for field in own_fields_of(model) if field.name not in ("id", "version")]


class RecordSerializer(serializers.ModelSerializer):
    serializer_related_field = ScopedKeyField
    serializer_field_mapping = serializers.ModelSerializer.serializer_field_mapping | {
        Moment: OffsetDateTime,
        Quantity: StrictFloat,
    }

    version = serializers.IntegerField(
        required=False, min_value=0, help_text="A change must name the version that it was made to."
    )
    reason = serializers.CharField(
        write_only=True, required=False, max_length=500, help_text="For the history."
    )

    def get_field_names(self, declared_fields: Any, info: Any) -> list[str]:
        return ["id", *self.Meta.fields, "version", "reason"]

    def get_unique_together_validators(self) -> list[Any]:
        return []  # The service checks every constraint.

    def build_relational_field(self, field_name: str, relation_info: Any) -> Any:
        field, options = super().build_relational_field(field_name, relation_info)
        options.pop("validators", None)  # They would tell of other projects' records.
        return field, options

    def create(self, validated_data: dict[str, Any]) -> Any:
        return self._store(self.Meta.model(), validated_data | {"version": 0})

    def update(self, instance: Any, validated_data: dict[str, Any]) -> Any:
        if "version" not in validated_data:
            raise serializers.ValidationError({"version": ["Name the version that you read."]})
        for name in getattr(self.Meta, "fixed", ()):
            if name in validated_data and validated_data[name] != getattr(instance, name):
                raise serializers.ValidationError({name: ["This cannot be changed."]})
        return self._store(instance, validated_data)

    @transaction.atomic
    def _store(self, record: Any, values: dict[str, Any]) -> Any:
        reason = values.pop("reason", "")
        for name, value in values.items():
            setattr(record, name, value)
        return records.save(user=self.context["request"].user, record=record, reason=reason)


class ScopedViewSet(viewsets.GenericViewSet):
    # `queryset` gives the joins and the order; which rows there are is decided here.
    # Docstrings of views are the API's reference, and would be inherited.
    lookup_value_regex = r"\d{1,18}"

    def initial(self, request: Any, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if idempotency.HEADER in request.headers and hasattr(self, "post"):
            self.post: Any = partial(idempotency.handle_once, self.post)

    def check_permissions(self, request: Any) -> None:
        super().check_permissions(request)
        access = access_to(self.queryset.model)
        require_role(request.user, access.read if request.method in SAFE_METHODS else access.write)

    def get_queryset(self) -> QuerySet[Any]:
        rows = super().get_queryset()
        if getattr(self, "swagger_fake_view", False):
            return rows
        return rows & visible(self.request.user, rows.model)

    def validated(self, serializer: type[serializers.Serializer], **options: Any) -> Any:
        asked = serializer(data=self.request.data, context=self.get_serializer_context(), **options)
        asked.is_valid(raise_exception=True)
        return asked.validated_data


class ReadOnlyViewSet(ScopedViewSet, viewsets.ReadOnlyModelViewSet):
    pass


class FieldChangeSerializer(serializers.Serializer):
    field = serializers.CharField(source="label")
    old = serializers.CharField()
    new = serializers.CharField()


class ChangeSerializer(serializers.Serializer):
    when = serializers.DateTimeField()
    who = serializers.CharField(source="who.username", allow_null=True)
    what = serializers.CharField()
    why = serializers.CharField()
    values = FieldChangeSerializer(source="fields", many=True)


class RecordViewSet(ScopedViewSet, viewsets.ModelViewSet):
    http_method_names = ["get", "post", "patch", "delete", "head", "options"]

    def perform_destroy(self, instance: Any) -> None:
        records.delete(user=self.request.user, record=instance)

    @get_action(ChangeSerializer(many=True), filter_backends=[], pagination_class=None)
    def history(self, request: Any, pk: Any) -> Response:
        """Who changed it, when and why, newest first. Not for clients."""
        require_role(request.user, Role.TECHNICIAN)
        changes = history.changes_of(self.get_object(), request.user)
        return Response(ChangeSerializer(changes, many=True).data)
