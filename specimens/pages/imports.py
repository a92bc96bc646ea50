"""Loading specimens or readings from a file."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from specimens.access import Role
from specimens.models.projects import Project
from specimens.tables.errors import TableError
from specimens.tables.options import Options
from specimens.web.forms import ScopedForm, errors_on
from specimens.web.inputs import MomentField
from specimens.web.pages import Menu, Request, page, show


class ImportForm(ScopedForm, forms.Form):
    kind = forms.ChoiceField(
        label="The file holds", choices={"specimens": "Specimens", "readings": "Readings"}
    )
    file = forms.FileField()
    project = forms.ModelChoiceField(
        Project.objects.all(), required=False, help_text="If the file names none."
    )
    loaded_at = MomentField(required=False, help_text="For tests with no loading time yet.")


@page("import/", role=Role.TECHNICIAN, menu=Menu("Bench", 80, "Import a file"))
def import_file(request: Request) -> HttpResponse:
    form = ImportForm(request.POST or None, request.FILES or None, user=request.user)
    if form.is_valid():
        try:
            with errors_on(form):
                messages.success(request, _load(form))
                return redirect("admin:specimens_specimen_changelist")
        except TableError as error:
            form.add_error("file", str(error).splitlines())
    return show(request, "specimens/form.html", "Import a file", form=form, verb="Import")


def _load(form: ImportForm) -> str:
    from specimens.importing import readings, specimens
    from specimens.tables.creep import readings_from, specimens_from
    from specimens.tables.reader import read_table

    given = form.cleaned_data
    table = read_table(
        given["file"].read(), Options(code_page=settings.CODE_PAGE, time_zone=settings.TIME_ZONE)
    )
    shared = {"user": form.user, "loaded_at": given["loaded_at"]}
    if given["kind"] == "readings":
        counts = readings.import_readings(frame=readings_from(table), **shared)
    else:
        project = given["project"].code if given["project"] else ""
        counts = specimens.import_specimens(rows=specimens_from(table), project=project, **shared)
    return f"{counts.new} new {given['kind']}; {counts.already_there} were there already."
