"""Filters of the API."""

from typing import Any

from django import forms
from django.db import models
from django_filters import rest_framework as filters


class IdFilter(filters.Filter):
    """By number, so that the answer does not tell whether a record of another project exists."""

    field_class = forms.IntegerField


class FilterSet(filters.FilterSet):
    FILTER_DEFAULTS: Any = filters.FilterSet.FILTER_DEFAULTS | {
        relation: {"filter_class": IdFilter, "extra": lambda field: {"min_value": 0, "max_value": 2**62}}
        for relation in (models.ForeignKey, models.OneToOneField)
    }


class Backend(filters.DjangoFilterBackend):
    filterset_base = FilterSet
