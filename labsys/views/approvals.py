"""Reviewing and approving reports together, and sending them to the project's contacts."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize

from labsys.models.mail import ReportMail
from labsys.models.reports import Report
from labsys.reports import mailing, together, workflow
from labsys.reports.forms import ApproveTogetherForm
from labsys.reports.kinds import KINDS
from specimens.access import visible, visible_or_404
from specimens.models.people import User
from specimens.standards.verdicts import Outcome
from specimens.web.forms import errors_as_message
from specimens.web.pages import Context, Request, paginate, show

LISTED = 10
TONES = {one.value: one.tone for one in Outcome}


def approve_reports(request: Request) -> HttpResponse:
    user = request.user
    form = ApproveTogetherForm(request.POST or None, request=request)
    if form.is_valid():
        approved, refused = together.approve(user=user, reports=form.cleaned_data["reports"])
        if approved:
            count, names = len(approved), ", ".join(map(str, approved))
            messages.success(request, f"{count} report{pluralize(count, ' is,s are')} approved: {names}.")
        for refusal in refused:
            messages.error(request, f"Not approved: {refusal}")
        return redirect("admin:approve_reports")
    waiting = visible(user, Report).filter(state=Report.State.SUBMITTED).select_related("project", "author")
    sheet = paginate(request, waiting.order_by("submitted_at", "pk"), together.AT_ONCE)
    reports = list(sheet)
    objections, changes = workflow.objections_to(user, reports), together.outdated(reports)
    rows = [
        {
            "report": one,
            "heading": KINDS[one.kind].heading,
            "key": (key := f"{one.pk}:{one.version}"),
            "verdicts": [
                said | {"tone": TONES.get(said["outcome"], "info")} for said in one.content["verdicts"]
            ],
            "objection": objections.get(one.pk),
            "changes": changes.get(one.pk),
            "is_ticked": not form.is_bound or key in form["reports"].data,
        }
        for one in reports
    ]
    return show(
        request,
        "labsys/reports/approve.html",
        "Approve reports",
        form=form,
        rows=rows,
        sheet=sheet,
        may_approve=any(not (row["objection"] or row["changes"]) for row in rows),
        mail_is_off=mailing.why_mail_is_off(),
    )


def mails_of(report: Report) -> Context:
    mails = list(report.mails.select_related("asked_by"))
    on_their_way = (one for one in mails if one.state in (ReportMail.State.WAITING, ReportMail.State.SENDING))
    return {
        "report": report,
        "mails": mails,
        "is_sending": any(not one.reason for one in on_their_way),
        "unserved": mailing.unserved(report) if report.state == Report.State.APPROVED else [],
        "mail_is_off": mailing.why_mail_is_off(),
    }


def report_mails(request: Request, pk: int) -> HttpResponse:
    """Render the record of a report's mails, which its page polls while one is on its way."""
    report = get_object_or_404(visible(request.user, Report).defer("content"), pk=pk)
    return render(request, "labsys/reports/mails.html", {"mailing": mails_of(report)})


def send_report(request: Request, pk: int) -> HttpResponse:
    report = visible_or_404(request.user, Report, pk)
    with errors_as_message(request):
        if owed := mailing.send(user=request.user, report=report, addresses=request.POST.getlist("to")):
            messages.success(request, f"The report is being sent to {', '.join(owed)}.")
        else:
            messages.info(request, "Nothing more is sent: nobody was ticked who does not get it already.")
    return redirect(report)


def undelivered_reports(request: Request, user: User) -> Context:
    if not user.is_manager:
        return None
    mails = mailing.undelivered(user).select_related("report").defer("report__content").order_by("-pk")
    listed = list(mails[:LISTED])
    return {"mails": listed, "more": mails.count() - len(listed)} if listed else None
