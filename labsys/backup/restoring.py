"""Restoring a backup into the database."""

import time
from datetime import datetime
from zipfile import ZipFile

from django.conf import settings
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.core.management.base import CommandError
from django.db import DataError, IntegrityError, connection, transaction
from django.db.models import Max
from django.utils import timezone

from labsys import schema
from labsys.backup import archive, tables, withdrawals
from labsys.reports import mailing
from specimens import bulk
from specimens.models.jobs import Heartbeat


def check(file: ZipFile, manifest: archive.Manifest) -> None:
    """Check the backup as far as that is possible without the database."""
    if unknown := sorted(set(manifest.migrations) - set(schema.all_migrations())):
        raise CommandError(
            f"The backup is from a later release of labsys: it has the migration {'.'.join(unknown[0])}. "
            "Upgrade labsys, then restore it."
        )
    archive.verify(file)


def lab_is_running() -> bool:
    """Wait up to half a lease, and return whether a worker has sent another heartbeat."""
    if Heartbeat._meta.db_table not in tables.names() or not (last := _last_heartbeat()):
        return False
    silent_enough = min(last, timezone.now()) + settings.JOB_LEASE / 2
    while timezone.now() < silent_enough and _last_heartbeat() == last:
        time.sleep(0.2)
    return _last_heartbeat() != last


def _last_heartbeat() -> datetime | None:
    return Heartbeat.objects.aggregate(last=Max("seen_at"))["last"]


def restore(file: ZipFile, manifest: archive.Manifest) -> list[str]:
    """Replace the database's content with the backup, in one transaction. Return what stays withdrawn."""
    withdrawn = withdrawals.read(since=datetime.fromisoformat(manifest.made_at))
    try:
        # SQLite changes its schema inside a transaction only if the checks were off when that began.
        with connection.constraint_checks_disabled(), transaction.atomic():
            _make_empty_tables(manifest.migrations)
            with tables.deferred_foreign_keys():
                for table in manifest.tables:
                    _load(file, table)
            ContentType.objects.clear_cache()
            if connection.vendor == "postgresql":
                # All migrations share this transaction, and no table can be altered while checks are pending.
                tables.run("SET CONSTRAINTS ALL IMMEDIATE")
            call_command("migrate", verbosity=0, skip_checks=True)
            mailing.hold_restored()
            return withdrawals.repeat(withdrawn)
    except (DataError, IntegrityError) as error:
        cause = " ".join(str(error).split())[:500]
        raise CommandError(
            f"The database refuses a row of the backup, so nothing was changed: {cause}"
        ) from error


def _make_empty_tables(migrations: list[tuple[str, str]]) -> None:
    """Give the database the schema of these migrations. A schema that fits stays."""
    if tables.applied_migrations() == sorted(migrations):
        tables.empty_all()
    else:
        tables.drop_all()
        schema.create(migrations)


def _load(file: ZipFile, table: archive.TableInfo) -> None:
    if table.name not in tables.names() or set(table.columns) != set(tables.columns_of(table.name)):
        raise CommandError(
            f"The backup's table {table.name} fits no release of labsys up to this one. Nothing was changed."
        )
    for batch in archive.read_rows(file, table):
        bulk.insert_into(table.name, table.columns, batch)
    if table.last_id:
        tables.set_last_id(table.name, table.last_id)
