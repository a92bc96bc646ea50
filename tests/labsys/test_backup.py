import json
import random
import stat
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from io import StringIO
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.contrib.sessions.models import Session
from django.core.files.base import ContentFile
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from labsys.backup import archive, restoring, tables
from specimens.models.jobs import Heartbeat, Job, Queue
from specimens.models.projects import Project
from specimens.models.readings import Reading
from specimens.services import files, readings, records
from tests.making import MADE_UP_CURVE, log, make_test

pytestmark = pytest.mark.django_db(transaction=True)


def labsys(*arguments):
    call_command(*map(str, arguments), stdout=StringIO(), stderr=StringIO())


def everything():
    models = [model for model in apps.get_models(include_auto_created=True) if model is not Session]
    return {model._meta.label: list(model._base_manager.order_by("pk").values_list()) for model in models}


def rewritten(path, change):
    with ZipFile(path) as old:
        members = {name: old.read(name) for name in old.namelist()}
    manifest = json.loads(members[archive.MANIFEST])
    change(manifest, members)
    with ZipFile(path, "w") as new:
        for name, content in (members | {archive.MANIFEST: json.dumps(manifest)}).items():
            new.writestr(name, content)


@pytest.fixture
def backup(project, tmp_path):
    make_test(project, curve=MADE_UP_CURVE)
    labsys("backup", tmp_path / "lab.zip")
    return tmp_path / "lab.zip"


texts = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=30)
moments = st.datetimes(datetime(1900, 1, 1), datetime(2100, 1, 1), timezones=st.just(UTC))  # noqa: DTZ001
jobs = st.builds(
    Job,
    kind=texts,
    message=texts | st.sampled_from(["\\N", "\\.", "null", "a\tb\r\n", "007"]),
    payload=st.dictionaries(texts, texts | st.integers(-(2**53), 2**53) | st.none(), max_size=3),
    progress=st.floats(allow_nan=False),
    lease=st.none() | st.uuids(),
    lease_until=st.none() | moments,
    awaits_quiet=st.booleans(),
)


@settings(max_examples=3, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
@given(st.lists(jobs, min_size=15, max_size=15), st.binary(), st.lists(st.floats(-20, 20), min_size=5))
def test_backup_then_restore_loses_nothing(manager, project, tmp_path, jobs, content, values):
    test = make_test(project, f"S{Job.objects.count()}", {day / 7: mm for day, mm in enumerate(values)})
    readings.void(user=manager, reading=test.readings.first(), reason="Knocked")
    files.store(user=manager, project=project, file=ContentFile(content + bytes(2**20), name="Prüfung.bin"))
    Job.objects.bulk_create(jobs)
    before = everything()
    labsys("backup", tmp_path / "lab.zip", "--replace")
    log(test, {125: 0.5})
    labsys("restore", tmp_path / "lab.zip", "--replace")
    assert everything() == before


def test_a_backup_is_one_moment_and_lets_writers_on(project, tmp_path, monkeypatch):
    test, batches_of = make_test(project, curve={1: 0.1}), tables.batches_of

    def write():
        log(test, {2: 0.2})
        connection.close()

    def interrupted(table, columns):
        if table == "specimens_project":
            with ThreadPoolExecutor() as pool:
                pool.submit(write).result(timeout=20)
        return batches_of(table, columns)

    monkeypatch.setattr(tables, "batches_of", interrupted)
    labsys("backup", tmp_path / "lab.zip")
    with archive.opening(tmp_path / "lab.zip") as (_, manifest):
        assert {table.name: table.row_count for table in manifest.tables}["specimens_reading"] == 1
    assert Reading.objects.count() == 2


def test_a_backup_is_private_and_holds_no_session(manager, web, tmp_path):
    key = web(manager).session.session_key
    labsys("backup", tmp_path / "lab.zip")
    assert stat.S_IMODE((tmp_path / "lab.zip").stat().st_mode) == 0o600
    assert [path.name for path in tmp_path.iterdir()] == ["lab.zip"]
    with ZipFile(tmp_path / "lab.zip") as file:
        assert not any(key.encode() in file.read(name) for name in file.namelist())


def test_nothing_is_overwritten_unasked(backup):
    (notes := backup.with_name("notes.txt")).write_text("Mine")
    with ZipFile(workbook := backup.with_name("results.xlsx"), "w") as file:
        file.writestr("xl/workbook.xml", "Mine")
    for arguments, message in [
        (["backup", backup], "--replace"),
        (["backup", notes, "--replace"], "is no backup"),
        (["backup", workbook, "--replace"], "is no backup"),
        (["backup", backup.parent / "missing" / "lab.zip"], "cannot be written"),
        (["restore", backup], "a lab here already"),
        (["restore", notes], "not a labsys backup"),
        (["restore", backup.with_name("missing.zip")], "cannot be read"),
    ]:
        with pytest.raises(CommandError, match=message):
            labsys(*arguments)
    assert notes.read_text() == "Mine"


def test_a_running_lab_is_not_replaced_and_one_just_stopped_may_be(backup, settings, monkeypatch):
    Heartbeat.objects.create(queue=Queue.QUICK, seen_at=timezone.now())
    with monkeypatch.context() as running:
        running.setattr(restoring.time, "sleep", lambda _: Heartbeat.objects.update(seen_at=timezone.now()))
        with pytest.raises(CommandError, match="is running"):
            labsys("restore", backup, "--replace")
    assert Heartbeat.objects.exists()

    settings.JOB_LEASE = timedelta(seconds=1)
    assert not restoring.lab_is_running()


def test_damage_anywhere_is_refused_or_harmless(backup):
    whole, chance = backup.read_bytes(), random.Random(1)

    def contents():
        with archive.opening(backup) as (file, manifest):
            archive.verify(file)
            return manifest, [list(archive.read_rows(file, table)) for table in manifest.tables]

    sound, refused = contents(), 0
    for place in chance.sample(range(len(whole)), 100):
        flipped = whole[:place] + bytes([whole[place] ^ 1 << chance.randrange(8)]) + whole[place + 1 :]
        for damaged in (flipped, whole[:place]):
            backup.write_bytes(damaged)
            try:
                assert contents() == sound
            except CommandError:
                refused += 1
    assert refused > 130


def without_projects(manifest, members):
    manifest["tables"] = [table for table in manifest["tables"] if table["name"] != "specimens_project"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest, _: manifest["migrations"].append(["specimens", "9999_next"]), "later release"),
        (without_projects, "refuses a row"),
    ],
)
def test_a_refused_restore_changes_nothing(backup, change, message):
    rewritten(backup, change)
    before = everything()
    with pytest.raises(CommandError, match=message):
        labsys("restore", backup, "--replace")
    assert everything() == before


def test_a_deleted_records_id_is_not_given_again(manager, project, tmp_path):
    gone = records.save(user=manager, record=Project(code="GONE", name="Gone"))
    gone_id = gone.pk
    records.delete(user=manager, record=gone)
    labsys("backup", tmp_path / "lab.zip")
    labsys("restore", tmp_path / "lab.zip", "--replace")
    assert records.save(user=manager, record=Project(code="NEW", name="New")).pk == gone_id + 1
