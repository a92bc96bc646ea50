"""A kind of report that covers no sets, as docs/extending.md describes it."""

import pytest
from django.core.exceptions import ValidationError

from labsys.models.reports import Report
from labsys.reports import workflow
from labsys.reports.findings import Chapter, Findings
from labsys.reports.kinds import KINDS, ReportKind
from specimens.models.specimens import SpecimenSet
from specimens.reporting.sections import Section
from specimens.services import records
from tests.labsys.test_reports import press
from tests.making import MADE_UP_CURVE, make_test


@pytest.fixture(autouse=True)
def counting(monkeypatch):
    def find(report, _):
        sets = list(SpecimenSet.objects.filter(specimens__code__in=report.subject["codes"]))
        return Findings("Count", [], [Chapter("All", "All", sets, [Section("Sets", notes=[str(len(sets))])])])

    monkeypatch.setitem(KINDS, "count", ReportKind("Count of sets", find))


def test_a_summary_stands_beside_its_sets_reports_and_is_revised_like_them(web, technician, manager, project):
    tested = make_test(project, "A", curve=MADE_UP_CURVE).specimen.set
    about = {"kind": "count", "project": project, "subject": {"codes": ["A"]}}
    summary = workflow.draft(user=technician, report=Report(**about))
    own = workflow.draft(user=technician, report=Report(with_opinion=False), sets=[tested])
    for report in (summary, own):
        workflow.approve(user=manager, report=workflow.submit(user=technician, report=report))

    with pytest.raises(records.Conflict, match="Draft a revision"):
        workflow.draft(user=technician, report=Report(**about))
    press(web(technician), "revise", summary, reason="Recounted")
    revision = Report.objects.get(revision=2)
    press(web(technician), "edit", revision, opened_version=1, title="Counted", correction="Recounted")
    press(web(technician), "submit", revision)

    assert "Counted" in web(manager).get(revision.get_absolute_url()).text
    revision.refresh_from_db()
    workflow.approve(user=manager, report=revision)
    assert [one.state for one in Report.objects.order_by("pk")] == ["superseded", "approved", "approved"]


def test_a_summary_cannot_show_a_client_another_project(manager, project, other_project):
    make_test(other_project, "B")
    with pytest.raises(ValidationError, match="its own project"):
        workflow.draft(user=manager, report=Report(kind="count", project=project, subject={"codes": ["B"]}))
