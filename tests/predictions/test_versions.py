import gc
import weakref
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from labsys.models.reports import Report
from predictions import tasks
from predictions.jobs import creep_training
from predictions.jobs import versions as loading
from predictions.models.forecasts import Forecast
from predictions.models.versions import CREEP, ModelContent, ModelDecision, ModelVersion
from predictions.science import storage
from predictions.science.creep import koo
from predictions.science.libraries import library_versions
from predictions.services import versions
from predictions.staleness.creep import THE_MODEL
from predictions.topics import CREEP_TOPIC
from specimens.jobqueue import outbox
from specimens.models.jobs import Job, Queue
from tests.making import MADE_UP_CURVE, log, make_test, run_jobs, work
from tests.predictions.creep_lab import three_products

PAGE = "/admin/models/creep/"


@pytest.fixture
def test(project):
    made = make_test(project, curve=MADE_UP_CURVE)
    work()
    return made


def start(browser, work_name="retrain"):
    return browser.post(reverse("admin:steer_work", args=[CREEP]), {"start": work_name}, follow=True).text


def retrain(browser):
    start(browser)
    work()


def steer(browser, number, action):
    url = reverse("admin:steer_version", args=[ModelVersion.objects.get(number=number).pk])
    page = browser.post(url, {"action": action}, follow=True).text
    work()
    return page


def in_use():
    return Forecast.objects.first().model.number


def test_a_pinned_model_stays_in_use_until_it_is_unpinned(web, manager, test):
    browser = web(manager)
    steer(browser, 1, "pin")
    retrain(browser)
    assert (in_use(), ModelVersion.objects.count()) == (1, 2)

    assert "Unpinned model 1" in steer(browser, 1, "unpin")
    assert in_use() == 2
    assert "is not pinned" in steer(browser, 1, "unpin")
    assert [one.made_by for one in ModelDecision.objects.all()] == [manager, manager]


def test_a_worker_lets_go_of_a_model_that_has_been_replaced(web, manager, test):
    first = weakref.ref(loading.in_use(CREEP)[1])
    assert loading.in_use(CREEP)[1] is first()
    retrain(web(manager))
    gc.collect()
    assert first() is None


def test_a_rollback_lasts_until_the_next_training_which_takes_its_settings(web, manager, test):
    browser = web(manager)
    ModelDecision.objects.create(topic=CREEP, kind="promote", settings={"n_trees": 7})
    outbox.changed(ModelVersion)
    work()
    assert (in_use(), ModelVersion.current(CREEP).settings["n_trees"]) == (2, 7)

    steer(browser, 1, "roll_back")
    assert (in_use(), ModelVersion.objects.count()) == (1, 2)
    retrain(browser)
    assert in_use() == 3
    assert ModelVersion.current(CREEP).settings == ModelVersion.objects.get(number=1).settings


def test_a_pinned_model_of_other_libraries_is_rebuilt_to_the_same_forecasts(web, manager, project):
    first, *_ = three_products(project)
    work()
    before = Forecast.objects.get(pk=first.specimen_id)
    assert before.learned
    steer(web(manager), 1, "pin")
    ModelVersion.objects.update(libraries={"scikit-learn": "0.1"})
    loading._loader.cache_clear()

    make_test(project, "new", MADE_UP_CURVE)
    work()

    after, model = Forecast.objects.get(pk=first.specimen_id), ModelVersion.current(CREEP)
    assert (model.number, model.libraries) == (1, library_versions())
    assert after.computed_at > model.rebuilt_at > before.computed_at
    assert (after.model, after.points) == (model, before.points)


def test_a_model_that_does_not_load_must_be_rebuilt_before_a_rollback(web, manager, test):
    browser = web(manager)
    retrain(browser)
    ModelVersion.objects.filter(number=1).update(fault="Damaged.")

    assert "Rebuild it first" in steer(browser, 1, "roll_back")
    assert not ModelDecision.objects.exists()
    steer(browser, 1, "rebuild")
    steer(browser, 1, "roll_back")
    assert in_use() == 1


def test_a_failed_training_keeps_the_last_model_and_says_so(web, manager, customer, test, monkeypatch):
    browser = web(manager)
    with monkeypatch.context() as patch:
        patch.setattr(storage, "dumps", lambda estimator: b"would never load")
        start(browser)
        run_jobs(Queue.LONG)

    assert ModelVersion.current(CREEP) == ModelVersion.objects.get()
    assert "Model 1 stays in use. UnreadableModelError" in browser.get(PAGE).text
    page = web(customer).get(test.get_absolute_url()).text
    assert "The last training failed" in page
    assert "UnreadableModelError" not in page
    retrain(browser)
    assert "training failed" not in browser.get(test.get_absolute_url()).text


def test_a_failed_backtest_is_shown_and_leaves_its_model_in_use(web, manager, project, monkeypatch):
    monkeypatch.setattr(creep_training, "backtest", lambda *_, **__: 1 / 0)
    make_test(project, curve=MADE_UP_CURVE)
    run_jobs(Queue.LONG)

    page = web(manager).get(PAGE).text
    assert "Model 1 is in use" in page
    assert "The backtest of model 1 failed" in page


def test_a_training_shows_its_progress_and_can_be_cancelled(web, manager, test):
    browser = web(manager)
    assert "Waiting" in start(browser)
    job = Job.objects.get(state="waiting")
    Job.objects.filter(pk=job.pk).update(state="running", progress=0.2, message="Learning from 1 curves")
    assert '<progress value="0.200"' in browser.get(PAGE).text

    browser.post(reverse("admin:steer_work", args=[CREEP]), {"cancel": job.pk})
    work()
    assert (ModelVersion.objects.count(), versions.jobs_of(CREEP_TOPIC)) == (1, [])


