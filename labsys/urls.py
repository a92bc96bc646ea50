"""The site's routes: those of this app, joined with `predictions.urls` and `specimens.urls`.

A page names the lowest role that may open it. A resource takes its roles from the `access` of its model.
Clients get only the routes that `specimens.sharing` lists as well.
"""

from django.contrib import admin
from django.urls import include, path
from django.views.decorators.http import require_POST
from django.views.generic import RedirectView
from rest_framework.routers import DefaultRouter

from labsys.api import docs
from labsys.api.exports import ReadingExportViewSet
from labsys.api.reports import ReportViewSet
from labsys.views import (
    approvals,
    certificates,
    comparison,
    exports,
    panels,
    projects,
    reports,
    search,
    session,
    specimens,
    status,
)
from labsys.views.chart_library import chart_library
from labsys.views.exports import as_download
from labsys.views.health import healthz
from labsys.views.signin import login, others, own, passwords, provider
from predictions import urls as predictions_urls
from specimens import urls as specimens_urls
from specimens.access import Role
from specimens.views.crushing import todays_tests
from specimens.views.instruments import instrument_page
from specimens.views.mixes import mix_page
from specimens.views.round import reading_round
from specimens.views.samples import sample_page
from specimens.views.sets import set_page
from specimens.web.pages import page

admin.autodiscover()

pages = [
    page("compare/", comparison.compare, Role.CLIENT),
    page("export/list/<slug:name>.<slug:ending>", as_download(exports.export_list), Role.CLIENT),
    page("export/results.<slug:ending>", as_download(exports.export_results), Role.CLIENT),
    page("export/readings.<slug:ending>", as_download(exports.export_readings), Role.CLIENT),
    page("export/specimen/<int:pk>/readings.<slug:ending>", as_download(exports.export_curve), Role.CLIENT),
    page("export/room/<int:pk>/climate.<slug:ending>", as_download(exports.export_climate), Role.TECHNICIAN),
    page("export/due.<slug:ending>", as_download(exports.export_due), Role.TECHNICIAN),
    page("export/audit.<slug:ending>", as_download(exports.export_audit), Role.MANAGER),
    page(
        "export/specimen/<int:pk>/audit.<slug:ending>",
        as_download(exports.export_specimen_audit),
        Role.TECHNICIAN,
    ),
    page("set/<int:pk>/report/", reports.draft_report, Role.TECHNICIAN),
    page("project/<int:pk>/", projects.project_page, Role.TECHNICIAN),
    page("project/<int:pk>/report/", projects.draft_conformity_report, Role.TECHNICIAN),
    page("report/<int:pk>/edit/", reports.edit_report, Role.TECHNICIAN),
    page("report/<int:pk>/", reports.report_page, Role.CLIENT),
    page("report/<int:pk>/file/", reports.report_file, Role.CLIENT),
    page("report/<int:pk>/pdf/", reports.report_pdf, Role.CLIENT),
    page("report/<int:pk>/submit/", require_POST(reports.submit_report), Role.TECHNICIAN),
    page("report/<int:pk>/approve/", require_POST(reports.approve_report), Role.MANAGER),
    page("report/<int:pk>/discard/", require_POST(reports.discard_report), Role.TECHNICIAN),
    page("report/<int:pk>/reject/", reports.reject_report, Role.MANAGER),
    page("report/<int:pk>/revise/", reports.revise_report, Role.TECHNICIAN),
    page("report/<int:pk>/mails/", approvals.report_mails, Role.TECHNICIAN),
    page("report/<int:pk>/send/", require_POST(approvals.send_report), Role.TECHNICIAN),
    page("approve/", approvals.approve_reports, Role.MANAGER),
    page("certificates/", certificates.draft_certificates, Role.TECHNICIAN),
    page("sample/<int:pk>/certificate/", require_POST(certificates.draft_certificate), Role.TECHNICIAN),
    page("status/", status.lab_status, Role.ADMINISTRATOR),
    page("status/back-up/", require_POST(status.back_up_now), Role.ADMINISTRATOR),
    page("search/", search.search, Role.CLIENT),
    page("signed-in/", session.signed_in, Role.CLIENT),
    page("your-sign-in/", own.own_sign_in, Role.CLIENT),
    page("your-sign-in/second-factor/", own.set_up_second_factor, Role.CLIENT),
    page("provider/confirm/", provider.provider_confirm, Role.CLIENT),
    page("person/<int:pk>/sign-in/", others.person_sign_in, Role.ADMINISTRATOR),
    page("specimen/<int:pk>/", specimens.specimen_page, Role.CLIENT),
    page("specimen/<int:pk>/changes/", specimens.specimen_changes, Role.TECHNICIAN),
    # These pages of `specimens` show panels from every app, and only this app may import them all.
    page("instrument/<int:pk>/", instrument_page, Role.TECHNICIAN, panels=panels.INSTRUMENT_PANELS),
    page("mix/<int:pk>/", mix_page, Role.CLIENT, panels=panels.MIX_PANELS),
    page("round/", reading_round, Role.TECHNICIAN, panels=panels.HOME_PANELS),
    page("sample/<int:pk>/", sample_page, Role.CLIENT, panels=panels.SAMPLE_PANELS),
    page("set/<int:pk>/", set_page, Role.CLIENT, panels=panels.SET_PANELS),
    page("today/", todays_tests, Role.TECHNICIAN, panels=panels.HOME_PANELS),
    *predictions_urls.pages,
    *specimens_urls.pages,
]

# These are open to someone who is not signed in.
entrances = [
    path("code/", login.enter_code, name="enter_code"),
    path("forgotten-password/", passwords.forgot_password, name="forgot_password"),
    path("password/<slug:key>/", passwords.choose_password, name="choose_password"),
    path("provider/", provider.provider_sign_in, name="provider_sign_in"),
    path("provider/return/", provider.provider_return, name="provider_return"),
]

# Where viewsets share a prefix, the one with the list must come last, or the API's root leaves it out.
router = DefaultRouter()
router.register("readings", ReadingExportViewSet, "readings-export")
router.register("reports", ReportViewSet, "reports")
router.registry += predictions_urls.router.registry + specimens_urls.router.registry

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("healthz", healthz, name="healthz"),
    path("charts.js", chart_library, name="chart_library"),
    path("admin/", include((entrances + pages + admin.site.get_urls(), "admin"))),
    path("api/v1/", include(router.urls)),
    path("api/v1/schema/", docs.schema, name="api_schema"),
    path("api/v1/docs/", docs.reference, name="api_docs"),
]
