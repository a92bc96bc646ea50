"""Writing a backup of the database."""

from pathlib import Path

from django.conf import settings
from django.core.management.base import CommandError
from django.utils import timezone

from labsys.backup import archive, tables

# The manifest lists the migrations, and a session's key would let a reader of the file sign in. A restored
# lab must neither vouch for the earlier nightly backups nor prune them: it may be a copy beside the original.
# A password link may have been used or withdrawn by the time of a restore.
LEFT_OUT = {"django_migrations", "django_session", "labsys_backup", "specimens_passwordlink"}


def back_up(path: Path) -> archive.Manifest:
    try:
        with archive.creating(path) as file, tables.snapshot():
            if not (migrations := tables.applied_migrations()):
                raise CommandError("There is no lab to back up. A new lab is made by `labsys up`.")
            made_at = timezone.localtime().isoformat(timespec="seconds")
            manifest = archive.Manifest(made_at, tables.is_demo(), migrations, [])
            for name in sorted(set(tables.names()) - LEFT_OUT):
                columns = tables.columns_of(name)
                row_count = archive.write_rows(file, name, tables.batches_of(name, columns))
                manifest.tables.append(
                    archive.TableInfo(name, list(columns), row_count, tables.last_id_of(name))
                )
            archive.write_manifest(file, manifest)
    except OSError as error:
        raise CommandError(f"The backup {path} cannot be written: {error.strerror}.") from error
    return manifest


def default_folder() -> Path:
    return settings.DATA_DIR / "backups"


def back_up_before(step: str) -> Path:
    """Write a backup into the data folder before a step that cannot be undone."""
    folder = default_folder()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / f"{timezone.localtime():%Y-%m-%d-%H%M%S}-before-{step}.zip"
    back_up(path)
    return path
