from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from specimens.access import visible_or_404
from specimens.jobqueue import failures
from specimens.models.jobs import Job
from specimens.web.pages import Request


def settle_job(request: Request, pk: int) -> HttpResponse:
    job = visible_or_404(request.user, Job, pk)
    if "dismiss" in request.POST:
        failures.dismiss(job)
        messages.success(request, "The failure is off the home page.")
    else:
        failures.retry(job)
        messages.success(request, "The job will be tried again.")
    return redirect("admin:specimens_job_changelist")
