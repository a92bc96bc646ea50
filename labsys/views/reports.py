"""Drafting, reading, approving and downloading a report."""

from collections.abc import Callable
from itertools import count
from typing import Any

from django.contrib import messages
from django.db.models import Q
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from labsys.models.reports import Report
from labsys.reports import content, printing, workflow
from labsys.reports.forms import ApprovalForm, DraftForm, VersionAndReasonForm, VersionForm
from labsys.tasks import failure_of, print_report
from labsys.views.approvals import mails_of
from specimens.access import visible, visible_or_404
from specimens.models.instruments import Instrument
from specimens.models.people import User
from specimens.models.specimens import SpecimenSet
from specimens.services import history
from specimens.web.downloads import download
from specimens.web.forms import errors_as_message, errors_on
from specimens.web.idempotency import form_key, replay_form
from specimens.web.pages import Context, Request, show, show_form


def reports_of_set(request: Request, specimen_set: SpecimenSet) -> Context:
    reports = visible(request.user, Report).filter(sets=specimen_set).defer("content")
    in_force = next((one for one in reports if one.state == Report.State.APPROVED), None)
    return {"set": specimen_set, "reports": reports, "in_force": in_force}


def rejected_reports(request: Request, user: User) -> Context:
    """List rejected reports on the home page of the user who drafted or submitted them."""
    own = visible(user, Report).filter(Q(author=user) | Q(submitted_by=user))
    rejected = own.filter(state=Report.State.REJECTED).defer("content")
    return {"rejected": rejected} if rejected else None


def draft_report(request: Request, pk: int) -> HttpResponse:
    specimen_set = visible_or_404(request.user, SpecimenSet, pk)
    form = DraftForm(request.POST or None, Report(project=specimen_set.project), [specimen_set])
    sets = list(form.cleaned_data["sets"]) if form.is_valid() else [specimen_set]
    if form.is_valid():
        with errors_on(form, atomic=False):
            return redirect(_run_step(request, workflow.draft, form.instance, sets=sets))
    return replay_form(request) or show(
        request,
        "labsys/reports/draft.html",
        "Draft a report",
        form=form,
        verb="Draw up",
        back=specimen_set,
        overlapping=form.instance.overlapping(sets),
        under_way=specimen_set.reports.filter(approved_at=None, replaces=None).defer("content"),
    )


def edit_report(request: Request, pk: int) -> HttpResponse:
    report = visible_or_404(request.user, Report, pk)
    form = DraftForm(request.POST or None, report, list(report.sets.all()))
    if form.is_valid():
        with errors_on(form, atomic=False):
            sets = list(form.cleaned_data.get("sets", report.sets.all()))
            if form.cleaned_data.get("as_test_report"):
                report.kind, report.sample, report.title = "test", None, ""
            return redirect(_run_step(request, workflow.redraw, report, sets=sets))
    return replay_form(request) or show(
        request,
        "labsys/reports/draft.html",
        f"Edit report {report}",
        form=form,
        verb="Draw up afresh",
        back=report,
    )


def report_page(request: Request, pk: int) -> HttpResponse:
    user = request.user
    report = visible_or_404(user, Report, pk)
    watched = user.is_technician and report.state != Report.State.SUPERSEDED
    changed = content.changes_since(report) if watched else None
    _name_charts(report.content)
    return show(
        request,
        "labsys/reports/report.html",
        f"{'Certificate' if report.sample_id else 'Report'} {report}",
        report=report,
        failure=failure_of(report),
        overlapping=[] if report.state == Report.State.SUPERSEDED else report.overlapping(),
        obstacle="" if report.is_issued else workflow.obstacle_to(report, changed),
        successor=visible(user, Report).filter(replaces=report).defer("content").first(),
        changed=changed,
        objection=workflow.objection_to(user, report),
        approval=ApprovalForm(request=request),
        mailing=mails_of(report) if user.is_technician and report.is_issued else None,
        changes=history.changes_of(report, user) if user.is_technician else [],
    )


