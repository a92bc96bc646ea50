from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import Group
from django.db import connection
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from specimens.formatting import moment
from specimens.models.access_changes import AccessChange
from specimens.models.people import User
from specimens.services import people
from specimens.web.admin import ScopedAdmin
from specimens.web.conflicts import EditForm
from specimens.web.reasons import ReasonField

DETAILS = ("name", "title", "email", "role")

admin.site.unregister(Group)


class PersonForm(EditForm, UserChangeForm):
    reason = ReasonField("Reason for the change")

    def conflict_heading(self) -> str:
        change = AccessChange.objects.filter(person=self.instance).order_by("pk").last()
        who = (
            f"{change.made_by} changed this person on {moment(change.made_at)}"
            if change
            else "This person changed"
        )
        return f"{who}, after you had opened the form."


@admin.register(User)
class UserAdmin(ScopedAdmin, auth_admin.UserAdmin):
    title = "People"
    list_display = ["username", "name", "role", "email", "is_active", "last_login"]
    list_filter = ["role", "is_active"]
    search_fields = ["username", "name", "email"]
    ordering = ["username_key"]
    filter_horizontal = []
    actions = None
    add_form_template = "admin/change_form.html"
    form = PersonForm
    fieldsets = [
        (None, {"fields": ["username", "password", *DETAILS, "is_active", "reason", "opened"]}),
    ]
    add_fieldsets = [(None, {"fields": ["username", *DETAILS, "password1", "password2"]})]

    def get_queryset(self, request: Any) -> QuerySet[User]:
        """A form writes the whole person back, so the row is locked from its reading to its saving."""
        rows = super().get_queryset(request)
        is_saving = request.method == "POST" and connection.in_atomic_block
        return rows.select_for_update(no_key=True) if is_saving else rows

    def get_readonly_fields(self, request: Any, obj: Any = None) -> list[str]:
        # So that the lab cannot lose its last administrator.
        return ["role", "is_active"] if obj == request.user else []

    def get_fieldsets(self, request: Any, obj: Any = None) -> Any:
        if self.has_change_permission(request):
            return super().get_fieldsets(request, obj)
        return [(None, {"fields": ["username", *DETAILS, "is_active"]})]

    def save_model(self, request: Any, obj: Any, form: Any, change: bool) -> None:
        people.save(user=request.user, person=obj, reason=form.cleaned_data.get("reason", ""))

    def response_add(self, request: Any, obj: Any, post_url_continue: Any = None) -> HttpResponse:
        """Back to the list: Django's own goes on to a second form, which has nothing more to ask."""
        return admin.ModelAdmin.response_add(self, request, obj, post_url_continue)

    def user_change_password(self, request: Any, id: str, form_url: str = "") -> HttpResponse:
        person = self.get_object(request, id)
        with people.log_password_change(user=request.user, person_id=person.pk):
            return super().user_change_password(request, id, form_url)

    def history_view(self, request: Any, object_id: str, extra_context: Any = None) -> HttpResponse:
        return redirect(reverse("admin:lab_audit", query={"kind": "accesschange"}))

    def has_delete_permission(self, request: Any, obj: Any = None) -> bool:
        return False