@pytest.mark.parametrize(("errors", "trees"), [({7: 3.0, 9: 1.0}, 9), ({7: 1.0, 9: 1.5}, 7), ({}, None)])
def test_only_settings_that_are_no_worse_are_promoted(web, manager, test, monkeypatch, errors, trees):
    first = ModelVersion.current(CREEP).settings

    def backtest(curves, settings, progress):
        error = 2.0 if settings == first else errors.get(settings["n_trees"], 2.1)
        return {"curves": 1, "overall": {"ml": {"typical_error_pct": error, "rmse": error, "coverage": 0.9}}}

    monkeypatch.setattr(creep_training, "CANDIDATES", [{"n_trees": 7}, {"n_trees": 9}])
    monkeypatch.setattr(creep_training, "backtest", backtest)
    log(test, {125: 0.38})
    start(web(manager), "search")
    work()

    model = ModelVersion.current(CREEP)
    assert ModelDecision.objects.get().kind == ("promote" if trees else "keep")
    assert model.settings == first | ({"n_trees": trees} if trees else {})
    assert (model.number, model.content.training_data[0]["values"][-1]) == (2, 0.38)


def test_each_training_is_backtested_and_the_night_adds_the_papers_models(
    web, api, manager, project, small_network, monkeypatch
):
    monkeypatch.setattr(creep_training, "CANDIDATES", [])
    monkeypatch.setattr(koo, "SEARCH_SPACES", {"knn": {}, "tree": {"max_depth": [2, 4]}, "network": {}})
    three_products(project)
    work()

    def held_out_rows():
        page = web(manager).get(PAGE).context
        return [row["name"] for row in page["held_out"][0][1]], page

    assert held_out_rows()[0] == ["iso", "ml", "last"]
    tasks.nightly_creep.enqueue(THE_MODEL)
    work()

    rows, page = held_out_rows()
    assert (rows, in_use()) == (["iso", "ml", "last", "knn", "tree", "network"], 2)
    assert len(page["held_out"]) > 2
    [comparison] = api(manager).get("/api/v1/creep-comparisons/").json()["results"]
    assert comparison["in_sample"]["knn"]["rmse"] < comparison["scores"]["overall"]["knn"]["rmse"] / 10
    assert set(comparison["best_settings"]["tree"]) == {"max_depth"}
    text = web(manager).get(PAGE).text
    assert "In-sample: no measure of a forecast" in text
    assert "Chosen" in text


def test_pruning_spares_the_recent_the_pinned_and_those_of_reports_and_forecasts(test, manager, project):
    now = timezone.now().replace(hour=12)
    ages = [40, 40, 40, 3, 3, 0, 0, 0, 0, 0, 0]
    ModelVersion.objects.update(trained_at=now - timedelta(days=50))
    for number, age in enumerate(ages, start=2):
        version = ModelVersion.objects.create(
            topic=CREEP,
            number=number,
            settings={},
            libraries={},
            trained_at=now - timedelta(age),
            pinned=number == 3,
        )
        ModelContent.objects.create(version=version, estimator=b"", training_data=[])
    ModelVersion.objects.create(topic="other", number=2, settings={}, libraries={})
    report = Report.objects.create(project=project, author=manager, drawn_up_at=now)
    report.bases.create(model=ModelVersion.objects.get(number=4))

    versions.prune(CREEP)

    kept = ModelVersion.objects.filter(topic=CREEP).order_by("pk").values_list("number", flat=True)
    assert list(kept) == [1, 3, 4, 6, 8, 9, 10, 11, 12]
    assert (ModelContent.objects.count(), ModelVersion.objects.count()) == (9, 10)


def test_training_prunes(web, manager, test):
    for _ in range(versions.KEEP_NEWEST + 1):
        retrain(web(manager))
    assert ModelVersion.objects.count() == versions.KEEP_NEWEST


def test_the_api_steers_models_as_the_page_does(api, manager, test):
    client, first = api(manager), f"/api/v1/models/{ModelVersion.objects.get().pk}"
    assert client.post("/api/v1/models/start/", {"topic": CREEP, "work": "x"}).status_code == 400
    assert client.post("/api/v1/models/start/", {"topic": CREEP, "work": "retrain"}).status_code == 202
    assert [job["kind"] for job in client.get("/api/v1/models/jobs/").json()] == ["train_creep"]
    work()

    assert client.post(f"{first}/pin/").json()["in_use"]
    assert not client.post(f"{first}/unpin/").json()["in_use"]
    assert client.post(f"{first}/roll-back/").json()["in_use"]
    assert client.post(f"{first}/rebuild/").status_code == 202
    decisions = client.get("/api/v1/model-decisions/").json()["results"]
    assert [one["kind"] for one in decisions] == ["roll_back", "unpin", "pin"]


def test_models_are_for_managers_only(web, api, technician, test):
    pk = ModelVersion.objects.get().pk
    answers = [
        web(technician).get(PAGE),
        web(technician).post(reverse("admin:steer_version", args=[pk]), {"action": "pin"}),
        web(technician).post(reverse("admin:steer_work", args=[CREEP]), {"start": "retrain"}),
        *(api(technician).get(f"/api/v1/{path}/") for path in ("models", "models/jobs", "creep-comparisons")),
        api(technician).post(f"/api/v1/models/{pk}/pin/"),
    ]
    assert {answer.status_code for answer in answers} == {403}


def test_an_empty_lab_is_told_how_to_get_a_model(web, manager):
    assert "as soon as a creep test has readings" in web(manager).get(PAGE).text
