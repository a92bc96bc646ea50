"""A repeat is known by the key of its form or request, and never by equal values."""

import pytest
from django.urls import reverse
from django.utils import timezone

from specimens.models.properties import Property
from specimens.models.results import Result
from specimens.models.specimens import SpecimenSet
from tests.specimens.breaking.cases import cast, crush, save, shown_in, text_of, upload

RESULTS = "/api/v1/results/"


def opened(client, url):
    """What a browser would send from the page, its CSRF token included."""
    context = client.get(url).context
    return shown_in(context["form"]) | {"csrfmiddlewaretoken": str(context["csrf_token"])}


def keyed(key):
    return {"headers": {"Idempotency-Key": key}}


@pytest.fixture
def pull(project):
    field, now = cast(project, "pull_off", [None])[0], timezone.now().isoformat()
    return {"specimen": field.code, "kind": "pull_off", "tested_at": now, "inputs": {"force_kn": 3.2}}


@pytest.mark.parametrize(("kind", "name"), [("pull_off", "force_kn"), ("slump", "value")])
def test_an_equal_result_on_a_second_form_counts_and_a_double_click_does_not(
    web, technician, project, kind, name
):
    save(Property(name="Slump", unit="mm"))
    client, specimen = web(technician), cast(project, kind, [None])[0]
    url = reverse("admin:enter_results", args=[specimen.set_id, kind])
    typed = {"tested_at": opened(client, url)["tested_at"], f"{specimen.pk}-1-{name}": "3.2"}
    for count in (1, 2):
        form = opened(client, url) | typed
        client.post(url, form)
        assert "sent twice" in text_of(client.post(url, form, follow=True))
        assert Result.objects.count() == count


@pytest.mark.parametrize(("action", "count"), [("void", 1), ("correct", 2)])
def test_a_double_click_amends_once_and_ends_on_the_result(web, technician, project, action, count):
    client, result = web(technician), crush(technician, cast(project)[0], 11.4)
    url = reverse(f"admin:{action}_result", args=[result.pk])
    form = opened(client, url) | {"peak_force_kn": "11.9", "reason": "Misread"}
    first, second = client.post(url, form), client.post(url, form)
    assert first.url == second.url == Result.objects.latest("pk").get_absolute_url()
    assert Result.objects.count() == count


def test_the_api_repeats_its_answer_to_a_key_and_stores_an_equal_pull_under_another(api, technician, pull):
    client = api(technician)
    first, again, other = (client.post(RESULTS, pull, **keyed(key)) for key in "aab")
    assert (again.status_code, again.json()) == (201, first.json())
    assert ["Idempotent-Replayed" in one for one in (first, again, other)] == [False, True, False]
    assert list(Result.objects.order_by("pk").values_list("number", flat=True)) == [1, 2]


def test_an_equal_pull_without_a_key_is_neither_dropped_nor_doubled(api, technician, pull):
    client = api(technician)
    assert client.post(RESULTS, pull).status_code == 201
    refused = client.post(RESULTS, [pull | {"inputs": {"force_kn": 4}}, pull])
    assert (refused.status_code, Result.objects.count()) == (409, 1)
    assert "Idempotency-Key" in refused.json()["detail"]


def test_a_key_is_one_persons_for_one_request_that_was_stored(api, technician, manager, pull):
    client = api(technician)
    assert client.post(RESULTS, pull | {"inputs": {}}, **keyed("a")).status_code == 400
    assert client.post(RESULTS, pull, **keyed("a")).status_code == 201
    assert client.post(RESULTS, pull | {"note": "Second"}, **keyed("a")).status_code == 422
    assert api(manager).post(RESULTS, pull, **keyed("a")).status_code == 201
    assert client.post(RESULTS, pull, **keyed("a" * 256)).status_code == 400
    assert Result.objects.count() == 2


def test_a_key_tells_files_apart_by_their_content(api, technician, project):
    client = api(technician)
    sent = {"specimen": cast(project)[0].code, "kind": "compression", "tested_at": timezone.now().isoformat()}
    files = [upload(f"Load (kN)\n0\n{peak}\n3\n") for peak in (9, 9, 8)]
    answers = [client.post(RESULTS, sent | {"file": one}, format="multipart", **keyed("a")) for one in files]
    assert [one.status_code for one in answers] == [201, 201, 422]
    assert Result.objects.get().file.read() == b"Load (kN)\n0\n9\n3\n"


def test_every_post_takes_a_key(api, technician, project):
    client, like = api(technician), cast(project)[0].set
    tests = [{"kind": "pull_off", "ages_days": [7]}]
    sent = {"project": project.pk, "mix": like.mix_id, "cast_at": like.cast_at.isoformat(), "tests": tests}
    assert [client.post("/api/v1/sets/cast/", sent, **keyed("a")).status_code for _ in "12"] == [201, 201]
    assert SpecimenSet.objects.count() == 2

    paths = client.get("/api/v1/schema/").json()["paths"].values()
    posts = [path["post"] for path in paths if "post" in path]
    assert all("Idempotency-Key" in [one["name"] for one in post["parameters"]] for post in posts)
