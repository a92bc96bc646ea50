"""Bulk inserts by COPY or `executemany`, which are several times faster than `bulk_create`."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

from django.db import connection, models


def insert(model: type[models.Model], columns: list[str], rows: Iterable[Sequence[Any]], **same: Any) -> None:
    """Insert rows whose values are ready for the database. `timestamp` prepares a datetime.

    `same` gives the further columns, which have one value for all rows.
    """
    insert_into(model._meta.db_table, [*columns, *same], ((*row, *same.values()) for row in rows))


def insert_into(table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    quote, rows = connection.ops.quote_name, list(rows)  # A generator that ran a query would block COPY.
    target = f"{quote(table)} ({', '.join(map(quote, columns))})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(columns))})", rows)


def timestamp(moment: datetime) -> str:
    """Format a datetime in UTC, the zone of every connection, as Django does on SQLite."""
    return str(moment.astimezone(UTC))[:-6]
