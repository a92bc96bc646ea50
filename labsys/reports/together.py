"""Taking several reports through a step at once. Each stands alone: one that is refused holds up no other."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Exists, F, OuterRef

from labsys.models.reports import Basis, Report
from labsys.reports import content, workflow
from specimens.models.people import User

AT_ONCE = 50
T = TypeVar("T")


class BatchResult(NamedTuple):
    done: list[Report]
    refused: list[str]
    """For each, its name and the reason."""


def each(step: Callable[[T], Report], subjects: Iterable[T]) -> BatchResult:
    result = BatchResult([], [])
    for subject in subjects:
        try:
            result.done.append(step(subject))
        except ValidationError as error:
            result.refused.append(f"{subject}: {' '.join(error.messages)}")
        except PermissionDenied as error:
            result.refused.append(f"{subject}: {error}")
    return result


def approve(*, user: User, reports: Iterable[Report]) -> BatchResult:
    """Approve each at the version that it carries. One whose data have changed is refused."""

    def step(report: Report) -> Report:
        # What a second click finds.
        own = Report.objects.filter(pk=report.pk, version=report.version + 1, approved_by=user)
        try:
            return own.first() or workflow.approve(user=user, report=report)
        except ValidationError:
            if approved := own.first():
                return approved
            raise

    return each(step, reports)


def outdated(reports: Sequence[Report]) -> dict[int, content.Changes]:
    """Return the changes by report id, for a list. Only reports with a changed specimen are read afresh.

    Approval does not rely on this: it reads each one afresh.
    """
    touched = Basis.objects.filter(report=OuterRef("pk"), specimen__changed_at__gt=F("report__drawn_up_at"))
    suspects = Report.objects.filter(Exists(touched), pk__in=[one.pk for one in reports])
    return {one.pk: changes for one in suspects if (changes := content.changes_since(one))}
