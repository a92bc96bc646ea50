"""Bulk inserts of values that need no preparing, which are several times faster than `bulk_create`."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import chain, groupby
from typing import Any

from django.db import connection, models

SQLITE_PARAMETERS = 999


def insert(model: type[models.Model], columns: list[str], rows: Iterable[Sequence[Any]], **same: Any) -> None:
    """Insert rows whose values are ready for the database. `timestamp` prepares a datetime.

    `same` gives the further columns, which have one value for all rows.
    """
    ending = tuple(same.values())
    insert_into(model._meta.db_table, [*columns, *same], [tuple(row) + ending for row in rows])


def insert_into(table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    quote, rows = connection.ops.quote_name, list(rows)  # A generator that ran a query would block COPY.
    target = f"{quote(table)} ({', '.join(map(quote, columns))})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            places, at_once = f"({', '.join(['%s'] * len(columns))})", SQLITE_PARAMETERS // len(columns)
            chunks = (rows[start : start + at_once] for start in range(0, len(rows), at_once))
            for size, alike in groupby(chunks, len):  # Django then prepares each statement only once.
                statement = f"INSERT INTO {target} VALUES {', '.join([places] * size)}"
                cursor.executemany(statement, [[*chain(*some)] for some in alike])


def timestamp(moment: datetime) -> str:
    """Format a datetime in UTC, the zone of every connection, as Django does on SQLite."""
    return moment.astimezone(UTC).isoformat(" ")[:-6]
