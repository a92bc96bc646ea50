from importlib import import_module
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.models import Group
from django.db import connection
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from specimens.formatting import moment
from specimens.models.access_changes import AccessChange
from specimens.models.people import User
from specimens.services import people
from specimens.web.admin import ScopedAdmin
from specimens.web.conflicts import EditForm
from specimens.web.reasons import ReasonField

DETAILS = ("name", "title", "email", "role")

import_module("django.contrib.auth.admin")  # It registers groups, which roles make needless.
admin.site.unregister(Group)


class NewPersonForm(forms.ModelForm):
    class Meta:
        field_classes = {"username": UsernameField}


class PersonForm(EditForm, NewPersonForm):
    reason = ReasonField("Reason for the change")

    def conflict_heading(self) -> str:
        change = AccessChange.objects.filter(person=self.instance).order_by("pk").last()
        who = (
            f"{change.made_by or 'A command'} changed this person on {moment(change.made_at)}"
            if change
            else "This person changed"
        )
        return f"{who}, after you had opened the form."


@admin.register(User)
class UserAdmin(ScopedAdmin):
    title = "People"
    list_display = ["username", "name", "role", "email", "is_active", "last_login"]
    list_filter = ["role", "is_active"]
    search_fields = ["username", "name", "email"]
    ordering = ["username_key"]
    actions = None

    def get_queryset(self, request: Any) -> QuerySet[User]:
        """A form writes the whole person back, so the row is locked from its reading to its saving."""
        rows = super().get_queryset(request)
        is_saving = request.method == "POST" and connection.in_atomic_block
        return rows.select_for_update(no_key=True) if is_saving else rows

    def get_readonly_fields(self, request: Any, obj: Any = None) -> list[str]:
        # So that the lab cannot lose its last administrator.
        return ["signing_in", "role", "is_active"] if obj == request.user else ["signing_in"]

    def get_fields(self, request: Any, obj: Any = None) -> Any:
        if not obj:
            return ["username", *DETAILS]
        for_editing = ["signing_in", "reason", "opened"] if self.has_change_permission(request) else []
        return ["username", *DETAILS, "is_active", *for_editing]

    def get_form(self, request: Any, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        return super().get_form(request, obj, change, form=PersonForm if obj else NewPersonForm, **kwargs)

    def signing_in(self, person: User) -> str:
        url = reverse("admin:person_sign_in", args=[person.pk])
        return format_html('<a href="{}">Invitation, password and second factor</a>', url)

    def save_model(self, request: Any, obj: Any, form: Any, change: bool) -> None:
        if not change:
            obj.set_unusable_password()
        people.save(user=request.user, person=obj, reason=form.cleaned_data.get("reason", ""))

    def response_add(self, request: Any, obj: Any, post_url_continue: Any = None) -> HttpResponse:
        """Go on to the invitation, since a new person has no password."""
        usual = super().response_add(request, obj, post_url_continue)
        return usual if "_addanother" in request.POST else redirect("admin:person_sign_in", obj.pk)

    def history_view(self, request: Any, object_id: str, extra_context: Any = None) -> HttpResponse:
        return redirect(reverse("admin:lab_audit", query={"kind": "accesschange"}))

    def has_delete_permission(self, request: Any, obj: Any = None) -> bool:
        return False
