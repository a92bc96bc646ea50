import errno
import os
import random
import shutil
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
import time_machine
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from labsys.backup import archive, nightly, retention, saving, tables
from labsys.models.backups import Backup
from labsys.tasks import back_up
from specimens.jobqueue import health, leases, scheduling
from specimens.models.jobs import Job, Queue
from specimens.models.projects import Lab
from specimens.models.readings import Reading
from tests.labsys.test_backup import everything, labsys
from tests.labsys.test_data_folder import without_privileges
from tests.making import MADE_UP_CURVE, log, make_test, run_due_jobs

MONDAY = datetime(2026, 3, 2, 9, tzinfo=ZoneInfo("Europe/Berlin"))


@pytest.fixture
def clock():
    with time_machine.travel(MONDAY.timestamp()) as traveller:
        yield traveller


@pytest.fixture
def folder(db, clock, settings, tmp_path):
    """That of a lab which has run for some days."""
    settings.NIGHTLY_BACKUP, settings.BACKUP_DIR = True, tmp_path / "share"
    settings.BACKUP_DIR.mkdir()
    Lab.objects.update_or_create(pk=1, defaults={"created_at": MONDAY - timedelta(days=5), "name": "Süd/Lab"})
    return settings.BACKUP_DIR


@pytest.fixture
def quick(monkeypatch):
    """For tests of when backups are made and deleted. A real one cannot run in a test's transaction."""
    monkeypatch.setattr(saving, "back_up", lambda path: path.write_text(path.name))


@pytest.fixture
def board(web, manager):
    def backups():
        health.send_heartbeat(Queue.LONG)
        page = web(manager).get("/admin/")
        assert page.context["backups"].finding in page.text
        return page.context["backups"]

    return backups


def sweep():
    scheduling.enqueue_owed(back_up)
    run_due_jobs([back_up])


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.django_db(transaction=True)
def test_a_lab_restored_from_its_nightly_backup_equals_the_original(folder, project, board, monkeypatch):
    test, original, batches_of = make_test(project, curve=MADE_UP_CURVE), {}, tables.batches_of

    def type_a_reading():
        original.update(everything())
        log(test, {125: 0.5})
        connection.close()

    def interrupted(table, columns):
        if table == "specimens_project":
            with ThreadPoolExecutor() as pool:
                pool.submit(type_a_reading).result(timeout=20)  # It does not wait for the backup.
        return batches_of(table, columns)

    with monkeypatch.context() as patch:
        patch.setattr(tables, "batches_of", interrupted)
        patch.setattr(leases.Lease, "kept_alive", lambda _: nullcontext())  # Its heartbeat is a change.
        sweep()
    (file,) = folder.iterdir()
    assert file.name.startswith("sudlab-2026-03-02-")
    assert Reading.objects.count() == len(MADE_UP_CURVE) + 1

    labsys("restore", file, "--replace")
    assert everything() == original | {"labsys.Backup": []}
    assert board().tone == "warn"  # It vouches for no file that it has not made itself.


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("fault", ["full", "row lost", "bit flipped"])
def test_a_backup_that_is_not_sound_is_not_kept(folder, board, monkeypatch, fault):
    def copy(source, target):
        if fault == "full":
            raise OSError(errno.ENOSPC, "No space left on device")
        target.write(b"Q" + source.read()[1:])

    if fault == "row lost":
        write_rows = archive.write_rows
        monkeypatch.setattr(archive, "write_rows", lambda *arguments: write_rows(*arguments) + 1)
    else:
        monkeypatch.setattr(archive.shutil, "copyfileobj", copy)
    sweep()
    assert names_in(folder) == []
    assert ("No space left" if fault == "full" else "did not read back") in board().detail


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_killed_backup_leaves_nothing_and_keeps_the_one_that_it_was_to_replace(tmp_path):
    (path := tmp_path / "lab.zip").write_text("Earlier")
    if not (child := os.fork()):
        try:
            with archive.creating(path) as file:
                archive.write_rows(file, "table", [[[number] for number in range(10_000)]])
                os.kill(os.getpid(), signal.SIGKILL)
        finally:
            os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
    assert (names_in(tmp_path), path.read_text()) == (["lab.zip"], "Earlier")


def write_empty_backup(path):
    with archive.creating(path) as file:
        archive.write_manifest(file, archive.Manifest("", False, [], []))


