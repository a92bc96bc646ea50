import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from specimens.jobqueue import kinds, scheduling
from specimens.models.files import StoredFile
from specimens.models.imports import Contents, Import, Mapping
from specimens.models.people import User
from specimens.models.readings import Reading
from specimens.tables import limits
from specimens.tasks import import_small
from tests.making import make_test
from tests.specimens.importing.bringing import act, command, counts, imported, previewed, settled, work
from tests.specimens.tables.test_reader import xlsx

LOGGER = "Probe\tLaufzeit\tWeg\tSoll\nA\t{}\t1500\t7\n"


@pytest.fixture(autouse=True)
def test(project):
    return make_test(project)


def as_shown(client, record):
    form = client.get(record.get_absolute_url()).context["forms"]["change"]
    return {field.name: field.value() or "" for field in form}


def test_pasted_cells_are_explained_once_and_the_mapping_reads_the_next_file(
    web, technician, administrator, tmp_path
):
    client = web(technician)
    client.post("/admin/import/", {"kind": "readings", "cells": LOGGER.format(24)})
    record = act(client, settled(Import.objects.get()), "answer", choice="Laufzeit")
    changes = {"unit_1": "h", "meaning_2": "deformation", "unit_2": "µm", "meaning_3": "leave_out"}
    record = act(client, record, "change", **as_shown(client, record) | changes)
    assert "deformation 1.50 mm" in client.get(record.get_absolute_url()).text
    answers = record.answers
    assert act(client, record, "change", **as_shown(client, record)).answers == answers
    act(client, act(client, record, "confirm"), "mapping", name="Logger")
    assert (Reading.objects.get().elapsed_days, Reading.objects.get().deformation_mm) == (1, 1.5)

    file = SimpleUploadedFile("next.txt", LOGGER.format(48).encode())
    client.post("/admin/import/", {"kind": "readings", "file": file, "mapping": Mapping.objects.get().pk})
    assert counts(settled(Import.objects.first())) == {"new": 1}
    (tmp_path / "third.txt").write_text(LOGGER.format(72))
    assert command("import_readings", tmp_path / "third.txt", "--mapping", "Logger").startswith("1 new")


def test_a_void_needs_a_reason_and_the_specimen_names_its_file(web, technician, test):
    client, record = web(technician), imported(technician, "readings", "days,A (mm)\n1,3\n")
    assert record.get_absolute_url() in client.get(test.get_absolute_url()).text
    for reason, state in ((" ", "done"), ("Twice", "void")):
        client.post(f"{record.get_absolute_url()}void/", {"version": record.version, "reason": reason})
        assert settled(record).state == state
    assert (
        b"".join(client.get(f"{record.get_absolute_url()}file/").streaming_content) == b"days,A (mm)\n1,3\n"
    )


def test_a_cancelled_job_is_shown_and_can_be_tried_again(web, technician):
    client = web(technician)
    client.post("/admin/import/", {"kind": "readings", "cells": "days,A (mm)\n1,3\n"})
    scheduling.enqueue_owed(import_small)
    kinds.cancel(import_small.latest((record := Import.objects.get()).pk))
    assert "was cancelled" in client.get(settled(record).get_absolute_url()).text
    assert act(client, record, "retry").state == "ready"


def test_a_files_text_stays_text(web, technician):
    record = previewed(technician, "readings", "days,<b>x (mm)\n1,3\n")
    assert "<b>x" not in web(technician).get(record.get_absolute_url()).text


def test_only_the_uploader_and_managers_see_an_import(web, api, technician, manager, customer, project):
    record = previewed(technician, "readings", "days,A (mm)\n1,3\n")
    project.members.add(colleague := User.objects.create_user("colleague", role="technician"))
    for user, status in ((technician, 200), (manager, 200), (colleague, 404), (customer, 403)):
        for end in ("", "file/"):
            assert web(user).get(record.get_absolute_url() + end).status_code == status
            assert api(user).get(f"/api/v1/imports/{record.pk}/{end}").status_code == status
    assert "file.csv" not in web(colleague).get("/admin/import/").text
    assert api(colleague).post(f"/api/v1/imports/{record.pk}/confirm/", {"version": 1}).status_code == 404


def test_each_sample_can_be_downloaded(web, technician):
    client = web(technician)
    for kind in Contents.values:
        assert f"samples/{kind}.csv" in client.get("/admin/import/").text
        assert b"".join(client.get(f"/admin/import/samples/{kind}.csv").streaming_content).count(b"\n") > 2


def test_the_api_takes_the_same_steps(api, technician):
    client, file = api(technician), SimpleUploadedFile("a.csv", b"days,A\n1,3\n")
    sent = client.post("/api/v1/imports/", {"kind": "readings", "file": file}, format="multipart")
    url = f"/api/v1/imports/{sent.json()['id']}/"

    def step(name, **body):
        work()
        return client.post(
            f"{url}{name}/", {"version": client.get(url).json()["version"], **body}
        ).status_code

    assert step("confirm") == 409
    assert client.get(url).json()["preview"]["question"]["option"] == "values"
    assert step("answer", answers=[{"option": "values", "choice": "furlongs"}]) == 400
    assert step("answer", answers=[{"option": "values", "choice": "deformation-mm"}]) == 202
    assert step("confirm", version=1) == 409
    assert step("confirm") == 202
    assert step("void", reason="A trial") == 202
    assert client.get(f"{url}rows/").json()[0]["first_id"] == Reading.objects.get().pk
    assert client.delete(url).status_code == 409


@pytest.mark.parametrize(
    ("limit", "content", "message"),
    [("MAX_BYTES", b"days,A\n1,3\n", "larger than"), ("MAX_UNPACKED_BYTES", xlsx(Data=[[1]]), "unpacks to")],
    ids=["size", "unpacked"],
)
def test_a_file_past_a_limit_is_refused_at_the_upload(
    web, api, technician, monkeypatch, limit, content, message
):
    monkeypatch.setattr(limits, limit, 5)
    page = web(technician).post(
        "/admin/import/", {"kind": "readings", "file": SimpleUploadedFile("a", content)}
    )
    sent = api(technician).post(
        "/api/v1/imports/", {"kind": "readings", "file": SimpleUploadedFile("a", content)}, format="multipart"
    )
    assert message in page.text
    assert (sent.status_code, message in sent.text) == (400, True)
    assert not StoredFile.objects.exists()


def test_too_many_rows_are_refused_in_the_preview(technician, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 2)
    record = previewed(technician, "readings", "days,A (mm)\n1,3\n2,3\n")
    assert "more than 2 rows" in record.preview["lines"]["wrong"][0]["message"]


@pytest.mark.parametrize("url", ["/admin/import/", "/api/v1/imports/"])
def test_an_oversized_request_is_refused_unread(client, url):
    answer = client.post(url, "x", content_type="text/plain", CONTENT_LENGTH=str(300 * 10**6))
    assert (answer.status_code, "larger than 200 MB" in answer.text) == (413, True)
