"""Every report that has no PDF is owed one."""

from labsys.models.reports import Report
from specimens.models.jobs import Queue
from specimens.work.kinds import JobKind, Owed


def without_file() -> list[Owed]:
    owed = Report.objects.filter(file=None).values_list("pk", "version")
    return [Owed(pk, str(version)) for pk, version in owed]


# On the quick queue, since someone is waiting and a training may take minutes. It gives way to forecasts.
PRINT = JobKind(
    "print_report", "Make a report's PDF", Queue.QUICK, "labsys.reports.printing.store_pdf", without_file, 6
)
