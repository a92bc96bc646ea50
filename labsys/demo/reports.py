"""An approved report, and one that awaits approval."""

from labsys.models.reports import Report
from labsys.reports import workflow
from specimens.access import Role
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.models.specimens import SpecimenSet


def load(admin: User) -> None:
    author = User.objects.create_user("technician", role=Role.TECHNICIAN)
    author.projects.set(Project.objects.all())
    creep = SpecimenSet.objects.filter(code="SIM-XPS-100")
    workflow.approve(user=admin, report=_submitted(author, list(creep)))
    pulled = SpecimenSet.objects.filter(project__code="EPOXY", specimens__results__isnull=False).distinct()
    _submitted(author, list(pulled[:2]))


def _submitted(author: User, sets: list[SpecimenSet]) -> Report:
    # No worker has run yet, so there is no forecast to give an opinion from.
    report = workflow.draft(user=author, report=Report(with_opinion=False), sets=sets)
    return workflow.submit(user=author, report=report)
