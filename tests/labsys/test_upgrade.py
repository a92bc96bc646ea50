"""What a lab stored with a release opens, whole, today."""

import json
import lzma
from base64 import b64decode
from importlib.metadata import version
from pathlib import Path
from zipfile import ZipFile

import psycopg
import pytest

from specimens.models.samples import Sample
from tests.processes import wait_until

RELEASED = Path(__file__).with_name("format-1")
BACKUP = RELEASED / "backup.zip"
# An upgrade may raise this, so that workers calculate afresh what follows from the records.
DERIVED_COLUMNS = {"specimens_specimen": {"data_version"}}


def rows_in(backup):
    """Each table's rows by their primary key."""
    with ZipFile(backup) as archive:
        return {
            table["name"]: {
                row[table["columns"].index(key_of(table))]: dict(zip(table["columns"], row, strict=True))
                for batch in archive.read(f"{table['name']}.jsonl").splitlines()
                for row in json.loads(batch)
            }
            for table in json.loads(archive.read("manifest.json"))["tables"]
        }


def key_of(table):
    return next((name for name in ("history_id", "id") if name in table["columns"]), table["columns"][0])


def same(old, new):
    """The two databases space and order JSON differently."""
    is_json = isinstance(old, str) and old.startswith(("{", "["))
    return old == new or (is_json and json.loads(old) == json.loads(new))


def assert_nothing_changed(lab):
    lab.run("migrate", "--check", "--skip-checks")
    lab.run("backup", "upgraded.zip")
    upgraded, released = rows_in(lab.folder / "upgraded.zip"), rows_in(BACKUP)
    assert len(released["specimens_historicalspecimen"]) > 30
    changed = [
        (table, key, column, value, upgraded[table][key][column])
        for table, rows in released.items()
        for key, row in rows.items()
        for column, value in row.items()
        if column not in DERIVED_COLUMNS.get(table, ()) and not same(value, upgraded[table][key][column])
    ]
    assert not changed
    for its_set in upgraded["specimens_specimenset"].values():
        sample = upgraded["specimens_sample"][its_set["sample_id"]]
        assert all(sample[name] == its_set[name] for name in Sample.SHARED)


def unpack_on_sqlite(lab):
    (lab.folder / "lab").mkdir()
    database = lzma.decompress((RELEASED / "lab.sqlite3.xz").read_bytes())
    (lab.folder / "lab" / "lab.sqlite3").write_bytes(database)


def test_a_lab_on_postgresql_keeps_every_row(new_lab, servers):
    new_lab.env |= servers.environment
    with psycopg.connect(new_lab.env["DATABASE_URL"]) as connection:
        connection.execute(lzma.decompress((RELEASED / "postgresql.sql.xz").read_bytes()))
    new_lab.run("prepare")
    assert_nothing_changed(new_lab)


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_backup_keeps_every_row(new_lab, database, request):
    if database == "postgresql":
        new_lab.env |= request.getfixturevalue("servers").environment
    new_lab.run("restore", BACKUP)
    assert_nothing_changed(new_lab)


def test_a_lab_on_sqlite_keeps_every_row_and_goes_on_working(new_lab):
    unpack_on_sqlite(new_lab)
    new_lab.run("prepare")
    assert_nothing_changed(new_lab)

    (span,) = rows_in(new_lab.folder / "upgraded.zip")["specimens_loggedspan"].values()
    released = rows_in(BACKUP)
    times = sorted(one["observed_at"] for one in released["specimens_climatereading"].values())
    assert [span["first_at"], span["last_at"]] == times
    new_lab.up()
    api = new_lab.api("manager")
    (pinned,) = (one for one in released["predictions_modelversion"].values() if one["pinned"])
    reading = {"specimen": "S1", "observed_at": "2027-01-01T12:00:00Z", "deformation_mm": 1.53}
    assert api.post("readings/", json=reading).status_code == 201
    # A newer model may stand in until the pinned one is rebuilt.
    wait_until(lambda: api.fresh_forecast(api.specimen_id("S1"))["model_version"] == pinned["number"])
    rebuilt = api.get(f"models/{pinned['id']}/").json()
    assert rebuilt["libraries"]["labsys"] == version("labsys") != json.loads(pinned["libraries"])["labsys"]

    for specimen_id in released["predictions_forecast"]:
        set_id, forecast = (
            released["specimens_specimen"][specimen_id]["set_id"],
            api.fresh_forecast(specimen_id),
        )
        offered = api.get(f"sets/{set_id}/creep-result/").json()["on_offer"]
        assert forecast["reportable_years"] == (offered and offered["years"])
        assert "upgrade" not in str(forecast["horizons"])

    issued = [report for report in released["labsys_report"].values() if report["approved_at"]]
    assert len(issued) == 5
    for report in issued:
        parts = [
            one for one in released["specimens_filepart"].values() if one["file_id"] == report["file_id"]
        ]
        pdf = b"".join(b64decode(part["content"]["base64"]) for part in parts)
        assert pdf.startswith(b"%PDF")
        assert api.get(f"reports/{report['id']}/pdf/").content == pdf
