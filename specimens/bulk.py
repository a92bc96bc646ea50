"""Bulk inserts of values that need no preparing, which are several times faster than `bulk_create`."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from itertools import chain, groupby
from typing import Any

from django.db import connections, models

SQLITE_PARAMETERS = 999
EPOCH, NAIVE_EPOCH = datetime(1970, 1, 1, tzinfo=UTC), datetime(1970, 1, 1)  # noqa: DTZ001


def insert(model: type[models.Model], columns: list[str], rows: Iterable[Sequence[Any]], **same: Any) -> None:
    """Insert rows whose values are ready for the database. `timestamp` prepares a datetime.

    The other fields are alike in all rows. They are as in `model(**same)`.
    """
    alike, connection = model(**same), connections["default"]
    shared = {
        field.attname: field.get_db_prep_save(field.value_from_object(alike), connection)
        for field in model._meta.fields
        if field.attname not in columns and (field.name in same or not _is_filled_by_database(field))
    }
    insert_into(model._meta.db_table, columns, rows, shared)


def _is_filled_by_database(field: models.Field) -> bool:
    return field.primary_key or field.db_default is not models.NOT_PROVIDED


def insert_into(
    table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]], shared: Mapping[str, Any] = {}
) -> None:
    """`shared` gives further columns, each with its one value."""
    connection, rows = connections["default"], list(rows)  # A generator that ran a query would block COPY.
    quote, start = connection.ops.quote_name, tuple(shared.values())
    target = f"{quote(table)} ({', '.join(map(quote, [*shared, *columns]))})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row((*start, *row))
        else:
            places = f"({', '.join(['%s'] * len(columns))})"
            at_once = (SQLITE_PARAMETERS - len(start)) // len(columns)
            chunks = (rows[first : first + at_once] for first in range(0, len(rows), at_once))
            for size, alike in groupby(chunks, len):  # Django then prepares each statement only once.
                values = f"SELECT {'%s, ' * len(start)}* FROM (VALUES {', '.join([places] * size)})"
                cursor.executemany(
                    f"INSERT INTO {target} {values}", [[*chain(start, *some)] for some in alike]
                )


def timestamp(moment: datetime) -> str:
    """Format a datetime in UTC, the zone of every connection, as Django does on SQLite."""
    return (NAIVE_EPOCH + (moment - EPOCH)).isoformat(" ")  # Quicker than formatting it with its zone.
