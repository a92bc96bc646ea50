import sqlite3
from contextlib import closing
from threading import Timer

import pytest
from django.db import OperationalError, connection, transaction

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "sqlite", reason="only SQLite has one lock for all writers"),
]


def busy_timeout_ms():
    return connection.connection.execute("PRAGMA busy_timeout").fetchone()[0]


def test_a_writer_waits_for_the_lock_in_steps_and_gives_up_at_the_timeout():
    connection.ensure_connection()
    usual_ms, tries = busy_timeout_ms(), []

    def count(execute, sql, *others):
        tries.append(sql)
        return execute(sql, *others)

    with closing(sqlite3.connect(connection.settings_dict["NAME"], check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        connection.connection.execute("PRAGMA busy_timeout = 20")
        with pytest.raises(OperationalError, match="locked"), transaction.atomic():
            pass
        connection.connection.execute(f"PRAGMA busy_timeout = {usual_ms}")

        Timer(0.5, other.rollback).start()
        with connection.execute_wrapper(count), transaction.atomic():
            assert busy_timeout_ms() == usual_ms
    assert tries.count("BEGIN IMMEDIATE") > 1
