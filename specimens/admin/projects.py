from base64 import b64encode
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html

from specimens.breaking.offers import switchable_tests
from specimens.models.creep import CreepTest
from specimens.models.people import User
from specimens.models.planning import PlannedTest
from specimens.models.projects import CREEP, Lab, Project
from specimens.services import files, logo, people
from specimens.web.admin import RecordAdmin, RecordForm, link_column


class MembersField(forms.ModelMultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def label_from_instance(self, person: Any) -> str:
        name = f"{person.name} ({person.username})" if person.name else person.username
        return f"{name}, {person.role}{'' if person.is_active else ', has left'}"


class ProjectForm(RecordForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        members: Any = self.fields.get("members")
        if members:
            # Someone who has left is listed only while they are still a member, so that they can be removed.
            offered = Q(is_active=True) | Q(pk__in=[one.pk for one in self.initial.get("members", ())])
            members.queryset = members.queryset.filter(offered).order_by("role", "username_key")


@admin.register(Project)
class ProjectAdmin(RecordAdmin):
    when_empty = "A project holds one client's specimens. A manager adds it, and names its members."
    list_display = ["link", "client", "learn_from", "provisional_results"]
    search_fields = ["code", "name", "client"]
    form = ProjectForm
    list_display_links = None
    link = link_column("Project", "code", css_class="key")
    creep_fields = ["deformation_limit_pct", "design_life_years"]

    def formfield_for_manytomany(self, db_field: Any, request: Any, **kwargs: Any) -> Any:
        return db_field.formfield(form_class=MembersField)

    def get_exclude(self, request: Any, obj: Any = None) -> Any:
        return [] if request.user.is_manager else ["members"]

    def save_related(self, request: Any, form: Any, formsets: Any, change: bool) -> None:
        members, reason = form.cleaned_data["members"], form.cleaned_data.get("reason", "")
        people.set_members(user=request.user, project=form.instance, members=members, reason=reason)


class LabForm(RecordForm):
    new_logo = forms.FileField(label="Logo", required=False, help_text="A PNG, JPEG or WebP picture.")
    tests_off = forms.MultipleChoiceField(
        label="Tests that this lab does not do",
        choices=lambda: switchable_tests().items(),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=Lab._meta.get_field("tests_off").help_text,
    )
    without_logo = forms.BooleanField(label="Remove the logo", required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["reason"].required = self.instance.version > 0  # Naming a new lab needs no reason.
        if self.instance.logo:
            shown = '<img src="data:image/png;base64,{}" alt="The present logo" height="48">'
            self.fields["new_logo"].help_text = format_html(
                shown, b64encode(self.instance.logo.read()).decode()
            )
        else:
            self.fields["without_logo"].widget = forms.HiddenInput()

    def clean_new_logo(self) -> Any:
        upload = self.cleaned_data["new_logo"]
        return upload and logo.printable(upload)


@admin.register(Lab)
class LabAdmin(RecordAdmin):
    form = LabForm

    def warnings_for(self, user: User, record: Any, changed: set[str]) -> list[str]:
        newly_off = sorted({*record.tests_off} - {*Lab.get().tests_off})
        running = CreepTest.objects.exclude(next_due_at=None)
        return [
            f"{switchable_tests()[key]}: {count} still to be finished, which stay on the due list."
            for key in newly_off
            if (
                count := (running if key == CREEP else PlannedTest.objects.waiting().filter(kind=key)).count()
            )
        ]

    def save_model(self, request: Any, obj: Any, form: Any, change: bool) -> None:
        """The earlier logo's file stays, since drafts and the history name it."""
        if picture := form.cleaned_data["new_logo"]:
            obj.logo = files.store(user=request.user, project=None, file=picture)
        elif form.cleaned_data["without_logo"]:
            obj.logo = None
        super().save_model(request, obj, form, change)

    def changelist_view(self, request: Any, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:specimens_lab_change", Lab.get().pk)

    def has_add_permission(self, request: Any, obj: Any = None) -> bool:
        return False

    has_delete_permission = has_add_permission
