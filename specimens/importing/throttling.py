"""Throttling an import's writes. SQLite has one writer at a time, and does not queue the others."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

# Long enough for the few writers that wait. Outside a transaction, one looks again at least every 0.1 s.
PAUSE_SHARE, MAX_PAUSE_SECONDS = 0.35, 0.11


@contextmanager
def throttled_atomic() -> Iterator[None]:
    """Run a transaction, and then pause for long enough that a waiting writer gets the lock."""
    start = time.monotonic()
    with transaction.atomic():
        yield
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(min((time.monotonic() - start) * PAUSE_SHARE, MAX_PAUSE_SECONDS))


@contextmanager
def dry_run() -> Iterator[None]:
    """Run a throttled transaction, and roll it back."""
    with throttled_atomic():
        yield
        transaction.set_rollback(True)
