import pytest
import segno
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from specimens.models.notes import Note
from specimens.models.people import User
from specimens.services import files, notes
from specimens.web.downloads import download
from tests.making import make_set, make_test

SCRIPT = b"<script>alert(1)</script>"
JPEG, PNG = b"\xff\xd8\xff" + SCRIPT, b"\x89PNG\r\n\x1a\n"


@pytest.fixture
def specimen(project):
    return make_set(project).specimens.get()


@pytest.fixture
def add(web, technician, specimen):
    return lambda **data: web(technician).post(reverse("admin:add_note", args=[specimen.pk]), data)


def test_a_note_and_its_photo_are_stored_once_and_shown_only_to_the_project(
    web, technician, customer, specimen, add
):
    for _ in range(2):
        photo = SimpleUploadedFile("Łódź.JPG", JPEG, "text/html")
        add(text="<b>Crack", photo=photo, shared="on", csrfmiddlewaretoken="one form")
    note = Note.objects.get()
    url = reverse("admin:note_photo", args=[note.pk])

    assert "&lt;b&gt;Crack" in web(customer).get(specimen.get_absolute_url()).text
    photo = web(customer).get(url)
    assert (photo["Content-Type"], photo["X-Content-Type-Options"]) == ("image/jpeg", "nosniff")
    assert photo.getvalue() == JPEG
    assert web(User.objects.create_user("outsider")).get(url).status_code == 404

    web(technician).post(reverse("admin:withdraw_note", args=[note.pk]), {"reason": "Wrong specimen"})
    assert "Crack" not in web(customer).get(specimen.get_absolute_url()).text
    assert web(customer).get(url).status_code == 404


def test_two_photos_of_one_size_are_both_stored(api, technician, specimen, add):
    for last in (b"1", b"2"):
        add(photo=SimpleUploadedFile("image.png", PNG + last), csrfmiddlewaretoken="one form")
        data = {"specimen": specimen.pk, "photo": SimpleUploadedFile("image.png", PNG + last)}
        api(technician).post("/api/v1/notes/", data, format="multipart")
    assert [b"".join(note.photo.stream())[-1:] for note in Note.objects.all()] == [b"2", b"2", b"1", b"1"]


def test_a_note_is_internal_until_it_is_shared(web, api, technician, customer, specimen, add):
    add(text="Crack", photo=SimpleUploadedFile("a.png", PNG))
    note = Note.objects.get()

    def seen():
        return [
            "Crack" in web(customer).get(specimen.get_absolute_url()).text,
            web(customer).get(reverse("admin:note_photo", args=[note.pk])).status_code == 200,
            "Crack" in api(customer).get("/api/v1/notes/").text,
            api(customer).get(f"/api/v1/notes/{note.pk}/photo/").status_code == 200,
        ]

    assert not any(seen())
    web(technician).post(reverse("admin:share_note", args=[note.pk]), {"shared": "yes"})
    assert all(seen())
    assert (
        api(technician).post(f"/api/v1/notes/{note.pk}/share/", {"shared": False}).json()["shared"] is False
    )
    assert not any(seen())


@pytest.mark.parametrize(
    ("name", "size", "cause"),
    [("a.svg", 9, "JPEG, PNG"), ("a.jpg", 9, "holds none"), ("a.png", 2**20 + 1, "up to 1 MB")],
)
def test_what_is_no_photo_or_too_large_is_refused_and_the_text_kept(monkeypatch, add, name, size, cause):
    monkeypatch.setattr(notes, "MAX_PHOTO_MB", 1)
    page = add(text="Crack", photo=SimpleUploadedFile(name, b"text" if size < 99 else PNG + bytes(size))).text

    assert cause in page
    assert "Crack" in page
    assert not Note.objects.exists()


@pytest.mark.parametrize("name", ["page.html", "drawing.svg", 'odd".name'])
def test_a_file_that_could_run_is_only_ever_saved(manager, name):
    sent = download(
        files.store(user=manager, project=None, file=SimpleUploadedFile(name, SCRIPT)), inline=True
    )
    assert sent["Content-Type"] == "application/octet-stream"
    assert sent["Content-Disposition"].startswith("attachment")


def test_notes_through_the_api(api, technician, customer, specimen):
    data = {"specimen": specimen.pk, "photo": SimpleUploadedFile("a.png", PNG), "shared": True}
    note = api(technician).post("/api/v1/notes/", data, format="multipart").json()
    plain = api(technician).post("/api/v1/notes/", {"specimen": specimen.pk, "text": "Crack"}).json()

    assert (note["photo_name"], plain["photo_name"]) == ("a.png", None)
    assert api(customer).get(f"/api/v1/notes/{note['id']}/photo/").getvalue() == PNG
    assert api(technician).post("/api/v1/notes/", {"specimen": specimen.pk}).status_code == 400
    assert api(customer).post(f"/api/v1/notes/{note['id']}/withdraw/", {"reason": "x"}).status_code == 403


def test_a_label_leads_to_the_entry_form_once_the_test_runs(settings, web, technician, customer, project):
    settings.SITE_URL = "http://lab.example"
    planned, running = make_set(project, ["<b>x", "Y"]), make_test(project).specimen
    sheet = web(technician).get(reverse("admin:set_labels", args=[planned.pk])).text
    assert (sheet.count('class="segno"'), sheet.count("&lt;b&gt;x")) == (2, 1)

    code = segno.make(f"http://lab.example/admin/s/{running.pk}/", error="m", micro=False)
    assert (
        code.svg_inline(omitsize=True)
        in web(technician).get(reverse("admin:specimen_label", args=[running.pk])).text
    )
    assert web(technician).get(f"/admin/s/{running.pk}/").url == reverse(
        "admin:log_reading", args=[running.pk]
    )
    for user, specimen in [(customer, running), (technician, planned.specimens.first())]:
        assert web(user).get(f"/admin/s/{specimen.pk}/").url == specimen.get_absolute_url()
