"""Waiting for SQLite's write lock in short steps.

SQLite's own wait soon sleeps 0.1 s at a time. A writer then misses the short pauses of an import again and
again, and a typed reading can wait for seconds.
"""

import sqlite3
import time
from collections.abc import Callable
from typing import Any

from django.db import OperationalError

STEP_MS = 5


def install(connection: Any, **_: Any) -> None:
    """Receives `connection_created`."""
    if connection.vendor == "sqlite" and begin_when_free not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, begin_when_free)


def begin_when_free(execute: Callable[..., Any], sql: str, params: Any, many: bool, context: Any) -> Any:
    if sql != "BEGIN IMMEDIATE":
        return execute(sql, params, many, context)
    database = context["connection"].connection
    [timeout_ms] = database.execute("PRAGMA busy_timeout").fetchone()
    deadline = time.monotonic() + timeout_ms / 1000
    database.execute(f"PRAGMA busy_timeout = {STEP_MS}")
    try:
        while True:
            try:
                return execute(sql, params, many, context)
            except OperationalError as error:
                code = getattr(error.__cause__, "sqlite_errorcode", 0)
                if code & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
    finally:
        database.execute(f"PRAGMA busy_timeout = {timeout_ms}")
