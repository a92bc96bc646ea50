"""The tables of a new lab, made straight from the models, since replaying every migration is slow.

A migration must therefore make nothing that a new lab needs, beyond what the models declare.
"""

from django.apps import apps
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder


def all_migrations() -> list[tuple[str, str]]:
    return sorted(MigrationLoader(None).graph.nodes)


def create() -> None:
    """Make all the tables or none, in a database that has none of them."""
    # SQLite changes its schema inside a transaction only if the checks were off when that began.
    with connection.constraint_checks_disabled(), transaction.atomic():
        with connection.schema_editor() as editor:
            for model in apps.get_models():
                if model._meta.managed and not model._meta.proxy:
                    editor.create_model(model)
        mark_migrated()


def mark_migrated() -> None:
    recorder = MigrationRecorder(connection)
    recorder.ensure_schema()
    recorder.migration_qs.bulk_create(
        recorder.Migration(app=app, name=name) for app, name in all_migrations()
    )
