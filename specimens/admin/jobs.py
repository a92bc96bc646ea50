from django.contrib import admin
from django.urls import reverse
from django.utils.html import format_html

from specimens.jobqueue.kinds import KINDS
from specimens.models.jobs import Job
from specimens.web.admin import ListAdmin


@admin.register(Job)
class JobAdmin(ListAdmin):
    when_empty = "Trainings, imports and failures of the last week appear here."
    list_display = ["what", "state", "created_at", "finished_at", "attempts", "error", "settle"]
    list_display_links = None
    list_filter = ["state"]
    fields = ["state", "created_at", "finished_at", "attempts", "error"]

    @admin.display(ordering="kind")
    def what(self, job: Job) -> str:
        return KINDS[job.kind].label if job.kind in KINDS else job.kind

    @admin.display(description="if it failed")
    def settle(self, job: Job) -> str:
        """The buttons post the list's own form, which carries the CSRF token."""
        if job.state != Job.State.FAILED:
            return ""
        return format_html(
            '<span class="buttons"><button class="button default" formaction="{0}">Try again</button>'
            '<button class="button" formaction="{0}" name="dismiss">Dismiss</button></span>',
            reverse("admin:settle_job", args=[job.pk]),
        )
