"""Sharing the database with the bench. SQLite has one writer at a time, and keeps no queue of the others."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

# A writer that is kept waiting looks again after a third of its wait so far, and at least every 0.1 s.
BREATH_SHARE, LONGEST_BREATH_SECONDS = 0.35, 0.11


@contextmanager
def turn() -> Iterator[None]:
    """A transaction, and then a pause that is long enough for whoever waited for it."""
    start = time.monotonic()
    with transaction.atomic():
        yield
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(min((time.monotonic() - start) * BREATH_SHARE, LONGEST_BREATH_SECONDS))


@contextmanager
def rehearsal() -> Iterator[None]:
    """A turn of which nothing stays."""
    with turn():
        yield
        transaction.set_rollback(True)
