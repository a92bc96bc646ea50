"""The kinds of report. All have the same workflow, numbers, revisions and frozen PDF."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from labsys.models.reports import Report
from labsys.reports.certificate import certificate_findings
from labsys.reports.conformity import conformity_findings
from labsys.reports.findings import Findings
from labsys.reports.sections import set_findings
from specimens.models.specimens import SpecimenSet


class ReportKind(NamedTuple):
    heading: str
    find: Callable[[Report, Sequence[SpecimenSet]], Findings]
    """Reads the records. It raises ValidationError if there is nothing to report."""
    covers_sets: bool = False
    """Whether it is the one report in force for its sets. If not, it has none, and goes by its `subject`."""
    sets_are_chosen: bool = False
    """Whether its author picks the sets."""
    template: str = "report.typ"


KINDS = {
    "test": ReportKind("Test report", set_findings, covers_sets=True, sets_are_chosen=True),
    "certificate": ReportKind(
        "Test certificate", certificate_findings, covers_sets=True, template="certificate.typ"
    ),
    "conformity": ReportKind("Conformity report", conformity_findings),
}
"""By `Report.kind`."""
