"""Filters of the API."""

from typing import Any

from django import forms
from django.db import models
from django_filters import rest_framework as filters

from specimens.models.text_keys import key_path, matching


class IdFilter(filters.Filter):
    """Filters by a bare id, so that the response does not reveal whether another project's record exists."""

    field_class = forms.IntegerField


class TextFilter(filters.CharFilter):
    """Filters case-insensitively if the field has a text key."""

    def filter(self, rows: Any, value: str) -> Any:
        if value and key_path(rows.model, self.field_name):
            return rows.filter(matching(self.field_name, value))
        return super().filter(rows, value)


class FilterSet(filters.FilterSet):
    FILTER_DEFAULTS: Any = (
        filters.FilterSet.FILTER_DEFAULTS
        | {
            relation: {"filter_class": IdFilter, "extra": lambda field: {"min_value": 0, "max_value": 2**62}}
            for relation in (models.ForeignKey, models.OneToOneField)
        }
        | {models.CharField: {"filter_class": TextFilter}}
    )


class Backend(filters.DjangoFilterBackend):
    filterset_base = FilterSet
