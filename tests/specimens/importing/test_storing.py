"""Chunks, interruptions, queues and voids."""

from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.utils import timezone

from specimens.importing import observations
from specimens.importing.kinds.readings import ReadingImporter
from specimens.jobqueue.leases import reclaim_expired
from specimens.models.events import CreepEvent
from specimens.models.files import StoredFile
from specimens.models.imports import Import
from specimens.models.jobs import Job, Queue
from specimens.models.readings import Reading
from specimens.services import audit, events, imports, readings, records
from specimens.tasks import forget_uploads, import_small
from tests.making import log, make_test, run_due_jobs
from tests.specimens.importing.bringing import command, counts, imported, places, previewed, settled, voided

FILE = "days,A (mm)\n" + "".join(f"{day},{day / 10}\n" for day in range(1, 7))


@pytest.fixture
def test(project, monkeypatch):
    monkeypatch.setattr(observations, "CHUNK_ROWS", 2)
    return make_test(project)


@pytest.fixture
def at_second_chunk(monkeypatch):
    """`at_second_chunk(act)` does that once, between the first chunk and the second."""

    def arrange(act):
        store, calls = ReadingImporter.store, []

        def interrupted(importer, chunk):
            calls.append(chunk)
            if len(calls) == 2:
                act()
            return store(importer, chunk)

        monkeypatch.setattr(ReadingImporter, "store", interrupted)

    return arrange


def made_by(record):
    return {pk for run in record.runs.all() for pk in range(run.first_id, run.last_id + 1)}


def test_a_worker_finishes_what_a_killed_command_began(administrator, test, at_second_chunk, tmp_path):
    def die():
        raise KeyboardInterrupt

    (tmp_path / "file.csv").write_text(FILE)
    at_second_chunk(die)
    with pytest.raises(KeyboardInterrupt):
        command("import_readings", tmp_path / "file.csv")
    assert settled(Import.objects.get()).stored_count == Reading.objects.count() == 2

    Job.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    reclaim_expired(Queue.LONG)
    record = settled(Import.objects.get())
    assert (record.state, record.stored_count, len(made_by(record))) == ("done", 6, 6)
    assert Reading.objects.count() == 6


def test_what_changed_since_the_preview_is_found_before_anything_is_stored(technician, test):
    record = previewed(technician, "readings", FILE)
    log(test, {6: 5})
    record = settled(imports.confirm(user=technician, record=record))
    assert (record.state, places(record, "conflict"), Reading.objects.count()) == (
        "refused",
        [(7, "A (mm)")],
        1,
    )


def test_a_conflict_that_arises_part_way_stops_it_until_that_is_settled(technician, test, monkeypatch):
    store = ReadingImporter.store

    def beside_the_bench(importer, chunk):
        made = store(importer, chunk)
        monkeypatch.setattr(ReadingImporter, "store", store)
        log(test, {4: 5})
        return made

    monkeypatch.setattr(ReadingImporter, "store", beside_the_bench)
    record = settled(imports.confirm(user=technician, record=previewed(technician, "readings", FILE)))
    assert (record.state, record.stored_count, places(record, "conflict")) == ("stopped", 2, [(5, "A (mm)")])

    readings.void(user=technician, reading=Reading.objects.get(value_mm=5), reason="Misread")
    record = settled(imports.confirm(user=technician, record=record))
    assert (record.state, record.stored_count) == ("done", 6)
    assert made_by(record) == {*Reading.objects.live().values_list("pk", flat=True)}


def test_a_void_takes_only_the_imports_own_rows_and_shows_in_the_audit(technician, manager, test):
    log(test, {2: 0.2, 9: 1})
    record = voided(manager, imported(technician, "readings", FILE), "Of another rig")

    test.refresh_from_db()
    assert (record.state, test.reading_count) == ("void", 2)
    assert sorted(Reading.objects.live().values_list("value_mm", flat=True)) == [0.2, 1]
    changes = audit.changes(manager, audit.of_specimen(manager, test.specimen), 0, 6)
    assert [(one.who, one.why) for one in changes] == [
        *[(manager, "Import voided: Of another rig")] * 5,
        (manager, "Of another rig"),
    ]
    assert counts(previewed(technician, "readings", FILE)) == {"new": 5, "already_there": 1}


def test_a_stale_or_second_confirmation_is_refused(technician, test):
    seen = previewed(technician, "readings", FILE)
    imports.confirm(user=technician, record=Import.objects.get())
    with pytest.raises(records.Conflict):
        imports.confirm(user=technician, record=seen)


def test_a_file_that_proves_large_leaves_the_quick_queue(technician, test, monkeypatch):
    monkeypatch.setattr("specimens.importing.storing.QUICK_CHUNKS", 2)
    record = imports.upload(user=technician, kind="readings", file=ContentFile(FILE.encode(), "file.csv"))
    run_due_jobs([import_small])
    record.refresh_from_db()
    assert (record.state, record.is_large) == ("reading", True)
    assert settled(record).state == "ready"


def test_abandoned_uploads_are_forgotten(technician, test):
    kept, _ = imported(technician, "readings", FILE), previewed(technician, "readings", FILE)
    Import.objects.update(uploaded_at=timezone.now() - timedelta(days=31))
    forget_uploads.enqueue()
    run_due_jobs([forget_uploads])
    assert (Import.objects.get(), StoredFile.objects.get()) == (kept, kept.file)


def test_a_rezero_that_rested_on_an_imported_reading_follows_its_void(technician, manager, test):
    log(test, {2: 0.2})
    record, gauge = imported(technician, "readings", FILE), {"gauge_before_mm": 0.6, "gauge_after_mm": 0}
    rezero = CreepEvent(test=test, kind="rezero", happened_at=test.moment_at(200), why="Range", **gauge)
    events.record(user=technician, event=rezero)

    voided(manager, record, "Of another rig")

    assert test.segments.last().base_mm == 0.2
