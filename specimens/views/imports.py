"""Importing a file: upload, preview, confirm."""

from pathlib import Path
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRefresh

from specimens import importing
from specimens.access import visible, visible_or_404
from specimens.forms.channels import ChannelForm
from specimens.forms.imports import MappingForm, ReadOptionsForm, UploadForm, VoidForm
from specimens.models.imports import Contents, Import, Mapping
from specimens.models.specimens import Specimen
from specimens.services import imports, records
from specimens.services.void_plans import VoidPlan
from specimens.tasks import job_of_import
from specimens.web.downloads import download
from specimens.web.forms import QuestionForm, errors_on
from specimens.web.pages import Context, Request, paginate, show

SAMPLES = Path(importing.__file__).with_name("samples")
STATUSES = {
    "wrong": ("bad", "Wrong"),
    "conflict": ("warn", "In conflict"),
    "new": ("good", "New"),
    "already_there": ("info", "Already there"),
}


def import_file(request: Request) -> HttpResponse:
    form = UploadForm(
        request.POST or None,
        request.FILES or None,
        user=request.user,
        initial={"kind": request.GET.get("kind")},
    )
    if form.is_valid():
        data = form.cleaned_data
        with errors_on(form, atomic=False):  # A large file must not be stored in one transaction.
            given = {"kind": data["kind"], "mapping": data.get("mapping"), "ended": data["ended"]}
            return redirect(imports.upload(user=request.user, file=form.source(), **given))
    earlier = visible(request.user, Import).select_related("uploaded_by").defer("preview", "answers")
    return show(
        request,
        "specimens/imports/upload.html",
        "Import a file",
        form=form,
        kinds=form.fields["kind"].choices[1:],  # type: ignore[attr-defined]
        sheet=paginate(request, earlier, 20),
        mappings=visible(request.user, Mapping).select_related("owner"),
    )


def import_page(request: Request, pk: int) -> HttpResponse:
    record = visible_or_404(request.user, Import, pk)
    action, offered = request.POST.get("action", ""), _forms(request, record)
    if request.method == "POST":
        try:
            records.require_version(record, forms.IntegerField().clean(request.POST.get("version")))
            if action not in offered or offered[action].is_valid():
                return _act(request, record, action, offered.get(action))
        except ValidationError as error:
            messages.error(request, " ".join(error.messages))
            return redirect(record)
    counts, lines = record.preview.get("counts", {}), record.preview.get("lines", {})
    if counts.get("wrong") == record.preview.get("left_out_count"):  # They are listed by cause.
        counts = counts | {"wrong": 0}
    found = [(*STATUSES[one], counts[one], lines[one]) for one in STATUSES if counts.get(one)]
    context: dict[str, Any] = {
        "record": record,
        "job": job_of_import(record),
        "forms": offered,
        "found": found,
    }
    asked = record.preview["question"]["option"] if record.state == Import.State.ASKING else ""
    context["asks_channels"] = "channels" in offered and asked in ("channel", "project")
    return show(request, "specimens/imports/import.html", str(record), **context)


def void_import(request: Request, pk: int) -> HttpResponse:
    """Say what a void would take back and what it would leave, and ask for its reason."""
    record, form = visible_or_404(request.user, Import, pk), VoidForm(request.POST or None)
    if record.state not in (*Import.VOIDABLE, Import.State.VOID):
        messages.error(request, f"It cannot be voided now. Its status is: {record.get_state_display()}.")
        return redirect(record)
    if form.is_valid():
        with errors_on(form):
            records.require_version(record, forms.IntegerField().clean(request.POST.get("version")))
            return redirect(
                imports.void(user=request.user, record=record, reason=form.cleaned_data["reason"])
            )
    plan = VoidPlan(request.user, record)
    context = {"record": record, "form": form, "goes": plan.lines_going(), "stays": plan.lines_staying()}
    return show(request, "specimens/imports/void.html", f"Void the import of {record.name}", **context)


def import_progress(request: Request, pk: int) -> HttpResponse:
    record = visible_or_404(request.user, Import, pk)
    job = job_of_import(record)
    if record.state not in Import.WORKING or (job and job.state in (job.State.FAILED, job.State.CANCELLED)):
        return HttpResponseClientRefresh()
    return render(request, "specimens/imports/progress.html", {"record": record, "job": job})


def imported_file(request: Request, pk: int) -> HttpResponseBase:
    return download(visible_or_404(request.user, Import, pk).file)


def import_sample(request: Request, kind: str) -> HttpResponseBase:
    if kind not in Contents.values:
        raise Http404
    return FileResponse((SAMPLES / f"{kind}.csv").open("rb"), as_attachment=True)


def delete_mapping(request: Request, pk: int) -> HttpResponse:
    records.delete(user=request.user, record=visible_or_404(request.user, Mapping, pk))
    return redirect("admin:import_file")


def imported_from(request: Request, specimen: Specimen) -> Context:
    sources = visible(request.user, Import).filter(specimens=specimen).select_related("uploaded_by")
    return {"imports": found} if (found := list(sources.defer("preview", "answers")[:20])) else None


def _forms(request: Request, record: Import) -> dict[str, Any]:
    """Return the page's forms, keyed by the action that submits each."""

    def data(action: str) -> Any:
        return request.POST if request.POST.get("action") == action else None

    offered: dict[str, forms.Form] = {"mapping": MappingForm(data("mapping"))}
    offered["change"] = ReadOptionsForm(data("change"), record=record, user=request.user)
    if record.preview.get("channels") and record.state in Import.DRAFT:
        offered["channels"] = ChannelForm(data("channels"), record=record, user=request.user)
    if record.state == Import.State.ASKING:
        offered["answer"] = QuestionForm(
            data("answer"), question=record.preview["question"], may_leave_out=True
        )
    return offered


def _act(request: Request, record: Import, action: str, form: Any) -> HttpResponse:
    asked: dict[str, Any] = {"user": request.user, "record": record}
    if action == "discard":
        imports.discard(**asked)
        messages.success(request, "The file is discarded. Nothing of it was stored.")
        return redirect("admin:import_file")
    if action == "answer" and form:
        imports.answer(**asked, answers=[form.answer()])
    elif action in ("change", "channels") and form:
        imports.answer(**asked, answers=form.answers())
    elif action in ("confirm", "confirm_rest"):
        imports.confirm(**asked, leave_out_bad_cells=action == "confirm_rest")
    elif action == "retry":
        imports.retry(**asked)
    elif action == "mapping":
        imports.save_mapping(**asked, name=form.cleaned_data["name"])
        messages.success(request, "The mapping is saved. Choose it when you upload the next file.")
    return redirect(record)
