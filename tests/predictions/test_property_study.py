import pytest
import vl_convert
from django.urls import reverse

from predictions import tasks
from predictions.charts import study as study_charts
from predictions.jobs import property_training
from predictions.models.properties import PropertyStudy
from predictions.science.mixes import comparison, explanations, forest_tuning
from specimens.models.jobs import Job, Queue
from specimens.services import records
from tests.making import run_jobs, work
from tests.predictions.mix_lab import cast_mix, crush, current, specimens_of, strength, trained
from tests.specimens.mixing import ingredient


@pytest.fixture
def address(db):
    return reverse("admin:property_study", args=[strength().pk])


@pytest.fixture(autouse=True)
def small_study(monkeypatch):
    """The science has its own tests, on every model."""
    monkeypatch.setattr(comparison, "PAPER_MODELS", {"linear": comparison.PAPER_MODELS["linear"]})
    monkeypatch.setattr(explanations, "EXPLAINED_ROWS", 3)
    monkeypatch.setattr(forest_tuning, "POPULATIONS", (20,))


def test_a_study_leads_with_its_summary_draws_and_goes_out_of_date(project, manager, web, api, address):
    trained(project)
    sand = ingredient("Sand")
    sand.name = 'Sand "<b>"]'
    records.save(user=manager, record=sand)
    client = web(manager)
    assert "Cancel" in client.post(address, follow=True).text
    work()
    assert client.get(address, headers={"HX-Request": "true"})["HX-Refresh"]
    page = client.get(address).text
    assert page.index("typically off by") < page.index("Shapiro")
    assert "out of date" not in page
    assert "<b>&quot;" not in page
    for name in [*study_charts.OF_STUDY, *study_charts.OF_MODEL, "convergence"]:
        assert f"{address}{name}/" in page
        spec = client.get(f"{address}{name}/", {"model": "linear", "reading": "max_depth"}).json()
        assert "role-mark" in vl_convert.vegalite_to_svg(spec)
    assert client.get(f"{address}scatter/", {"model": "none"}).status_code == 404

    crush(specimens_of(cast_mix(project, 30))[0], 11)
    assert "out of date" in client.get(address).text
    answer = api(manager).get(f"/api/v1/property-studies/{strength().pk}/").json()
    assert (answer["stale"], answer["content"]["row_count"]) == (True, 20)


def test_a_study_lets_a_training_go_first_and_can_be_cancelled(project, manager, web, address, monkeypatch):
    trained(project)
    client, run_urgent = web(manager), property_training.run_urgent

    def meanwhile(kind):
        tasks.train_property.enqueue(strength().pk)
        run_urgent(kind)
        assert tasks.study_property.latest(strength().pk).state == Job.State.RUNNING
        client.post(address, {"cancel": ""})

    monkeypatch.setattr(property_training, "GIVE_WAY_EVERY_S", 0)
    monkeypatch.setattr(property_training, "run_urgent", meanwhile)
    client.post(address)
    work()
    assert current().number == 2
    assert tasks.study_property.latest(strength().pk).state == Job.State.CANCELLED
    assert not PropertyStudy.objects.exists()


def test_a_study_without_results_says_what_it_needs(manager, web, address):
    tasks.study_property.enqueue(strength().pk)
    run_jobs(Queue.LONG)
    assert "needs results of 5 mixes; there are 0" in web(manager).get(address).text
