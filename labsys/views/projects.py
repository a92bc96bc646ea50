"""A project's page: the conformity of its concretes, its samples, and its conformity reports."""

from datetime import timedelta
from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from labsys import sample_progress
from labsys.models.reports import Report
from labsys.reports import conformity, workflow
from specimens.access import visible, visible_or_404
from specimens.breaking.conformity import conformity_of, usual_rule, usual_start
from specimens.breaking.control_chart import chart_note, control_chart
from specimens.breaking.sample_summaries import NOTHING, summaries_of
from specimens.formatting import shortened
from specimens.forms.conformity import ConformityForm
from specimens.models.projects import Project
from specimens.standards.verdicts import Outcome
from specimens.web.forms import errors_on
from specimens.web.idempotency import form_key, replay_form
from specimens.web.pages import Request, paginate, show, show_form

PER_PAGE, LATEST_REPORTS, MOST_LINES = 15, 10, 8


def project_page(request: Request, pk: int) -> HttpResponse:
    project = visible_or_404(request.user, Project, pk)
    sheet = paginate(request, sample_progress.newest_first(project.samples.all()), PER_PAGE)
    rows, summaries = (
        sample_progress.progress_of(request.user, sheet),
        summaries_of([one.pk for one in sheet]),
    )
    reports = visible(request.user, Report).filter(project=project, kind=conformity.KIND)
    has_classes = project.samples.exclude(strength_class="").exists()
    return show(
        request,
        "labsys/project.html",
        str(project),
        project=project,
        sheet=sheet,
        rows=[(row, *summaries.get(row.sample.pk, NOTHING)) for row in rows],
        reports=reports.defer("content")[:LATEST_REPORTS],
        **(_conformity(request, project) if has_classes else {}),
    )


def _conformity(request: Request, project: Project) -> dict[str, Any]:
    form = _asked(request, project)
    if not form.is_valid():
        return {"form": form}
    concretes = conformity_of(project, form.cleaned_data["rule"], form.period)
    context = {"form": form, "concretes": concretes}
    if not concretes:
        return context
    worst = min(concretes, key=lambda one: (one.outcome is not Outcome.FAILS, -one.count))
    chosen = next((one for one in concretes if one.key == request.GET.get("concrete")), worst)
    return context | {
        "chosen": chosen,
        "reasons": shortened(chosen.reasons, MOST_LINES),
        "notes": shortened(chosen.notes, MOST_LINES),
        "chart": control_chart(chosen),
        "chart_note": chart_note(chosen),
    }


def _asked(request: Request, project: Project) -> ConformityForm:
    usual = {"rule": usual_rule(project), "since": None if "until" in request.GET else usual_start(project)}
    return ConformityForm(usual | request.GET.dict())


def draft_conformity_report(request: Request, pk: int) -> HttpResponse:
    project = visible_or_404(request.user, Project, pk)
    form = ConformityForm(request.POST or None, initial=None if request.POST else _proposed(request, project))
    form.fields["until"].required = True
    if form.is_valid():
        subject = conformity.subject_of(form.cleaned_data["rule"], form.period)
        report = Report(kind=conformity.KIND, project=project, subject=subject, with_opinion=False)
        with errors_on(form, atomic=False):
            return redirect(workflow.draft(user=request.user, report=report, form_key=form_key(request)))
    intro = (
        "The report judges all samples of the period. While one of them awaits its result, there is no pass."
    )
    title = "Draft a conformity report"
    return replay_form(request) or show_form(request, title, form, project, verb="Draw up", intro=intro)


def _proposed(request: Request, project: Project) -> dict[str, Any]:
    """Take over the page's rule and period. An open period ends before the first sample that is to come."""
    asked = _asked(request, project)
    if not asked.is_valid() or asked.period.until:
        return asked.cleaned_data
    concretes = conformity_of(project, asked.cleaned_data["rule"], asked.period)
    days = [timezone.localdate(row.taken_at) for one in concretes for row in one.to_come if row.taken_at]
    return asked.cleaned_data | {"until": min(days) - timedelta(days=1) if days else timezone.localdate()}
