from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from specimens.models.properties import Property
from specimens.models.results import Result
from tests.making import work
from tests.specimens.breaking.cases import cast, crush, record, text_of, upload

RESULTS = "/api/v1/results/"
LIST = reverse("admin:specimens_result_changelist")


def test_the_api_records_a_batch_once_corrects_and_sums_up(api, technician, project):
    client, specimens, now = api(technician), cast(project), timezone.now().isoformat()
    sent = [
        {"specimen": one.code, "kind": "compression", "tested_at": now, "inputs": {"peak_force_kn": kn}}
        for one, kn in zip(specimens, [11.4, 11.9, 19.1], strict=True)
    ]
    refused = client.post(RESULTS, [sent[0], sent[1] | {"inputs": {"peak_force_kn": True}}], format="json")
    assert list(refused.json()["1"]) == ["peak_force_kn"]
    stored = client.post(RESULTS, sent, format="json")
    assert (stored.status_code, client.post(RESULTS, sent, format="json").status_code) == (201, 200)

    url, change = (
        f"{RESULTS}{stored.json()[2]['id']}/",
        {"inputs": {"peak_force_kn": 9.1}, "reason": "Misread"},
    )
    assert client.post(f"{url}correct/", change, format="json").status_code == 201
    assert client.post(f"{url}void/", {"reason": "Late"}, format="json").status_code == 409
    assert [one["reported"] for one in client.get("/api/v1/measurements/").json()["results"]] == [
        "5.8",
        "6.0",
        "4.6",
    ]

    limits = {"set": specimens[0].set_id, "property": Property.objects.get(key="compressive_strength").pk}
    for age in (28, 90):
        assert (
            client.post(
                "/api/v1/specifications/", limits | {"min_single": 5, "age_days": age}, format="json"
            ).status_code
            == 201
        )
    tested, untested = client.get(f"/api/v1/sets/{specimens[0].set_id}/figures/").json()
    assert (tested["count"], round(tested["range_pct"]), tested["verdict"]["passed"]) == (3, 26, False)
    assert (untested["count"], untested["mean"], untested["verdict"]["passed"]) == (0, None, None)


def test_the_api_takes_a_file_and_the_answer_to_its_question(api, technician, project):
    client = api(technician)
    sent = {"specimen": cast(project)[0].code, "kind": "compression", "tested_at": timezone.now().isoformat()}
    stored = client.post(RESULTS, sent | {"file": upload("Load\n0\n11.4\n3\n")}, format="multipart")
    url = f"{RESULTS}{stored.json()['id']}/"
    work()
    assert "kN" in client.get(url).json()["question"]["choices"]
    assert client.post(f"{url}answer/", {"choice": "miles"}, format="json").status_code == 400
    client.post(f"{url}answer/", {"choice": "kN"}, format="json")
    work()
    assert round(client.get(url).json()["outcome"]["values"]["compressive_strength"], 1) == 5.8
    assert client.get(f"{url}file/").getvalue().startswith(b"Load")


def test_a_client_reads_only_their_own_results(web, api, manager, customer, project, other_project):
    own = crush(manager, cast(project, simulated=True)[0], 11.4, note="<b>x")
    secret = record(manager, cast(other_project)[0], file=upload("Load (kN)\n0\n9\n3\n"))
    work()
    client = web(customer)
    for url in (
        LIST,
        own.get_absolute_url(),
        own.specimen.get_absolute_url(),
        own.specimen.set.get_absolute_url(),
    ):
        page = client.get(url).text
        assert ("5.8" in page, "Simulated" in page, "SECRET" in page, "<b>x" in page) == (
            True,
            True,
            False,
            False,
        )
    for name in ("result_page", "result_file"):
        assert client.get(reverse(f"admin:{name}", args=[secret.pk])).status_code == 404
    assert client.get(reverse("admin:void_result", args=[own.pk])).status_code == 403
    for url in (RESULTS, "/api/v1/measurements/"):
        assert [one["simulated"] for one in api(customer).get(url).json()["results"]] == [True]
    for url in (f"{RESULTS}{secret.pk}/file/", f"/api/v1/sets/{secret.specimen.set_id}/figures/"):
        assert api(customer).get(url).status_code == 404


def test_the_list_filters_with_a_fixed_number_of_queries(web, technician, project):
    client, counts = web(technician), []
    client.get(LIST)  # The first request also sets the lab up.
    for days_ago in (28, 29):
        for specimen in cast(project, days_ago=days_ago):
            crush(technician, specimen, 11.4)
        with CaptureQueriesContext(connection) as queries:
            client.get(LIST)
        counts.append(len(queries))
    assert counts[0] == counts[1]
    assert Result.objects.count() == 6
    for query, rows in [("status=flagged", 3), ("test=compression", 6), ("test=pull_off", 0)]:
        assert text_of(client.get(f"{LIST}?{query}")).count("5.8 MPa") == rows
