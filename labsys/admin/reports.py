from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html

from labsys.models.reports import Report
from specimens.access import visible_or_404
from specimens.templatetags.lab import badge
from specimens.web.admin import ListAdmin, ScopedFilter, link_column


@admin.register(Report)
class ReportAdmin(ListAdmin):
    when_empty = "Staff draft a report from the page of a set. Clients see it once it is approved."
    list_display = ["link", "title", "project", "status", "author", "drawn_up_at", "approved_at"]
    list_display_links = None
    list_filter = ["state", ("project", ScopedFilter)]
    list_select_related = ["project", "author"]
    search_fields = ["number", "title", "project__client", "sets__code"]

    def get_queryset(self, request: Any) -> QuerySet[Report]:
        return super().get_queryset(request).defer("content")

    link = link_column("number", "number")

    @admin.display(ordering="state")
    def status(self, report: Report) -> str:
        simulated = badge("warn", "Simulated data") if report.simulated else ""
        return format_html("{} {}", badge(report.tone, report.get_state_display()), simulated)

    def change_view(self, request: Any, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect(visible_or_404(request.user, Report, object_id if object_id.isdecimal() else None))
