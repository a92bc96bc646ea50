"""An uncertainty for the deliveries' method, and an approved report on their conformity. Both are made up."""

from datetime import timedelta

from django.utils import timezone

from labsys.models.reports import Report
from labsys.reports import conformity, workflow
from specimens.breaking.conformity import EN_RULE, Period
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.models.properties import BreakingMethod
from specimens.services import records


def state_uncertainty(admin: User) -> None:
    method = BreakingMethod.objects.get(name="EN 12390-3")
    method.limits["uncertainty_pct"] = 4
    records.save(user=admin, record=method, reason="Made up for the demo")


def load(admin: User) -> None:
    author, project = User.objects.get(username="technician"), Project.objects.get(code="SITE")
    subject = conformity.subject_of(EN_RULE, Period(until=timezone.localdate() - timedelta(days=30)))
    report = Report(kind=conformity.KIND, project=project, subject=subject, with_opinion=False)
    workflow.draft(user=author, report=report)
    workflow.approve(user=admin, report=workflow.submit(user=author, report=report))
