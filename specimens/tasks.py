"""The Celery tasks for imports, results' files, the climate and tidying, and the one that sends all tasks."""

from datetime import timedelta
from functools import partial

from celery import shared_task
from django.contrib.sessions.backends.db import SessionStore
from django.db.models import Q
from django.utils import timezone

from specimens.breaking.kind import observed_in
from specimens.breaking.registry import kind_of
from specimens.jobqueue import runner
from specimens.jobqueue.decorators import job
from specimens.jobqueue.kinds import Owed, owed_for
from specimens.jobqueue.leases import Lease
from specimens.jobqueue.scheduling import daily
from specimens.models.climate import Room
from specimens.models.creep_methods import CreepMethod
from specimens.models.files import StoredFile
from specimens.models.idempotency import IdempotencyKey
from specimens.models.imports import Import
from specimens.models.jobs import Job, Queue
from specimens.models.results import Result
from specimens.models.specimens import Specimen
from specimens.services import outcomes, records, results, screening
from specimens.services.file_questions import options_with, question_of
from specimens.tables.errors import Ambiguous

KEEP_DRAFTS = timedelta(days=30)


@shared_task(send_events=False)
def dispatch(queue: str) -> None:
    """Send the task of the queue's most urgent job. Writes and Celery beat send this task."""
    runner.dispatch(Queue(queue))


def imports_under_way(is_large: bool) -> list[Owed]:
    return owed_for(Import.objects.filter(state__in=Import.WORKING, is_large=is_large))


@job("Import a file", Queue.QUICK, partial(imports_under_way, False), (Import,), priority=1)
def import_small(lease: Lease) -> None:
    from specimens.importing import storing  # The web process must not load pandas.

    storing.advance(lease)


@job("Import a large file", Queue.LONG, partial(imports_under_way, True), (Import,), priority=1)
def import_large(lease: Lease) -> None:
    """Do the same work on the long queue, so that forecasts need not wait for it."""
    import_small.run(lease)


def unlinked_imports() -> list[Owed]:
    return owed_for(Import.objects.filter(links_owed=True))


@job("Find the rows that imports share", Queue.LONG, unlinked_imports, priority=0)
def link_imports(lease: Lease) -> None:
    from specimens.importing import storing  # The web process must not load pandas.

    storing.link_found(lease)


def job_of_import(one: Import) -> Job | None:
    """Return the job for the import's present step, which may be open or have failed."""
    last = (import_large if one.is_large else import_small).latest(one.pk)
    is_current = last and (last.is_open or last.version == str(one.version))
    return last if is_current and one.state in Import.WORKING else None


@job("Forget abandoned uploads", Queue.LONG, daily("forget_uploads"))
def forget_uploads(lease: Lease) -> None:
    """Delete old imports that nobody confirmed, and files whose upload broke off."""
    long_ago = timezone.now() - KEEP_DRAFTS
    for one in Import.objects.filter(state__in=Import.DRAFT, uploaded_at__lt=long_ago):
        with lease.holding():
            if Import.objects.filter(pk=one.pk, version=one.version).delete()[0] and one.file:
                one.file.delete()
    StoredFile.objects.filter(sha256="", stored_at__lt=long_ago).delete()


def unread_results() -> list[Owed]:
    return owed_for(Result.objects.filter(unread=True))


@job("Read a result's file", Queue.QUICK, unread_results, (Specimen,), priority=0)
def read_result(lease: Lease) -> None:
    from specimens.tables.reader import read_table  # The web process must not load pandas.

    result = Result.objects.get(pk=lease.subjects[0])
    reader, digest, question = kind_of(result.kind).read, None, None
    assert reader
    assert result.file
    try:
        table = read_table(result.file.read(), options_with(result.answers))
        digest = reader(table, observed_in(result)) | {"notes": table.notes}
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


def outdated_results() -> list[Owed]:
    return owed_for(Result.objects.filter(outcome_owed=True))


@job("Calculate results afresh", Queue.QUICK, outdated_results, priority=0, batch=100)
def recalculate_results(lease: Lease) -> None:
    owed = Result.objects.filter(pk__in=lease.subjects)
    with lease.finishing():
        records.mark_changed(Q(pk__in=owed.values("specimen")))
        outcomes.recalculate(Q(pk__in=lease.subjects))
        owed.update(outcome_owed=False)


@job("Screen sets for the board", Queue.QUICK, screening.unscreened, (Specimen,), priority=7, batch=200)
def screen_sets(lease: Lease) -> None:
    screening.screen(lease)


def methods_with_new_limits() -> list[Owed]:
    return owed_for(CreepMethod.objects.filter(excursions_owed=True))


@job("Judge the climate by new limits", Queue.QUICK, methods_with_new_limits, (CreepMethod,))
def trace_excursions(lease: Lease) -> None:
    for method in CreepMethod.objects.filter(pk__in=lease.subjects):
        for pk in Room.objects.values_list("pk", flat=True):
            with lease.holding():
                for room in Room.objects.filter(pk=pk).select_for_update(no_key=True):
                    room.update_summaries(method)
        with lease.finishing():
            CreepMethod.objects.filter(pk=method.pk, version=method.version).update(excursions_owed=False)


@job("Forget old jobs", Queue.LONG, daily("tidy"))
def tidy(lease: Lease) -> None:
    """Delete old jobs, idempotency keys and sessions. A failed job that is still owed then runs again."""
    week_ago = timezone.now() - timedelta(days=7)
    Job.objects.filter(finished_at__lt=week_ago).delete()
    IdempotencyKey.objects.filter(sent_at__lt=week_ago).delete()
    SessionStore.clear_expired()
