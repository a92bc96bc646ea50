"""Raw SQL access to the lab's tables, since before an upgrade they do not match the models."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.apps import apps
from django.core.management.color import no_style
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from labsys.backup.archive import Batch

BATCH_ROWS = 1000
# A backup spells each value as Django does on SQLite. PostgreSQL reads those spellings too.
FROM_POSTGRESQL = {
    "DateTimeField": "replace(to_char({}, 'YYYY-MM-DD HH24:MI:SS.US'), '.000000', '')",
    "DateField": "to_char({}, 'YYYY-MM-DD')",
    "GenericIPAddressField": "host({})",
    "JSONField": "{}::text",
    "UUIDField": "replace({}::text, '-', '')",
}

quote = connection.ops.quote_name


def run(sql: str, *parameters: Any) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters or None)
        return cursor.fetchall() if cursor.description else []


def names() -> list[str]:
    """Return the lab's own tables. Other tables in the same database are left alone."""
    own = ("django_", *(f"{app.label}_" for app in apps.get_app_configs()))
    return [name for name in connection.introspection.table_names() if name.startswith(own)]


def applied_migrations() -> list[tuple[str, str]]:
    return sorted(MigrationRecorder(connection).applied_migrations())


def columns_of(table: str) -> dict[str, str]:
    """Return each column's name with the type of its field."""
    if connection.vendor == "sqlite":  # Django's description parses the table's SQL, which is slow.
        declared = run("SELECT name, type FROM pragma_table_info(%s)", table)
        return {name: connection.introspection.data_types_reverse[kind] for name, kind in declared}
    with connection.cursor() as cursor:
        described = connection.introspection.get_table_description(cursor, table)
    return {one.name: connection.introspection.get_field_type(one.type_code, one) for one in described}


def batches_of(table: str, columns: dict[str, str]) -> Iterator[Batch]:
    if connection.vendor == "postgresql":
        values = [FROM_POSTGRESQL.get(kind, "{}").format(quote(name)) for name, kind in columns.items()]
    else:
        values = [f"+{quote(name)}" for name in columns]  # An expression comes back as it is stored.
    size = 1 if "BinaryField" in columns.values() else BATCH_ROWS
    with connection.chunked_cursor() as cursor:
        cursor.execute(f"SELECT {', '.join(values)} FROM {quote(table)}")
        while batch := cursor.fetchmany(size):
            yield batch


def last_id_of(table: str) -> int | None:
    if connection.vendor == "postgresql":
        found = [run("SELECT pg_sequence_last_value(%s)", sequence)[0] for sequence in _sequences_of(table)]
    else:
        found = run("SELECT seq FROM sqlite_sequence WHERE name = %s", table)
    return found[0][0] or None if found else None


def set_last_id(table: str, last_id: int) -> None:
    if connection.vendor == "postgresql":
        for sequence in _sequences_of(table):
            run("SELECT setval(%s, %s)", sequence, last_id)
    else:
        run("DELETE FROM sqlite_sequence WHERE name = %s", table)
        run("INSERT INTO sqlite_sequence VALUES (%s, %s)", table, last_id)


def _sequences_of(table: str) -> list[str]:
    with connection.cursor() as cursor:
        return [quote(one["name"]) for one in connection.introspection.get_sequences(cursor, table)]


def empty_all() -> None:
    records = [table for table in names() if table != "django_migrations"]
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), records, reset_sequences=True))


def drop_all() -> None:
    for table in names():
        run(connection.SchemaEditorClass.sql_delete_table % {"table": quote(table)})


@contextmanager
def snapshot() -> Iterator[None]:
    """Read from one consistent snapshot. Unlike `atomic`, this takes no write lock on SQLite."""
    run("BEGIN ISOLATION LEVEL REPEATABLE READ" if connection.vendor == "postgresql" else "BEGIN DEFERRED")
    try:
        yield
    finally:
        run("ROLLBACK")


@contextmanager
def deferred_foreign_keys() -> Iterator[None]:
    """Drop the foreign keys, and add them back afterwards.

    PostgreSQL checks a new foreign key with one join, but an existing one row by row.
    """
    keys = []
    if connection.vendor == "postgresql":
        keys = run(
            "SELECT conrelid::regclass::text, conname, pg_get_constraintdef(oid) FROM pg_constraint "
            "WHERE contype = 'f' AND conrelid::regclass::text = ANY(%s)",
            names(),
        )
    for table, name, _ in keys:
        run(f"ALTER TABLE {table} DROP CONSTRAINT {quote(name)}")
    yield
    for table, name, definition in keys:
        run(f"ALTER TABLE {table} ADD CONSTRAINT {quote(name)} {definition}")
    connection.check_constraints()


def is_demo() -> bool:
    return "specimens_lab" in names() and bool(run("SELECT 1 FROM specimens_lab WHERE is_demo"))


def has_user_data() -> bool:
    """Return whether there is more than `prepare` creates: a project, a second user, or any change."""
    tables = names()
    if "specimens_user" not in tables:
        return False
    signs = [
        "specimens_project",
        "specimens_user WHERE id > (SELECT min(id) FROM specimens_user)",
        *(f"{quote(table)} WHERE history_user_id IS NOT NULL" for table in tables if "_historical" in table),
    ]
    return any(run(f"SELECT 1 FROM {sign} LIMIT 1") for sign in signs)
