import pytest
from django.urls import reverse

from predictions import tasks
from predictions.conditions import Conditions
from predictions.models.properties import Prediction
from predictions.models.versions import ModelDecision, ModelVersion
from predictions.services import versions
from predictions.staleness import properties
from predictions.topics import topic_of
from specimens.models.creep import LoadLevel
from specimens.models.creep_methods import CreepMethod
from specimens.models.jobs import Job
from specimens.models.mixes import MixComponent, MixDesign
from specimens.models.projects import Lab
from specimens.models.properties import Property, Specification
from specimens.models.specimens import Specimen
from specimens.services import casting, mixes, records, results, sets
from tests.making import log, work
from tests.predictions import mix_lab
from tests.predictions.mix_lab import cast_mix, crush, current, specimens_of, strength, trained, true_mpa
from tests.specimens.mixing import cast, ingredient


def stored(specimen):
    return Prediction.objects.get(specimen=specimen)


def test_an_unbroken_specimen_shows_its_prediction_and_chance(project, manager, customer, web, api):
    trained(project)
    specimen = specimens_of(cast_mix(project, 30))[0]
    work()
    [line] = stored(specimen).planned
    assert line["lower"] < true_mpa(30) < line["upper"] < 1.5 * line["lower"]
    assert (line["chance"], line["outside"], line["simulated"]) == (None, [], False)

    specification = Specification(set=specimen.set, property=strength(), min_single=line["prediction"])
    records.save(user=manager, record=specification)
    assert api(customer).get(f"/api/v1/predictions/{specimen.pk}/").json()["stale"]
    assert "Being updated" in web(customer).get(specimen.get_absolute_url()).text
    work()
    for record in (specimen, specimen.set):
        page = web(customer).get(record.get_absolute_url()).text
        assert f"{line['lower']:.1f} to {line['upper']:.1f}" in page
        assert "50 %" in page
    answer = api(customer).get(f"/api/v1/predictions/{specimen.pk}/").json()
    assert not answer["stale"]
    assert answer["planned"][0]["chance"] == pytest.approx(0.5)


def test_a_cancelled_test_has_no_prediction(project, manager, api):
    trained(project, levels=(10, 20, 30))
    specimen = specimens_of(cast_mix(project, 25))[0]
    work()
    address = f"/api/v1/predictions/{specimen.pk}/"
    assert api(manager).get(address).json()["planned"]

    casting.cancel(user=manager, planned=specimen.planned_tests.get())
    assert api(manager).get(address).status_code == 404


def test_new_results_retrain_after_a_quiet_and_creep_readings_never(project, manager):
    first, *_ = trained(project)
    specimen = specimens_of(first)[0]
    load = LoadLevel(project=project, stress_kpa=10)
    sets.plan_creep(user=manager, specimen_set=specimen.set, load=load, method=CreepMethod.default())
    sets.start(user=manager, test=specimen.creep_test, loaded_at=specimen.set.cast_at, gauge=None)
    log(specimen.creep_test, {1: 0.1})
    assert properties.outdated_models() == []

    crush(specimens_of(cast_mix(project, 30))[0], true_mpa(30))
    work()
    assert current().number == 1
    assert tasks.train_property.latest(strength().pk).awaits_quiet
    versions.start(user=manager, topic=topic_of(strength()), work="retrain")
    work()
    assert (current().number, current().summary) == (2, {"results": 21, "mixes": 11})
    assert properties.outdated_models() == properties.outdated_predictions() == []


@pytest.mark.parametrize(
    ("field", "value", "owed"),
    [("name", "CEM I", 1), ("family", "Binder", 1), ("particle_max_mm", 0.1, 1), ("cost_per_kg", 9, 0)],
)
def test_an_ingredient_outdates_a_model_only_by_what_that_learned(project, manager, field, value, owed):
    trained(project, levels=(10, 20, 30))
    cement = ingredient("Cement")
    setattr(cement, field, value)
    records.save(user=manager, record=cement)
    assert len(properties.outdated_models()) == owed


def test_an_ingredient_of_untested_mixes_outdates_no_model(project, manager):
    trained(project, levels=(10, 20, 30))
    filler = ingredient("Filler")
    components = [MixComponent(material=filler, amount=1)]
    mixes.save(user=manager, mix=MixDesign(name="Untested", project=project), components=components)
    filler.name = "Limestone"
    records.save(user=manager, record=filler)
    assert properties.outdated_models() == []


def test_opting_out_takes_the_results_out_of_the_model(project, manager, web):
    trained(project)
    specimen = specimens_of(cast_mix(project, 30))[0]
    project.learn_from = False
    records.save(user=manager, record=project)
    work()
    assert current().summary == {"results": 0, "mixes": 0}
    assert "prediction" not in stored(specimen).planned[0]
    assert "Too few results" in web(manager).get(specimen.get_absolute_url()).text
    assert "gives no predictions" in web(manager).get(topic_of(strength()).page).text
    assert properties.outdated_models() == []