def _name_charts(worded: content.Content) -> None:
    numbers = count(1)
    for chapter in worded["chapters"]:
        for section in chapter["sections"]:
            section["charts"] = [(f"chart-{next(numbers)}", spec) for spec in section["charts"]]


def report_file(request: Request, pk: int) -> HttpResponse:
    """Render the PDF's status, which the page polls. Staff may POST to retry after a failure."""
    report = get_object_or_404(visible(request.user, Report).defer("content"), pk=pk)
    if request.method == "POST" and request.user.is_technician:
        print_report.enqueue(report.pk, user=request.user)
    return render(request, "labsys/reports/file.html", {"report": report, "failure": failure_of(report)})


def report_pdf(request: Request, pk: int) -> HttpResponseBase:
    report = visible_or_404(request.user, Report, pk)
    with errors_as_message(request):
        return download(printing.stored_pdf(report)[0])
    return redirect(report)


def submit_report(request: Request, pk: int) -> HttpResponse:
    return _button_view(
        request, pk, VersionForm(request.POST), workflow.submit, "The report now awaits a manager's approval."
    )


def approve_report(request: Request, pk: int) -> HttpResponse:
    form = ApprovalForm(request.POST, request=request)
    done = "The report is approved, and the client can see it."
    return _button_view(request, pk, form, workflow.approve, done)


def discard_report(request: Request, pk: int) -> HttpResponse:
    return _button_view(request, pk, VersionForm(request.POST), workflow.discard, "The report is discarded.")


def reject_report(request: Request, pk: int) -> HttpResponse:
    intro = "Say what must change. The author sees this; the client does not."
    return _reason_view(request, pk, workflow.reject, "Reject", intro)


def revise_report(request: Request, pk: int) -> HttpResponse:
    if request.method == "GET" and (drafted := visible(request.user, Report).filter(replaces=pk).first()):
        messages.info(request, f"Revision {drafted.revision} has been drafted already. This is it.")
        return redirect(drafted)
    intro = (
        "This drafts the next revision from today's records, with your reason on its first page. "
        "The approved report stays in force until the revision is approved."
    )
    return _reason_view(request, pk, workflow.revise, "Revise", intro)


def _run_step(request: Request, step: Callable[..., Any], report: Report, **arguments: Any) -> Any:
    return step(user=request.user, report=report, form_key=form_key(request), **arguments)


def _button_view(
    request: Request, pk: int, form: VersionForm, step: Callable[..., Report | None], done: str
) -> HttpResponse:
    """Run a workflow step that is a single button on the report's page."""
    report = visible(request.user, Report).filter(pk=pk).first()
    if report is None:  # The first of two clicks may have discarded it.
        if repeat := replay_form(request):
            return repeat
        raise Http404
    if form.is_valid():
        report.version = form.cleaned_data.pop("version")
        form.cleaned_data.pop("password", None)
        with errors_on(form, atomic=False):
            remaining = _run_step(request, step, report, **form.cleaned_data)
            messages.success(request, done)
            return redirect(remaining or "admin:labsys_report_changelist")
    if repeat := replay_form(request):
        return repeat
    errors = [*form.non_field_errors(), *form.errors.get("password", ())]
    messages.error(request, " ".join(map(str, errors)) or "Open the report, and try again.")
    return redirect(report)


def _reason_view(
    request: Request, pk: int, step: Callable[..., Report], verb: str, intro: str
) -> HttpResponse:
    report = visible_or_404(request.user, Report, pk)
    form = VersionAndReasonForm(request.POST or None, initial={"version": report.version})
    if form.is_valid():
        report.version = form.cleaned_data["version"]
        with errors_on(form, atomic=False):
            return redirect(_run_step(request, step, report, reason=form.cleaned_data["reason"]))
    title = f"{verb} report {report}"
    return replay_form(request) or show_form(request, title, form, report, verb=verb, intro=intro)


def instrument_reports(request: Request, instrument: Instrument) -> Context:
    # Open at the end, since a report made after the period may hold readings from within it.
    since = instrument.period._replace(until=None).covers("drawn_up_at")
    reports = visible(request.user, Report).filter(since, bases__instrument=instrument)
    return {"reports": reports.select_related("project").defer("content")}
