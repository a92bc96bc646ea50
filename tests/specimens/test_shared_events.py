"""One event for a whole set, or for several tests."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from specimens.models.creep import CreepTest
from specimens.models.events import CreepEvent
from specimens.services import sets
from tests.making import make_set, make_test


@pytest.fixture
def its_set(manager, project):
    """A and B are running, and C has not started."""
    made = make_set(project, "ABC")
    for days, test in zip((10, 2), CreepTest.objects.all(), strict=False):
        sets.start(user=manager, test=test, loaded_at=timezone.now() - timedelta(days=days))
    return made


def states():
    return list(CreepTest.objects.values_list("state", flat=True))


def test_the_ticked_tests_are_ended_at_once(its_set, project, other_project, technician, web):
    make_test(project, "D"), make_test(other_project, "SECRET-1")
    client, tests = web(technician), list(CreepTest.objects.all())
    page = reverse("admin:record_events", args=["end"])
    assert page in client.get(reverse("admin:specimens_specimen_changelist")).content.decode()
    page += "?" + "&".join(f"specimen={test.specimen_id}" for test in tests)
    assert [test.specimen.code for test in client.get(page).context["form"].initial["tests"]] == [
        "A",
        "B",
        "D",
    ]
    assert client.post(page, {"tests": [tests[4].pk], "why": "Done"}).context["form"].errors
    client.post(page, {"tests": [tests[0].pk, tests[3].pk], "why": "Done"})
    assert states() == ["ended", "running", "planned", "ended", "running"]


def test_a_sets_event_is_stored_for_all_of_its_tests_or_for_none(its_set, technician, web):
    client, page = web(technician), f"{reverse('admin:record_events', args=['load_change'])}?set={its_set.pk}"
    assert page in client.get(its_set.get_absolute_url()).content.decode()
    tests = CreepTest.objects.exclude(loaded_at=None).values_list("pk", flat=True)
    sent = {"tests": list(tests), "load": "20", "unit": "stress_kpa", "why": "Second stage"}
    too_early = (timezone.localtime() - timedelta(days=5)).isoformat()
    assert (
        "This is before B was loaded" in client.post(page, sent | {"happened_at": too_early}).content.decode()
    )
    assert not CreepEvent.objects.exists()
    client.post(page, sent)
    assert [event.load_level.stress_kpa for event in CreepEvent.objects.all()] == [20, 20]


def test_the_api_records_an_event_for_a_set_or_for_tests(its_set, other_project, technician, api):
    rest, event = (
        api(technician),
        {"kind": "unloading", "happened_at": timezone.now().isoformat(), "why": "Done"},
    )

    def post(**more):
        return rest.post("/api/v1/events/several/", event | more, format="json")

    first, retry = post(set=its_set.pk), post(set=its_set.pk)
    assert (first.status_code, len(first.json()), retry.json()) == (201, 2, first.json())
    a, _, c = CreepTest.objects.values_list("pk", flat=True)
    assert "has not been started" in post(kind="end", tests=[a, c]).content.decode()
    assert post(kind="end", tests=[a]).status_code == 201
    assert states() == ["ended", "recovering", "planned"]
    secret = make_test(other_project, "SECRET-1")
    refused = [
        post(tests=[secret.pk]),
        post(set=secret.specimen.set_id),
        post(),
        post(kind="rezero", tests=[a]),
    ]
    assert {answer.status_code for answer in refused} == {400}
