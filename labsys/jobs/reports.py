"""Every report that has no PDF is owed one."""

from labsys.models.reports import Report
from specimens.models.jobs import Job, Queue
from specimens.work.kinds import JobKind, Owed


def without_file() -> list[Owed]:
    owed = Report.objects.filter(file=None).values_list("pk", "version")
    return [Owed(pk, str(version)) for pk, version in owed]


# On the quick queue, since someone is waiting and a training may take minutes. It gives way to forecasts.
PRINT = JobKind(
    "print_report", "Make a report's PDF", Queue.QUICK, "labsys.reports.printing.store_pdf", without_file, 6
)


def failure_of(report: Report) -> Job | None:
    """The job that gave up on its PDF as it reads now, if one did."""
    job = None if report.file_id else PRINT.latest(report.pk)
    if job is None or job.state not in (Job.State.FAILED, Job.State.CANCELLED) or job.finished_at is None:
        return None
    return job if job.finished_at >= (report.approved_at or report.drawn_up_at) else None