def test_only_the_demo_learns_from_simulated_results_and_says_so(project, manager, web):
    Lab.get()
    trained(project, simulated=True)
    assert current() is None
    Lab.objects.update(is_demo=True)
    specimen = specimens_of(cast_mix(project, 30))[0]
    work()
    for address in (specimen.get_absolute_url(), reverse("admin:property_models")):
        assert "From simulated data" in web(manager).get(address).text


def test_a_defined_property_of_pure_noise_gets_a_model_but_no_number(project, manager):
    slump = records.save(user=manager, record=Property(name="Slump", unit="mm"))
    for pct, mm in zip((10, 20, 30, 40, 50), (80, 20, 90, 10, 70), strict=True):
        mix_lab.measure(specimens_of(cast_mix(project, pct))[0], slump.key, value=mm)
    specimen = specimens_of(cast_mix(project, 25))[0]
    records.save(user=manager, record=specimen.planned_tests.model(specimen=specimen, kind=slump.key))
    work()
    assert current(slump).summary == {"results": 5, "mixes": 5}
    [line] = stored(specimen).planned
    assert line["refusal"]
    assert "prediction" not in line


def test_a_far_result_is_flagged_before_and_after_the_model_learns_it(project, manager, technician, web):
    trained(project)
    sound, slip = specimens_of(cast_mix(project, 30))
    crush(sound, true_mpa(30))
    result = crush(slip, 3 * true_mpa(30))
    for number in (1, 2):
        work()
        assert current().number == number
        assert not stored(sound).surprises
        [surprise] = stored(slip).surprises
        assert surprise["prediction"] == pytest.approx(true_mpa(30), rel=0.1)
        tasks.train_property.enqueue(strength().pk)
    assert "Far from what was expected" in web(technician).get(slip.set.get_absolute_url()).text
    results.void(user=manager, result=result, reason="A slip")
    assert "Far from what" not in web(technician).get(slip.set.get_absolute_url()).text


def test_a_model_that_saw_a_mix_does_not_judge_it(project):
    first, *_ = trained(project)
    cast(first, ages=[7], days_ago=30)
    early = Specimen.objects.get(planned_tests__age_days=7)
    crush(early, 100)
    work()
    assert not stored(early).surprises


def test_other_projects_stay_out_of_sight(project, other_project, manager, customer, web, api):
    secret = ingredient("Secret filler", project=other_project)
    for pct in mix_lab.RUBBER_PCT:
        parts = {ingredient("Cement"): 100, secret: pct}
        components = [MixComponent(material=one, amount=amount) for one, amount in parts.items()]
        mix = mixes.save(
            user=manager, mix=MixDesign(name=f"S{pct}", project=other_project), components=components
        )
        cast(mix, ages=[28], days_ago=30)
        crush(specimens_of(mix)[0], true_mpa(pct))
    components = [MixComponent(material=ingredient("Cement"), amount=1)]
    own = mixes.save(user=manager, mix=MixDesign(name="Plain", project=project), components=components)
    cast(own, ages=[7])
    unlike = specimens_of(cast_mix(project, 30))[0]
    work()
    [specimen] = specimens_of(own)
    assert stored(specimen).planned[0]["outside"] == ["age", "mix"]
    assert "holds Rubber 2 and Sand, and lacks a main ingredient" in stored(unlike).planned[0]["refusal"]
    listing = api(customer).get("/api/v1/predictions/")
    assert len(listing.json()["results"]) == 3
    assert "secret" not in (listing.text + web(customer).get(specimen.get_absolute_url()).text).lower()


def test_a_model_of_lower_bounds_says_so(project, manager, web):
    trained(project)
    specimen = specimens_of(cast_mix(project, 30))[0]
    strength().measurements.update(lower_bound=True)
    records.save(user=manager, record=Specification(set=specimen.set, property=strength(), max_single=50))
    tasks.train_property.enqueue(strength().pk)
    work()
    assert "Learned from lower bounds" in web(manager).get(specimen.get_absolute_url()).text
    assert stored(specimen).planned[0]["chance"] is None


def test_the_nightly_search_promotes_and_a_version_rebuilds_alike(project, manager, web):
    trained(project, levels=(10, 20, 30, 40))
    tasks.nightly_properties.enqueue(0)
    work()
    trials = ModelDecision.objects.latest("pk").trials
    [chosen] = [one for one in trials if one["chosen"]]
    assert chosen["scores"]["rmse"] == min(one["scores"]["rmse"] for one in trials)
    assert (current().number, current().settings) == (2, chosen["settings"])
    assert "The last search" in web(manager).get(topic_of(strength()).page).text

    first = ModelVersion.objects.get(number=1)
    versions.rebuild(user=manager, version=first)
    versions.pin(user=manager, version=first)
    work()
    assert current().rebuilt_at
    assert not Job.objects.filter(state__in=Job.OPEN)


def test_measured_sizes_of_one_mould_are_one_size():
    sizes = [(49.5, 99.1), (50.4, 101.2)]
    assert {str(Conditions.of(Specimen(diameter_mm=d, thickness_mm=h), 28)) for d, h in sizes} == {
        "28 d, ⌀50 × 100 mm"
    }
