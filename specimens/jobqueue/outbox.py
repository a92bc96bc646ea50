"""The transactional outbox. A write records the work that it causes in its own transaction.

An entry is a row of the job table in the state `Job.OUTBOX_ENTRY`. `scheduling` turns the entries into jobs.
"""

from collections.abc import Sequence

from django.db import models

from specimens import bulk
from specimens.jobqueue.broker import wake
from specimens.jobqueue.kinds import KINDS, JobKind
from specimens.models.jobs import Job


def changed(model: type[models.Model]) -> None:
    """Say that rows of this model have changed, to every kind of job that follows it."""
    owe([kind for kind in KINDS.values() if model in kind.follows])


def owe(kinds: Sequence[JobKind]) -> None:
    """Add an outbox entry for each kind, which makes a worker call its `find`.

    Writers never share an entry, so they do not wait for each other.
    """
    if entries := [[kind.name] for kind in kinds if kind.find]:
        bulk.insert(Job, ["kind"], entries, state=Job.OUTBOX_ENTRY)
    for queue in {kind.queue for kind in kinds}:
        wake(queue)
