"""The base of every list and edit form: scoped by access, and written through the services."""

import re
from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.views.main import ChangeList
from django.contrib.admin.widgets import RelatedFieldWidgetWrapper
from django.core.exceptions import BadRequest, ValidationError
from django.db import models
from django.db.models import Q, QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html

from specimens.access import Role, access_to, may_write, require_role, visible
from specimens.breaking.offers import properties_off
from specimens.collation import fold
from specimens.models.base import Record
from specimens.models.people import User
from specimens.models.projects import Lab
from specimens.models.text_keys import key_path
from specimens.services import history, records
from specimens.web.changelists import RecordChangeList
from specimens.web.conflicts import EditForm
from specimens.web.forms import ConfirmingForm, scope_choices
from specimens.web.pages import show
from specimens.web.reasons import ReasonField
from specimens.web.searching import with_every_word

MAX_SEARCH_LENGTH = 200


class ScopedFilter(admin.RelatedFieldListFilter):
    """A related-field filter that lists only visible records. Django's own lists the whole table."""

    def field_choices(self, field: Any, request: Any, model_admin: Any) -> list[tuple[Any, Any]]:
        return [(row.pk, str(row)) for row in visible(request.user, field.related_model)]


class OptionsFilter(admin.SimpleListFilter):
    """A list filter whose options are fixed, so that the API's schema can show them."""

    options: dict[str, str]

    def lookups(self, request: Any, model_admin: Any) -> list[tuple[str, str]]:
        return list(self.options.items())


def link_column(description: str, ordering: str, css_class: str = "code") -> Any:
    """Make a list column that names the record and links to its own page."""

    @admin.display(description=description, ordering=ordering)
    def link(self: Any, record: Any) -> str:
        return format_html('<a class="{}" href="{}">{}</a>', css_class, record.get_absolute_url(), record)

    return link


class ScopedAdmin(admin.ModelAdmin):
    """A ModelAdmin whose permissions and rows follow the model's `access`."""

    title = ""
    """The heading of the list, where the model's plural name will not do."""
    formfield_overrides = {models.JSONField: {"widget": forms.Textarea({"rows": 2})}}

    def get_queryset(self, request: Any) -> QuerySet[Any]:
        return visible(request.user, self.model)

    def get_object(self, request: Any, object_id: str, from_field: Any = None) -> Any:
        require_role(request.user, access_to(self.model).read)
        if (record := super().get_object(request, object_id, from_field)) is None:
            raise Http404
        return record

    def changelist_view(self, request: Any, extra_context: Any = None) -> HttpResponse:
        if any("\0" in value for _, values in request.GET.lists() for value in values):
            raise BadRequest("PostgreSQL cannot compare a text that holds a null character.")
        title = self.title or str(self.opts.verbose_name_plural).capitalize()
        return super().changelist_view(request, {"title": title, **(extra_context or {})})

    def get_changelist(self, request: Any, **kwargs: Any) -> type[ChangeList]:
        return RecordChangeList

    def get_rows(self, request: Any, ids: list[Any]) -> list[Any]:
        """Load what one page of the list shows, in the order of the ids."""
        joined: Any = self.list_select_related or [
            field.name for field in self.opts.fields if field.is_relation and field.name in self.list_display
        ]
        rows = self.get_queryset(request).order_by()
        found = (rows.select_related(*joined) if joined else rows).in_bulk(ids)
        return [found[pk] for pk in ids if pk in found]

    def get_search_fields(self, request: Any) -> list[str]:
        paths = super().get_search_fields(request)
        return [f"{key_path(self.model, path) or path}__contains" for path in paths]

    def get_search_results(self, request: Any, queryset: Any, search_term: str) -> Any:
        lookups, text = self.get_search_fields(request), fold(search_term[:MAX_SEARCH_LENGTH])
        return queryset.filter(with_every_word(self.model, lookups, text)), False  # No row is repeated.

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        """Allow only the list's own filters. Django's default would let anyone probe hidden fields."""
        for offered in self.list_filter:
            name = offered[0] if isinstance(offered, tuple) else offered
            if isinstance(name, str) and re.fullmatch(f"{name}(__id)?(__(exact|isnull|gte|lt))?", lookup):
                return True
            if lookup == getattr(offered, "parameter_name", None):
                return True
        # What starts with no field is a form's own parameter, or is turned away by the list.
        fields = {"pk", *(field.name for field in self.model._meta.get_fields())}
        return lookup.split("__")[0].removesuffix("_id") not in fields

    def has_view_permission(self, request: Any, obj: Any = None) -> bool:
        return request.user.is_at_least(access_to(self.model).read)

    def has_change_permission(self, request: Any, obj: Any = None) -> bool:
        return may_write(request.user, obj) if obj else request.user.is_at_least(access_to(self.model).write)

    def has_add_permission(self, request: Any, obj: Any = None) -> bool:
        return self.has_change_permission(request, obj)

    def has_delete_permission(self, request: Any, obj: Any = None) -> bool:
        return self.has_change_permission(request, obj)


