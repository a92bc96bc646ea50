"""Filters of the API. A resource offers its own, those of its list on the pages, and `project` and `set`."""

from typing import Any

import django_filters
from django import forms
from django.contrib import admin
from django.contrib.admin.utils import get_fields_from_path
from django.db import models
from django_filters import rest_framework as filters
from django_filters.widgets import SuffixedMultiWidget
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.exceptions import ValidationError

from specimens.access import access_to, visible
from specimens.models.specimens import Specimen
from specimens.models.text_keys import key_path, matching
from specimens.web import codes

PAGING = {"page", "page_size", "format"}


class IdFilter(filters.Filter):
    """Filters by a bare id, so that the response does not reveal whether another project's record exists."""

    field_class = forms.IntegerField


class TextFilter(filters.CharFilter):
    """Filters case-insensitively if the field has a text key."""

    def filter(self, rows: Any, value: str) -> Any:
        if value and key_path(rows.model, self.field_name):
            return rows.filter(matching(self.field_name, value))
        return super().filter(rows, value)


class CodeOrIdFilter(filters.CharFilter):
    """Filters by a project or a set. One that the caller may not see is like one that does not exist."""

    def __init__(self, field_name: str, **options: Any) -> None:
        super().__init__(field_name, help_text=codes.HELP, **options)

    def filter(self, rows: Any, value: str) -> Any:
        if not value:
            return rows
        model: Any = get_fields_from_path(rows.model, self.field_name)[-1].related_model
        record = codes.find_by_code_or_id(visible(self.parent.request.user, model), value)
        return rows.filter(**{self.field_name: record}) if record else rows.none()


class StrictBooleanField(forms.Field):
    def to_python(self, value: Any) -> bool | None:
        try:
            return serializers.BooleanField().to_internal_value(value) if value else None
        except ValidationError as error:
            raise forms.ValidationError("Give true or false.") from error


class BooleanFilter(django_filters.BooleanFilter):
    """Refuses what is neither true nor false, which the library's own filter would ignore."""

    field_class = StrictBooleanField


class ListChoiceFilter(filters.CharFilter):
    """Applies one of a list's SimpleListFilters. Its `options`, if it has any, go into the schema."""

    def __init__(self, list_filter: Any) -> None:
        options = getattr(list_filter, "options", {})
        meanings = "".join(f"\n* `{key}` - {label}" for key, label in options.items())
        super().__init__(help_text=f"The list's filter by {list_filter.title}.\n{meanings}".strip())
        self.list_filter = list_filter
        if options:
            schema = {"type": "string", "enum": list(options), "description": self.extra["help_text"]}
            extend_schema_field(schema)(self)

    def filter(self, rows: Any, value: str) -> Any:
        if not value:
            return rows
        request, model_admin = self.parent.request, admin.site.get_model_admin(rows.model)
        chosen = self.list_filter(request, {self.field_name: [value]}, rows.model, model_admin)
        if value not in (keys := [str(key) for key, _ in chosen.lookup_choices]):
            raise ValidationError(f"Choose one of {', '.join(keys)}.")
        return chosen.queryset(request, rows)


class SearchFilter(filters.CharFilter):
    def filter(self, rows: Any, value: str) -> Any:
        if not value:
            return rows
        model_admin = admin.site.get_model_admin(rows.model)
        return model_admin.get_search_results(self.parent.request, rows, value)[0]


class FilterSet(filters.FilterSet):
    FILTER_DEFAULTS: Any = filters.FilterSet.FILTER_DEFAULTS | {
        models.CharField: {"filter_class": TextFilter},
        models.BooleanField: {"filter_class": BooleanFilter},
    }

    @classmethod
    def filter_for_lookup(cls, field: Any, lookup_type: str) -> Any:
        if field.related_model in codes.NAMED_BY_CODE:
            return CodeOrIdFilter, {}
        if field.is_relation:
            return IdFilter, {"min_value": 0, "max_value": 2**62}
        return super().filter_for_lookup(field, lookup_type)

    def filter_queryset(self, queryset: Any) -> Any:
        for name, value in self.form.cleaned_data.items():
            try:
                queryset = self.filters[name].filter(queryset, value)
            except ValidationError as error:
                raise ValidationError({name: error.detail}) from error
        return queryset


class Backend(filters.DjangoFilterBackend):
    filterset_base = FilterSet

    def get_filterset_class(self, view: Any, queryset: Any = None) -> Any:
        own = super().get_filterset_class(view, queryset) or FilterSet
        offered = _scope_filters(queryset.model) | _list_filters(queryset.model)
        return type(own.__name__, (own,), offered)

    def filter_queryset(self, request: Any, queryset: Any, view: Any) -> Any:
        """Filter only lists, so that a row which they omit by default is still found by its id."""
        if view.detail:
            return queryset
        filterset = self.get_filterset(request, queryset, view)
        require_known(request.query_params, _parameters_of(filterset))
        if not filterset.is_valid():
            raise django_filters.utils.translate_validation(filterset.errors)
        return filterset.qs


def _scope_filters(model: type[models.Model]) -> dict[str, filters.Filter]:
    """Return `project` and `set`, for the records that belong to one."""
    to_project = access_to(model).project or ""
    if not to_project.endswith("project"):
        return {}
    found = {"project": CodeOrIdFilter(to_project)}
    if model is Specimen or to_project.endswith("specimen__project"):
        found["set"] = CodeOrIdFilter(to_project.removesuffix("project") + "set")
    return found


def _list_filters(model: type[models.Model]) -> dict[str, filters.Filter]:
    """Return the search and the filters of the model's list, so that each is written only there."""
    if not admin.site.is_registered(model):
        return {}
    model_admin: Any = admin.site.get_model_admin(model)
    found = {"q": SearchFilter(help_text="The list's search.")} if model_admin.search_fields else {}
    for offered in model_admin.list_filter:
        if isinstance(offered, str | tuple):
            found |= _field_filter(model, offered if isinstance(offered, str) else offered[0])
        elif issubclass(offered, admin.SimpleListFilter):
            found[offered.parameter_name] = ListChoiceFilter(offered)
        else:
            found |= offered.filterset_class.base_filters
    return found


def _field_filter(model: type[models.Model], path: str) -> dict[str, filters.Filter]:
    field = get_fields_from_path(model, path)[-1]
    if isinstance(field, models.DateTimeField):
        return {field.name.removesuffix("_at"): filters.IsoDateTimeFromToRangeFilter(path)}
    return {field.name: FilterSet.filter_for_field(field, path)}


def _parameters_of(filterset: FilterSet) -> set[str]:
    """Return the names of the query parameters. A range has two, such as `tested_after`."""
    names = set()
    for name, field in filterset.form.fields.items():
        if isinstance(field.widget, SuffixedMultiWidget):
            names |= {field.widget.suffixed(name, suffix) for suffix in field.widget.suffixes}
        else:
            names.add(name)
    return names


def require_known(asked: Any, known: set[str]) -> None:
    """Refuse what would otherwise be ignored, and so give more rows or other rows than were meant."""
    offer = f"Use {', '.join(sorted(known))}." if known else "This list has none."
    faults = {name: ["Give this filter once."] for name, values in asked.lists() if len(values) > 1}
    faults |= {name: [f"There is no such filter. {offer}"] for name in asked.keys() - known - PAGING}
    if faults:
        raise ValidationError(faults)
