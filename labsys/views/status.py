"""The administrator's page that says whether the lab is well."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from labsys import status, tasks
from labsys.backup import retention
from labsys.reports import mailing
from specimens.jobqueue import health
from specimens.models.jobs import Job
from specimens.web.pages import Request, show


class TrialMailForm(forms.Form):
    to = forms.EmailField(label="Send a test message to")


def lab_status(request: Request) -> HttpResponse:
    form = TrialMailForm(request.POST or None, initial={"to": request.user.email})
    if form.is_valid():
        _ask_for_test_mail(request, form.cleaned_data["to"])
        return redirect("admin:lab_status")
    queues = health.of_queues()
    checks = [
        status.release(),
        status.address(request),
        status.proxy(request),
        status.sign_on(),
        status.second_factor(),
        status.time_zone(),
        status.disk(),
        status.backups(queues),
        *([status.backup_folder()] if settings.NIGHTLY_BACKUP else []),
        *map(status.worker, queues),
        status.failed_jobs(queues),
        status.outgoing_mail(request.user),
    ]
    backup_job = tasks.back_up.latest(0)
    return show(
        request,
        "labsys/status.html",
        "Lab status",
        checks=checks,
        troubles=[check.label for check in checks if check.needs_attention],
        makes_backups=settings.NIGHTLY_BACKUP,
        is_backing_up=backup_job and backup_job.is_open,
        nightly_at=f"{settings.NIGHTLY_AT:%H:%M}",
        rule=retention.RULE,
        why_mail_is_off=mailing.why_mail_is_off(),
        form=form,
    )


def back_up_now(request: Request) -> HttpResponse:
    if settings.NIGHTLY_BACKUP:
        tasks.back_up.enqueue(0, user=request.user)
    else:
        messages.error(request, "Backups are switched off.")
    return redirect("admin:lab_status")


def _ask_for_test_mail(request: Request, to: str) -> None:
    if reason := mailing.why_mail_is_off():
        messages.error(request, reason)
        return
    job = tasks.send_test_mail.enqueue(0, user=request.user, payload={"to": to})
    if job.state == Job.State.RUNNING and job.payload["to"] != to:
        messages.error(request, f"Another test is being sent, so none went to {to}. Try again in a moment.")
