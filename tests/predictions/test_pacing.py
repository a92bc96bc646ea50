"""A new result costs what it touches."""

import pytest

from predictions.models.properties import Prediction
from predictions.models.versions import ModelVersion
from predictions.science.libraries import library_versions
from predictions.staleness import properties
from predictions.tasks import nightly_properties
from specimens.jobqueue import scheduling
from specimens.models.jobs import Queue
from specimens.services import records, results
from tests.making import run_jobs, work
from tests.predictions import mix_lab
from tests.specimens.mixing import cast


@pytest.fixture
def mixes(project, monkeypatch, settings):
    """A lab of 20 results that counts as large, in which a fifth more is worth a training."""
    settings.RETRAIN_QUIET *= 0
    monkeypatch.setattr(properties, "FEW_RESULTS", 10)
    monkeypatch.setattr(properties, "GROWTH", 0.2)
    return mix_lab.trained(project)


def add_results(mix, count):
    for _ in range(count):
        cast(mix, days_ago=30)
    waiting = [one for one in mix_lab.specimens_of(mix) if not one.results.exists()]
    made = [mix_lab.crush(one, 18) for one in waiting[:count]]
    work()
    return made


def test_a_large_model_waits_for_growth_and_then_renews_only_what_is_still_to_be_tested(mixes):
    before = dict(Prediction.objects.values_list("pk", "computed_at"))
    add_results(mixes[0], 3)
    assert mix_lab.current().summary["results"] == 20

    add_results(mixes[0], 1)

    assert mix_lab.current().summary["results"] == 24
    assert dict(Prediction.objects.filter(pk__in=before).values_list("pk", "computed_at")) == before
    waiting = Prediction.objects.filter(specimen__results=None)
    assert {one.planned[0]["model"] for one in waiting} == {mix_lab.current().number}


def test_a_void_retrains_only_a_model_that_learned_the_result(mixes, manager):
    [unlearned] = add_results(mixes[0], 1)
    results.void(user=manager, result=unlearned, reason="The wrong cube.")
    work()
    assert mix_lab.current().number == 1

    add_results(mixes[0], 1)
    results.void(user=manager, result=mix_lab.specimens_of(mixes[1])[0].results.get(), reason="Dropped.")
    work()
    assert mix_lab.current().number == 2


def test_the_night_takes_what_has_waited(mixes):
    add_results(mixes[0], 1)
    nightly_properties.enqueue()
    work()
    assert mix_lab.current().summary["results"] == 21


def test_an_opt_out_reaches_a_large_model(mixes, project, manager):
    project.learn_from = False
    records.save(user=manager, record=project)
    work()
    assert mix_lab.current().summary["results"] == 0


def test_a_result_that_a_small_model_cleared_is_checked_again(project, settings):
    settings.RETRAIN_QUIET *= 0
    mix_lab.trained(project, levels=(5, 25, 55))
    slip = mix_lab.specimens_of(mix_lab.cast_mix(project, 30))[0]
    mix_lab.crush(slip, 0.65 * mix_lab.true_mpa(30))
    work()
    assert not Prediction.objects.get(specimen=slip).surprises

    mix_lab.trained(project, levels=(10, 15, 20, 28, 32, 35, 40, 45, 50))
    assert Prediction.objects.get(specimen=slip).surprises


def test_a_set_that_was_booked_under_the_wrong_mix_retrains_a_large_model(mixes, manager):
    add_results(mixes[0], 1)
    wrong = mix_lab.specimens_of(mixes[0])[0].set
    wrong.mix = mixes[1]
    records.save(user=manager, record=wrong)
    work()
    assert mix_lab.current().number == 2


@pytest.mark.parametrize("pinned", [False, True])
def test_an_upgrade_renews_a_model_before_anyone_asks_it(mixes, pinned):
    scores = mix_lab.current().scores
    ModelVersion.objects.update(libraries={"labsys": "0.1.0"}, pinned=pinned, scores={"beats_mean": False})
    scheduling.sweep(Queue.LONG)
    run_jobs(Queue.LONG)
    assert (mix_lab.current().libraries, mix_lab.current().pinned) == (library_versions(), pinned)
    assert mix_lab.current().scores["scores"] == pytest.approx(scores["scores"])
