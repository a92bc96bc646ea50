from django.contrib import admin

from specimens.models.jobs import Job
from specimens.web.admin import ListAdmin
from specimens.web.pages import Menu
from specimens.work.kinds import KINDS


@admin.register(Job)
class JobAdmin(ListAdmin):
    menu = Menu("Models", 90, "Background jobs")
    when_empty = "Trainings, imports and failures of the last week appear here."
    list_display = ["what", "state", "created_at", "finished_at", "attempts", "error"]
    list_display_links = None
    list_filter = ["state"]
    fields = ["state", "created_at", "finished_at", "attempts", "error"]

    @admin.display(ordering="kind")
    def what(self, job: Job) -> str:
        return KINDS[job.kind].label if job.kind in KINDS else job.kind