def test_an_abandoned_draft_is_removed_and_one_in_use_is_not(tmp_path):
    for name, age in {".labsys-backup-a.part": 7200, ".labsys-backup-b.part": 5, "mine.part": 7200}.items():
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (time.time() - age,) * 2)
    write_empty_backup(tmp_path / "lab.zip")
    assert names_in(tmp_path) == [".labsys-backup-b.part", "lab.zip", "mine.part"]


def killed_while_copying(path, monkeypatch):
    """A killed process cleans nothing up."""
    with monkeypatch.context() as patch:

        def kill(_):
            patch.setattr(Path, "unlink", lambda *_, **__: None)
            raise SystemExit

        patch.setattr(os, "fsync", kill)
        write_empty_backup(path)


def test_a_second_try_removes_the_draft_of_the_first_at_once(tmp_path, monkeypatch):
    with pytest.raises(SystemExit):
        killed_while_copying(tmp_path / "lab.zip", monkeypatch)
    write_empty_backup(tmp_path / "other.zip")
    assert len(names_in(tmp_path)) == 2
    write_empty_backup(tmp_path / "lab.zip")
    assert names_in(tmp_path) == ["lab.zip", "other.zip"]


@pytest.mark.skipif(os.name != "posix", reason="it sets POSIX file modes")
def test_a_read_only_folder_is_named_at_once_also_on_windows(folder, board, monkeypatch):
    def back_up_unprivileged(path, back_up=saving.back_up):
        with without_privileges():
            back_up(path)

    folder.chmod(0o555)
    monkeypatch.setattr(saving, "back_up", back_up_unprivileged)
    monkeypatch.setattr(archive, "TemporaryFile", None)  # There it would not return.
    sweep()
    assert (board().tone, names_in(folder)) == ("bad", [])
    assert "cannot be written: Permission denied" in board().detail