class ListAdmin(ScopedAdmin):
    """A read-only change list."""

    when_empty = ""
    """What to do next, shown in place of an empty list."""
    actions = None
    list_per_page = 50
    show_facets = admin.ShowFacets.NEVER

    def has_change_permission(self, request: Any, obj: Any = None) -> bool:
        return False

    def view_on_site(self, record: Any) -> str | None:
        return history.url_of(record) or None

    def history_view(self, request: Any, object_id: str, extra_context: Any = None) -> HttpResponse:
        require_role(request.user, Role.TECHNICIAN)  # Reasons and drafts are the lab's own affair.
        record = self.get_object(request, object_id)
        changes = history.changes_of(record, request.user) if isinstance(record, Record) else []
        return show(request, "specimens/history.html", f"History of {record}", changes=changes)


class RecordForm(EditForm, ConfirmingForm, forms.ModelForm):
    user: Any
    refusal: ValidationError | None
    model_admin: "RecordAdmin"
    reason = ReasonField("Reason for the change")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["reason"].required = self.instance.pk is not None
        scope_choices(self.fields, self.user)
        if "project" in self.fields and not self.user.is_manager:
            self.fields["project"].required = True
        if "project" not in self.fields and (project := getattr(self.instance, "project_id", None)):
            for name in self.fields.keys() & {"mix", "material"}:
                product: Any = self.fields[name]
                stored = Q(pk=self.instance.serializable_value(name))
                product.queryset = product.queryset.filter(Q(project=project) | Q(project=None) | stored)
        if measured := self.fields.get("property"):
            offered = ~Q(key__in=properties_off()) | Q(pk=self.instance.property_id)
            measured.queryset = measured.queryset.filter(offered)  # type: ignore[attr-defined]

    def edited_records(self) -> list[Record]:
        return [self.instance]

    def clean(self) -> dict[str, Any] | None:
        if self.refusal:
            raise ValidationError(self.refusal.messages)
        return super().clean()

    def full_clean(self) -> None:
        super().full_clean()
        if self.is_valid():
            warnings = self.model_admin.warnings_for(self.user, self.instance, set(self.changed_data))
            if not self.accepts(*warnings):
                self.add_error(None, f"{self.question} Change it, or save again to confirm it.")


class RecordAdmin(ListAdmin):
    form = RecordForm
    has_change_permission = ScopedAdmin.has_change_permission
    creep_fields: Sequence[str] = ()

    def needless_fields(self, record: Any) -> Sequence[str]:
        """Name the fields that mean nothing here. The form leaves them out, unless they have a value."""
        return self.creep_fields if self.creep_fields and not Lab.get().does_creep else ()

    def get_fields(self, request: Any, obj: Any = None) -> Any:
        empty = {name for name in self.needless_fields(obj) if getattr(obj, name, None) in (None, "")}
        left_out = {*empty, *RecordForm.declared_fields}
        own = [name for name in super().get_fields(request, obj) if name not in left_out]
        if not self.has_change_permission(request, obj):
            return own
        return [*own, *(["reason", "opened"] if obj else []), "questioned"]

    def warnings_for(self, user: User, record: Any, changed: set[str]) -> list[str]:
        """Return warnings that the person must confirm. `record` holds the new values of `changed`."""
        return []

    def get_form(self, request: Any, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form: Any = super().get_form(request, obj, change, **kwargs)
        # The class is made anew for each request.
        form.user, form.refusal = request.user, getattr(request, "refusal", None)
        form.model_admin = self
        return form

    def changeform_view(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        """Show a service's ValidationError on the form, with the values that were typed."""
        try:
            return super().changeform_view(request, *args, **kwargs)
        except ValidationError as refusal:
            request.refusal = refusal
            return super().changeform_view(request, *args, **kwargs)

    def formfield_for_dbfield(self, db_field: Any, request: Any, **kwargs: Any) -> Any:
        field: Any = super().formfield_for_dbfield(db_field, request, **kwargs)
        if field and isinstance(field.widget, RelatedFieldWidgetWrapper):
            field.widget.can_delete_related = False  # What a record points at is kept.
        return field

    def render_change_form(self, request: Any, context: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        """Show the delete button only if the record can be deleted."""
        if (record := kwargs.get("obj")) and records.protected_by(record):
            context["show_delete"] = False
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: Any, obj: Any, form: Any, change: bool) -> None:
        records.save(user=request.user, record=obj, reason=form.cleaned_data.get("reason", ""))
        for notice in obj.notices:
            messages.warning(request, notice)

    def delete_model(self, request: Any, obj: Any) -> None:
        records.delete(user=request.user, record=obj)

    def get_deleted_objects(self, objs: Any, request: Any) -> Any:
        """Name only the models that protect the record, since the rows may be many or in other projects."""
        holders = records.protected_by(objs[0])
        return [str(objs[0])], {}, set(), holders

    def response_post_save_add(self, request: Any, obj: Any) -> Any:
        return redirect(obj) if history.url_of(obj) else super().response_post_save_add(request, obj)

    def response_post_save_change(self, request: Any, obj: Any) -> Any:
        return redirect(obj) if history.url_of(obj) else super().response_post_save_change(request, obj)
