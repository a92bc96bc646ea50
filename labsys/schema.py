"""The tables of a new or restored lab, made straight from the models, since replaying migrations is slow.

A migration must therefore make nothing that a new lab needs, beyond what the models declare.
"""

from django.apps import apps
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

Migrations = list[tuple[str, str]]


def all_migrations() -> Migrations:
    return sorted(MigrationLoader(None).graph.nodes)


def create(migrations: Migrations | None = None) -> None:
    """Make all the tables or none, in an empty database: today's, or those of these migrations."""
    is_current = migrations is None or sorted(migrations) == all_migrations()
    registry = apps if is_current else MigrationLoader(None).project_state(migrations).apps
    # SQLite changes its schema inside a transaction only if the checks were off when that began.
    with connection.constraint_checks_disabled(), transaction.atomic():
        with connection.schema_editor() as editor:
            for model in registry.get_models():
                if model._meta.managed and not model._meta.proxy:
                    editor.create_model(model)
        mark_migrated(migrations)


def mark_migrated(migrations: Migrations | None = None) -> None:
    recorder = MigrationRecorder(connection)
    recorder.ensure_schema()
    recorder.migration_qs.bulk_create(
        recorder.Migration(app=app, name=name) for app, name in migrations or all_migrations()
    )