@pytest.mark.usefixtures("quick")
class TestTheSchedule:
    def test_a_new_lab_makes_its_first_in_the_data_folder_after_a_night(self, folder, settings, clock, board):
        settings.DATA_DIR, settings.BACKUP_DIR = folder, folder / "backups"
        Lab.objects.update(created_at=timezone.now())
        sweep()
        assert (board().tone, board().detail) == ("info", "The first is due at 03:15.")
        clock.shift(timedelta(days=1))
        sweep()
        assert len(names_in(folder / "backups")) == 1
        assert (board().tone, board().detail) == ("good", "The last good backup is of 3 Mar 2026, 09:00.")

    def test_a_computer_that_was_off_warns_and_catches_up_once(self, folder, clock, board):
        sweep()
        clock.shift(timedelta(days=3))
        assert (board().tone, board().finding) == ("warn", "Old")
        sweep()
        sweep()
        assert (len(names_in(folder)), board().tone) == (2, "good")

    def test_none_is_made_when_they_are_switched_off(self, folder, settings, board):
        settings.NIGHTLY_BACKUP = False
        sweep()
        assert (names_in(folder), board().finding) == ([], "Switched off")

    def test_a_missing_folder_is_not_made_and_is_tried_again_each_hour(self, folder, clock, board):
        folder.rmdir()
        sweep()
        assert (board().tone, folder.exists()) == ("bad", False)
        assert f"{folder} is not there" in board().detail
        folder.mkdir()
        sweep()
        assert names_in(folder) == []
        clock.shift(timedelta(hours=1))
        sweep()
        assert board().tone == "good"

    def test_a_backup_does_not_fill_a_disk_and_a_failure_deletes_nothing(
        self, folder, clock, board, monkeypatch
    ):
        sweep()
        before, usage = names_in(folder), shutil.disk_usage(folder)._replace(free=10**6)
        monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
        clock.shift(timedelta(days=1))
        sweep()
        assert names_in(folder) == before
        assert "too full" in board().detail
        assert "The last good backup is of 2 Mar" in board().detail

    def test_a_lost_file_is_made_again_once_a_day_and_then_shown_as_missing(self, folder, board):
        sweep()
        next(folder.iterdir()).unlink()
        sweep()
        assert board().tone == "good"
        (file,) = folder.iterdir()
        content = file.read_text()
        file.write_text("Cut")
        sweep()
        assert (board().finding, names_in(folder)) == ("Missing", [file.name])
        assert "There is no good backup" in board().detail
        file.write_text(content)
        sweep()
        assert board().tone == "good"

    def test_it_is_not_green_while_no_worker_watches_the_files(self, folder, web, manager):
        sweep()
        assert "Backups: not watched" in web(manager).get("/admin/").text

    def test_another_folder_gets_a_backup_at_once(self, folder, settings, tmp_path):
        sweep()
        (other := tmp_path / "other").mkdir()
        settings.BACKUP_DIR = other
        sweep()
        assert len(names_in(folder)) == len(names_in(other)) == 1

    def test_a_clock_that_jumps_costs_no_backup_and_stops_none(self, folder, clock, board):
        for days in (0, 3650, -3649):
            clock.shift(timedelta(days=days))
            assert board().tone == "warn"
            sweep()
            assert board().tone == "good"
        assert len(names_in(folder)) == 3

    def test_one_is_made_on_the_night_whose_hour_does_not_exist(self, folder, settings, clock):
        settings.NIGHTLY_AT = settings.NIGHTLY_AT.replace(hour=2, minute=30)
        clock.move_to(MONDAY.replace(day=29, hour=3, minute=5).timestamp())
        sweep()
        assert (len(names_in(folder)), nightly.has_work()) == (1, False)

    @pytest.mark.parametrize("is_copying", [True, False])
    def test_the_work_of_a_killed_worker_is_cleared_away_and_done_again(
        self, folder, clock, monkeypatch, is_copying
    ):
        with monkeypatch.context() as patch:
            patch.setattr(nightly, "_sha256", sys.exit)
            if is_copying:
                patch.setattr(saving, "back_up", lambda path: killed_while_copying(path, monkeypatch))
            with pytest.raises(SystemExit):
                sweep()
        assert len(names_in(folder)) == 1
        assert nightly.last_good() is None
        clock.shift(timedelta(minutes=1))
        leases.reclaim_expired(Queue.LONG)
        sweep()
        assert names_in(folder) == [Backup.objects.get().name]

    def test_a_worker_that_lost_its_job_leaves_no_file(self, folder, monkeypatch):
        monkeypatch.setattr(nightly, "_sha256", lambda _: Job.objects.update(state="cancelled", lease=None))
        sweep()
        assert (names_in(folder), nightly.last_good()) == ([], None)

    def test_pruning_deletes_only_its_own_files_as_it_wrote_them(self, folder, clock, monkeypatch):
        def night():
            clock.shift(timedelta(days=1))
            sweep()
            return nightly.last_good().path

        (twins := folder / "sudlab-2020-01-01-0315-abcdef.zip").write_text("Of another lab of that name")
        changed, in_use, plain = night(), night(), night()
        changed.write_text(changed.name.upper())
        unlink = Path.unlink

        def as_on_windows(path):
            if path == in_use:
                raise PermissionError
            unlink(path)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "unlink", as_on_windows)
            latest = [night() for _ in range(7)]
        assert set(folder.iterdir()) == {twins, changed, in_use, *latest}
        assert not plain.exists()
        night()
        assert not in_use.exists()

    def test_an_administrator_backs_up_now(self, folder, web, administrator):
        sweep()
        client = web(administrator)
        client.post(reverse("admin:back_up_now"))
        assert "being made" in client.post(reverse("admin:back_up_now"), follow=True).text
        run_due_jobs([back_up])
        assert len(names_in(folder)) == 2
        assert "own disk" in client.get(reverse("admin:lab_status")).text


def test_two_years_of_nights_leave_a_week_a_month_and_a_year():
    times = []
    for night in range(730):
        times.insert(0, MONDAY + timedelta(days=night))
        times = [times[position] for position in sorted(retention.kept(times))]
    ages = [(times[0] - one).days for one in times]
    assert ages[:10] == [0, 1, 2, 3, 4, 5, 6, 9, 16, 29]
    assert (len(ages), ages[-1]) == (20, 335)


def test_the_latest_are_kept_whatever_their_times():
    chance = random.Random(1)
    for count in range(60):
        kept = retention.kept([MONDAY + timedelta(days=chance.uniform(-900, 900)) for _ in range(count)])
        assert set(range(min(count, 3))) <= kept <= set(range(count))
        assert len(kept) <= 3 + 7 + 4 + 12
