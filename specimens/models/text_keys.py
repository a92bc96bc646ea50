"""A text that is ordered, searched or looked up has its key beside it: `code` has `code_key`.

A key is a plain column, so it has an ordinary index and travels in a backup between the databases.

The first release let `ACME` stand beside `acme`. The key of each such twin ends in its exact spelling, so
that both can be kept and edited, and each is found by that spelling alone.
"""

from collections.abc import Mapping
from typing import Any, TypeVar

from django.contrib.admin.utils import NotRelationField, get_fields_from_path
from django.core.exceptions import FieldDoesNotExist, ValidationError
from django.db import DEFAULT_DB_ALIAS, models
from django.db.models import F, Q, Value
from django.db.models.functions import Cast, Coalesce

from specimens.collation import SEPARATOR, sort_key

T = TypeVar("T")


class TextKey(models.TextField):
    """The `sort_key` of the field it is named after. `save` and `bulk_create` write it, not `update`."""

    def __init__(self, **options: Any) -> None:
        options.update(editable=False, blank=True, default="")
        super().__init__(**options)

    def deconstruct(self) -> Any:
        name, path, _, _ = super().deconstruct()
        return name, path, [], {}

    def db_parameters(self, connection: Any) -> Any:
        """Compared byte by byte, as on SQLite, whatever the server's locale."""
        collation = "C" if connection.vendor == "postgresql" else None
        return {**super().db_parameters(connection), "collation": collation}

    def pre_save(self, model_instance: models.Model, add: bool) -> str:
        ordinary, of_twin = keys_of(getattr(model_instance, self.name.removesuffix("_key")))
        if getattr(model_instance, self.name) != of_twin:
            setattr(model_instance, self.name, ordinary)
        return getattr(model_instance, self.name)


class UniqueText(models.UniqueConstraint):
    """A case-insensitive unique constraint on a text, among rows that agree in the fields `within`.

    Empty values of those fields count as equal.
    """

    def __init__(self, text: str, *within: str, name: str) -> None:
        self.text, self.within = text, within
        scope = [Coalesce(Cast(one, models.TextField()), Value("", models.TextField())) for one in within]
        super().__init__(F(f"{text}_key"), *scope, name=name)

    def deconstruct(self) -> Any:
        path, _, _ = super().deconstruct()
        return path, (self.text, *self.within), {"name": self.name}

    def validate(self, model: Any, instance: Any, exclude: Any = None, using: str = DEFAULT_DB_ALIAS) -> None:
        if {self.text, *self.within}.intersection(exclude or ()):
            return
        text = getattr(instance, self.text)
        is_twin = getattr(instance, f"{self.text}_key") == keys_of(text)[1]
        alike = (matching if is_twin else in_any_spelling)(self.text, text)
        scope = {name: instance.serializable_value(name) for name in self.within}
        if model._base_manager.using(using).filter(alike, **scope).exclude(pk=instance.pk).exists():
            taken = instance.unique_error_message(model, [self.text]).messages[0]
            raise ValidationError({self.text: f"{taken} Capitals make no difference."})


def keys_of(text: str) -> tuple[str, str]:
    """Return the two keys that a record with this text can have: the ordinary one, and that of a twin."""
    key = sort_key(text)
    return key, key + SEPARATOR + text.replace("\0", "\ufffd")


def matching(path: str, *texts: str) -> Q:
    """Return a case-insensitive filter for these texts, as in `matching("specimen__code", typed)`."""
    return Q((f"{path}_key__in", [key for text in texts for key in keys_of(text)]))


def in_any_spelling(path: str, *texts: str) -> Q:
    """Like `matching`, but it also takes in the twins that are spelt otherwise."""
    ranges = [(f"{path}_key__range", [key, key + chr(ord(SEPARATOR) + 1)]) for key in map(sort_key, texts)]
    return Q(*ranges, _connector=Q.OR)


def named_by(text: str, by_key: Mapping[str, T]) -> T | None:
    """Look a text up as `matching` does, among records that are already fetched."""
    return next((by_key[key] for key in keys_of(text) if key in by_key), None)


def key_path(model: type[models.Model], path: str) -> str | None:
    """Return the lookup path of the key of the field at `path`, or None if it has no key."""
    try:
        *_, field = get_fields_from_path(model, f"{path}_key")
    except (FieldDoesNotExist, NotRelationField):
        return None
    return f"{path}_key" if isinstance(field, TextKey) else None


def own_fields_of(model: type[models.Model]) -> list[models.Field]:
    """Return a model's fields without the text keys, which are never shown."""
    return [field for field in model._meta.fields if not isinstance(field, TextKey)]
