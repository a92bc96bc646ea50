"""A project that opts out of learning leaves every model, and all that was made from one."""

import pytest
from django.core.management.sql import emit_post_migrate_signal
from django.urls import reverse

from labsys.models.reports import Report
from predictions import tasks
from predictions.jobs import creep_training
from predictions.models.forecasts import Forecast
from predictions.models.properties import Prediction, PropertyStudy
from predictions.models.versions import CREEP, ModelContent, ModelVersion
from predictions.services import versions
from predictions.staleness.creep import THE_MODEL
from predictions.topics import topic_of
from specimens.models.jobs import Job
from specimens.models.projects import Project
from specimens.services import records
from tests.browser_forms import submit
from tests.making import MADE_UP_CURVE, make_test, work
from tests.predictions.mix_lab import current, strength, trained


def opt_out(site, project):
    form = site.get(reverse("admin:specimens_project_change", args=[project.pk]))
    return site.get(submit(form, learn_from=[], reason="The client withdrew").url).text


def learned_codes():
    return {curve["code"] for one in ModelContent.objects.all() for curve in one.training_data}


@pytest.fixture
def pinned(manager, project, other_project):
    """Model 1 knows only the first project. Model 2, which is pinned, knows the other too."""
    for where, code in [(project, "STAYS"), (other_project, "LEAVES")]:
        make_test(where, code, MADE_UP_CURVE, material=code)
        tasks.train_creep.enqueue(THE_MODEL)
        work()
    versions.pin(user=manager, version=ModelVersion.current(CREEP))
    return ModelVersion.current(CREEP)


def test_a_pinned_model_is_erased_and_the_manager_is_told(web, api, manager, other_project, pinned):
    site = web(manager)
    Job.objects.create(kind=tasks.creep_as_of.name, state=Job.State.DONE, result={})

    assert "Model 2 was pinned, and is so no longer" in opt_out(site, other_project)

    assert (ModelVersion.current(CREEP).number, learned_codes()) == (1, {"STAYS"})
    assert not Job.objects.filter(kind=tasks.creep_as_of.name).exists()
    work()
    assert ({one.model.number for one in Forecast.objects.all()}, learned_codes()) == ({3}, {"STAYS"})
    assert "opted out of learning, which erased model 2" in site.get("/admin/models/creep/").text
    for action in ("pin", "roll-back", "rebuild"):
        assert api(manager).post(f"/api/v1/models/{pinned.pk}/{action}/").status_code == 409


def test_no_new_report_gives_an_erased_models_forecast(web, api, manager, project, other_project, pinned):
    opt_out(web(manager), other_project)
    asked = {"sets": [project.sets.get().pk]}

    assert "being brought up to date" in api(manager).post("/api/v1/reports/", asked).text
    work()
    api(manager).post("/api/v1/reports/", asked)
    assert Report.objects.get().bases.exclude(model=None).get().model.number == 3


def test_a_project_without_data_costs_no_pin(web, manager, pinned):
    assert "erased" not in opt_out(
        web(manager), records.save(user=manager, record=Project(code="N", name="N"))
    )
    assert ModelVersion.current(CREEP) == pinned


def test_a_training_under_way_stores_nothing_of_it(monkeypatch, web, manager, project):
    make_test(project, "LEAVES", MADE_UP_CURVE)
    read = creep_training.lab_curves

    def read_then_opt_out():
        curves = read()
        monkeypatch.undo()
        opt_out(web(manager), project)
        return curves

    monkeypatch.setattr(creep_training, "lab_curves", read_then_opt_out)
    work()
    assert (ModelVersion.objects.count(), learned_codes()) == (1, set())


def test_an_upgrade_erases_what_an_earlier_opting_out_left(monkeypatch, web, manager, other_project, pinned):
    with monkeypatch.context() as release:
        release.setattr("predictions.services.opting_out._erase_from_models", lambda *_: [])
        opt_out(web(manager), other_project)
    tasks.train_creep.enqueue(THE_MODEL)
    work()
    assert "LEAVES" in learned_codes()

    emit_post_migrate_signal(0, False, "default")

    assert (ModelVersion.current(CREEP).number, learned_codes()) == (3, {"STAYS"})


def test_a_propertys_model_study_and_predictions_go(web, api, manager, project):
    trained(project)
    versions.pin(user=manager, version=current())
    PropertyStudy.objects.create(property=strength(), summary={}, content={})
    assert Prediction.objects.exists()

    answer = api(manager).patch(f"/api/v1/projects/{project.pk}/", {"version": 1, "learn_from": False})

    assert "Model 1 was pinned" in answer.json()["notices"][0]
    assert current() is None
    assert not any(model.objects.exists() for model in (Prediction, PropertyStudy, ModelContent))
    work()
    assert current().summary == {"results": 0, "mixes": 0}
    assert "Erased" in web(manager).get(topic_of(strength()).page).text
