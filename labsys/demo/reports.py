"""Reports and certificates: approved ones, and some that await approval."""

from labsys.models.reports import Report
from labsys.reports import certifying, workflow
from specimens.access import Role
from specimens.models.people import User
from specimens.models.projects import Lab, Project
from specimens.models.specimens import SpecimenSet


def load(admin: User) -> None:
    Lab.objects.update(report_text="This is a demonstration. The demo lab holds no accreditation.")
    Project.objects.filter(code="SITE").update(contacts="site-office@client.example")
    author = User.objects.create_user("technician", role=Role.TECHNICIAN)
    author.projects.set(Project.objects.all())
    creep = SpecimenSet.objects.filter(code="SIM-XPS-100")
    workflow.approve(user=admin, report=_submitted(author, list(creep)))
    pulled = SpecimenSet.objects.filter(project__code="EPOXY", specimens__results__isnull=False).distinct()
    _submitted(author, list(pulled[:2]))
    # The other deliveries are left for whoever tries the demo.
    oldest = certifying.ready(author).filter(project__code="SITE").order_by("cast_at")[:3]
    first, *_ = [certifying.draw_up_and_submit(user=author, sample=sample) for sample in oldest]
    workflow.approve(user=admin, report=first)


def _submitted(author: User, sets: list[SpecimenSet]) -> Report:
    # No worker has run yet, so there is no forecast to give an opinion from.
    report = workflow.draft(user=author, report=Report(with_opinion=False), sets=sets)
    return workflow.submit(user=author, report=report)
