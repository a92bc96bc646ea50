"""Which lab a command acts on while there is only the demo."""

import os

import pytest

from labsys import cli, datadir


@pytest.fixture(autouse=True)
def only_demo(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {"LABSYS_DATA_DIR": str(tmp_path)})
    (tmp_path / "demo").mkdir()
    (tmp_path / "demo" / datadir.DATABASE_NAME).touch()


def test_an_import_is_refused_and_says_what_to_do(monkeypatch):
    monkeypatch.setattr("sys.argv", ["labsys", "import_specimens", "real.csv"])
    with pytest.raises(SystemExit, match=r"nothing was imported.*labsys up.*LABSYS_DEMO=1"):
        cli.main()


def test_an_import_that_asks_for_the_demo_gets_it():
    os.environ["LABSYS_DEMO"] = "1"
    cli.choose_lab(["import_specimens", "trial.csv"])
    assert datadir.is_demo()


@pytest.mark.parametrize("arguments", [["token", "admin"], ["import_specimens", "--help"]])
def test_other_commands_use_the_demo(arguments):
    cli.choose_lab(arguments)
    assert datadir.is_demo()


def test_an_import_goes_to_the_real_lab_once_there_is_one(tmp_path):
    (tmp_path / datadir.DATABASE_NAME).touch()
    cli.choose_lab(["import_specimens", "real.csv"])
    assert not datadir.is_demo()
