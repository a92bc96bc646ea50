"""A folder that cannot hold a lab, or holds one that is running."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from django.db import OperationalError

from labsys import cli, datadir
from tests.processes import Lab, free_port

NOBODY = 65534
pytestmark = pytest.mark.skipif(os.name != "posix", reason="it sets POSIX file modes")


@contextmanager
def without_privileges():
    """Root may write anywhere."""
    if os.getuid():
        yield
        return
    os.setresuid(NOBODY, NOBODY, 0)
    try:
        yield
    finally:
        os.setresuid(0, 0, 0)


@pytest.fixture
def folder(monkeypatch):
    with tempfile.TemporaryDirectory() as name:
        monkeypatch.setattr(os, "environ", {"LABSYS_DATA_DIR": name})
        yield Path(name)


@pytest.mark.parametrize("mode", [0o555, 0o000])
@pytest.mark.parametrize("command", ["up", "token"])
def test_a_read_only_folder_is_named_as_the_cause(folder, mode, command, monkeypatch):
    def open_the_database():
        raise OperationalError("unable to open database file")

    monkeypatch.setattr(cli, "execute_from_command_line", open_the_database)
    monkeypatch.setattr("sys.argv", ["labsys", command])
    folder.chmod(mode)
    with without_privileges(), pytest.raises(SystemExit, match="cannot be written: Permission denied"):
        cli.main()


def test_a_read_only_database_stops_the_start(folder):
    folder.chmod(0o777)
    (folder / datadir.DATABASE_NAME).touch(0o444)
    with without_privileges(), pytest.raises(SystemExit, match=r"lab\.sqlite3 is read-only"):
        cli.choose_lab(["up"])


def test_a_second_start_on_one_folder_is_refused(demo_lab):
    second = demo_lab.run("up", "--demo", "--port", free_port(), check=False)
    assert second.returncode == 1
    assert "is running already" in second.stderr


def test_a_folders_name_is_printed_whatever_the_code_page(tmp_path):
    (tmp_path / "Łódź").touch()
    lab = Lab(tmp_path)
    lab.env |= {"LABSYS_DATA_DIR": str(tmp_path / "Łódź"), "PYTHONIOENCODING": "cp1252"}
    assert "Łódź cannot be written" in lab.run("up", check=False).stderr
