import re
import runpy
from pathlib import Path

from django.contrib.staticfiles import finders
from django.core.management import call_command

from specimens.services import tokens
from tests.making import make_test

EXAMPLES = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/api.md").read_text(), re.S)


def test_the_schema_is_valid_and_has_no_warnings(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yml")
    assert "/api/v1/readings/:" in (tmp_path / "schema.yml").read_text()


def test_the_reference_is_for_those_signed_in_and_needs_no_internet(client, customer, web):
    assert client.get("/api/v1/schema/").status_code == 401
    assert client.get("/api/v1/docs/").status_code == 302
    assert web(customer).get("/api/v1/schema/").json()["info"]["title"] == "labsys"
    loaded = re.findall(r'(?:src|href)="([^"]+)"', web(customer).get("/api/v1/docs/").text)
    assert loaded
    assert all(finders.find(url.removeprefix("/static/")) for url in loaded)


def test_the_examples_run(live_server, project, technician, monkeypatch, tmp_path, capsys):
    make_test(project, "SIM-EPS-20-1", {1: 0.4})
    monkeypatch.setenv("LABSYS_URL", live_server.url)
    monkeypatch.setenv("LABSYS_TOKEN", tokens.issue(user=technician))
    printed = []
    for example in EXAMPLES:
        (tmp_path / "example.py").write_text(example)
        runpy.run_path(str(tmp_path / "example.py"))
        printed.append(capsys.readouterr().out)
    logged, fetched, listed = printed
    assert logged.strip() in EXAMPLES[0]
    assert fetched.split()[-3:] == ["SIM-EPS-20-1", "3", "0.62"]
    assert "SIM-EPS-20-1,29.8" in listed
