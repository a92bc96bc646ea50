from typing import Any

from django import forms
from django.contrib import admin
from django.db import models
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.utils import timezone

from specimens.access import Role
from specimens.models.authorisations import Authorisation
from specimens.models.creep_methods import CreepMethod
from specimens.models.instruments import NOTICE
from specimens.models.people import User
from specimens.models.projects import Lab
from specimens.models.properties import BreakingMethod
from specimens.services.authorisations import is_open
from specimens.templatetags.lab import badge
from specimens.web.admin import OptionsFilter, RecordAdmin


class ValidityFilter(OptionsFilter):
    title = parameter_name = "validity"
    options = {"valid": "Valid today", "ending": f"Ends within {NOTICE.days} days", "expired": "Run out"}

    def queryset(self, request: Any, queryset: QuerySet[Any]) -> QuerySet[Any]:
        today = timezone.localdate()
        conditions = {
            "valid": Q(valid_from__lte=today) & ~Q(valid_until__lt=today),
            "ending": Q(valid_until__range=(today, today + NOTICE)),
            "expired": Q(valid_until__lt=today),
        }
        return queryset.filter(conditions.get(self.value() or "", Q()))


@admin.register(Authorisation)
class AuthorisationAdmin(RecordAdmin):
    when_empty = "Once anyone is authorised for a method, only those who are may test by it or approve it."
    list_display = ["name", "method", "may_test", "may_approve", "valid_from", "valid_until", "status"]
    list_filter = [ValidityFilter]
    list_select_related = ["person", "test_method", "creep_method"]
    creep_fields = ["creep_method"]
    change_list_template = "specimens/authorisation_list.html"
    formfield_overrides = {models.DateField: {"widget": forms.DateInput({"type": "date"}, "%Y-%m-%d")}}

    @admin.display(description="Person", ordering="person__username")
    def name(self, authorisation: Authorisation) -> str:
        return str(authorisation.person)

    def status(self, authorisation: Authorisation) -> str:
        today = timezone.localdate()
        if not authorisation.person.is_active:
            return badge("info", "Has left")
        if not authorisation.is_valid_on(today):
            return badge("wait", "Not yet") if today < authorisation.valid_from else badge("bad", "Run out")
        ends_soon = not authorisation.is_valid_on(today + NOTICE)
        return badge("warn", "Ends soon") if ends_soon else badge("good", "Valid")

    def changelist_view(self, request: Any, extra_context: Any = None) -> HttpResponse:
        lab = Lab.get()
        breaking = BreakingMethod.objects.filter(authorisations=None).exclude(kind__in=lab.tests_off)
        creep = CreepMethod.objects.filter(authorisations=None) if lab.does_creep else ()
        return super().changelist_view(request, {"open_methods": [*breaking, *creep]})

    def get_readonly_fields(self, request: Any, obj: Any = None) -> list[str]:
        return ["person", "test_method", "creep_method"] if obj else []

    def formfield_for_foreignkey(self, db_field: Any, request: Any, **kwargs: Any) -> Any:
        if db_field.name == "person":
            kwargs["queryset"] = User.objects.filter(is_active=True).exclude(role=Role.CLIENT)
        return super().formfield_for_foreignkey(db_field, request, **kwargs)

    def warnings_for(self, user: User, record: Any, changed: set[str]) -> list[str]:
        if not (record.method and is_open(record.method)):
            return []
        return [
            f"This is the first for {record.method}. From now on, only those who are authorised may enter "
            "its results or readings, loggers included, or approve its reports."
        ]

    def get_deleted_objects(self, objs: Any, request: Any) -> Any:
        deleted, *rest = super().get_deleted_objects(objs, request)
        if objs[0].method.authorisations.count() == 1:
            deleted.append(f"It is the last for {objs[0].method}, which will then be open to all staff.")
        return deleted, *rest
