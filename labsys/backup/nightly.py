"""The nightly backup: when one is due, making it, and pruning the earlier ones.

Only the long queue's worker touches the folder, since it may be a network share that hangs, or that the web
server cannot see. Pages read the `Backup` records. No file is touched inside a transaction, so nobody waits.
"""

import hashlib
import secrets
import shutil
from contextlib import suppress
from datetime import date, datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.core.management.base import CommandError
from django.db.models import QuerySet
from django.template.defaultfilters import filesizeformat
from django.utils import timezone
from django.utils.text import slugify

from labsys.backup import archive, retention, saving
from labsys.models.backups import Backup
from specimens.jobqueue.leases import Lease, LeaseLost
from specimens.models.projects import Lab

RETRY_AFTER = timedelta(hours=1)
SPARE_BYTES = 100 * 2**20  # A backup must not take the room that the lab needs for its readings.
State = Backup.State


def last_attempt() -> Backup | None:
    return Backup.objects.exclude(state=State.WRITING).first()


def last_good() -> Backup | None:
    return Backup.objects.filter(state=State.GOOD).first()


def awaits_first_night() -> bool:
    return _is_since_last_night(Lab.get().created_at)


def has_work() -> bool:
    """Whether a backup is due, or the file that the board relies on has gone or come back."""
    if not settings.NIGHTLY_BACKUP:
        return False
    watched = filter(None, {_completed().first(), last_good()})
    return _is_due() or any(_state_on_disk(backup) != backup.state for backup in watched)


def run(lease: Lease) -> None:
    for backup in _completed():
        if (state := _state_on_disk(backup)) != backup.state:
            Backup.objects.filter(pk=backup.pk).update(state=state)
    # One job makes them all, so one that is being written when it starts was left by a worker that died.
    for unfinished in Backup.objects.filter(state=State.WRITING):
        with lease.holding():
            Backup.objects.filter(pk=unfinished.pk).delete()
        _discard(unfinished)
    if (lease.job.requested_by_id or _is_due()) and _make(lease).state == State.GOOD:
        _prune()


def _completed() -> QuerySet[Backup]:
    return Backup.objects.filter(state__in=[State.GOOD, State.MISSING])


def _is_due() -> bool:
    if (last := last_attempt()) is None:
        return not awaits_first_night()
    if last.folder != str(settings.BACKUP_DIR) or not _is_since_last_night(last.made_at):
        return True
    if last.state == State.FAILED:
        return timezone.now() - last.made_at >= RETRY_AFTER
    # A lost one is made again once a day, or a program that moves the files away would get them without end.
    made_today = sum(_is_since_last_night(backup.made_at) for backup in _completed()[:2])
    return last.state == State.MISSING and made_today < 2


def _is_since_last_night(moment: datetime) -> bool:
    now = timezone.now()
    return moment <= now and _night_before(moment) >= _night_before(now)


def _night_before(moment: datetime) -> date:
    """Go by the wall clock, since the hour of the nightly work may not exist when summer time begins."""
    local = timezone.localtime(moment)
    return local.date() - timedelta(days=local.time() < settings.NIGHTLY_AT)


def _state_on_disk(backup: Backup) -> Backup.State:
    try:
        return State.GOOD if backup.path.stat().st_size == backup.size_bytes else State.MISSING
    except OSError:
        return State.MISSING


def _make(lease: Lease) -> Backup:
    lab, now = Lab.get(), timezone.localtime()
    # The random part keeps apart two labs of one name that share a folder.
    whose = "demo" if lab.is_demo else slugify(lab.name)[:40] or "lab"
    name = f"{whose}-{now:%Y-%m-%d-%H%M}-{secrets.token_hex(3)}.zip"
    with lease.holding():
        backup = Backup.objects.create(folder=str(settings.BACKUP_DIR), name=name, made_at=now)
    try:
        _write(backup)
    except CommandError as error:
        backup.state, backup.error = State.FAILED, str(error)
    except OSError as error:
        backup.state, backup.error = State.FAILED, f"{backup.folder} cannot be used: {error.strerror}."
    if backup.state == State.FAILED:
        _discard(backup)
    try:
        with lease.holding():
            Backup.objects.filter(state=State.FAILED).delete()
            backup.save()
    except LeaseLost:  # As when the computer slept. With no record, the file would never be pruned.
        _discard(backup)
        raise
    return backup


def _discard(backup: Backup) -> None:
    with suppress(OSError):
        archive.remove_drafts(backup.path)
        backup.path.unlink()


def _write(backup: Backup) -> None:
    folder = Path(backup.folder)
    # Any other folder is not made: on a disk that is not mounted, it would land on the lab's own.
    if folder == saving.default_folder():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    elif not folder.is_dir():
        raise CommandError(f"The folder {folder} is not there. Connect its disk, or make the folder.")
    previous = _completed().first()
    needed_bytes = SPARE_BYTES + (2 * previous.size_bytes if previous else 0)  # See `archive.creating`.
    if (free_bytes := shutil.disk_usage(folder).free) < needed_bytes:
        raise CommandError(
            f"The disk of {folder} is too full: {filesizeformat(free_bytes)} are free, and a backup needs "
            f"{filesizeformat(needed_bytes)}."
        )
    saving.back_up(backup.path)
    backup.size_bytes, backup.sha256 = backup.path.stat().st_size, _sha256(backup.path)
    backup.free_bytes = shutil.disk_usage(folder).free
    data = settings.DATA_DIR
    backup.on_lab_disk = data.exists() and data.stat().st_dev == folder.stat().st_dev
    backup.state = State.GOOD


def _prune() -> None:
    """A file that is missing takes no place among those kept, and one that was changed is left alone."""
    backups = list(Backup.objects.filter(state=State.GOOD, folder=str(settings.BACKUP_DIR)))
    kept = retention.kept([timezone.localtime(backup.made_at) for backup in backups])
    for backup in (backup for position, backup in enumerate(backups) if position not in kept):
        with suppress(OSError):  # As when Windows has it open. It is tried again after the next backup.
            if _sha256(backup.path) == backup.sha256:
                backup.path.unlink()
            backup.delete()


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
