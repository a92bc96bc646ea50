"""Reading the file of a result."""

from collections.abc import Iterable

from django.db.models import Q

from specimens.breaking.registry import kind_of
from specimens.models.jobs import Queue
from specimens.models.results import Result
from specimens.services import outcomes, records, results
from specimens.tables.errors import Ambiguous
from specimens.web.questions import options_with, question_of
from specimens.work.kinds import JobKind, Owed
from specimens.work.leases import Lease


def unread() -> Iterable[Owed]:
    versions = Result.objects.filter(unread=True).values_list("pk", "version")
    return [Owed(pk, str(version)) for pk, version in versions]


READ = JobKind(
    "read_result", "Read a result's file", Queue.QUICK, f"{__name__}.read", find=unread, priority=0
)


def read(lease: Lease) -> None:
    from specimens.tables.reader import read_table  # The web process must not load pandas.

    result = Result.objects.get(pk=lease.subjects[0])
    reader, digest, question = kind_of(result.kind).read, None, None
    assert reader
    assert result.file
    try:
        table = read_table(result.file.read(), options_with(result.answers))
        digest = reader(table, outcomes.observed_in(result)) | {"notes": table.notes}
    except Ambiguous as ambiguous:
        question = question_of(ambiguous)
    except ValueError as error:
        digest = {"problem": str(error)}
    with lease.finishing():
        records.mark_changed(Q(pk=result.specimen_id))
        same = Result.objects.filter(pk=result.pk, version=result.version)
        same.update(unread=False, digest=digest, question=question)
        outcomes.recalculate(Q(pk=result.pk))
        results.undo_failed_adjustment(Result.objects.get(pk=result.pk))
