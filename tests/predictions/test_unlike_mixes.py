"""A lab with concretes, mortars and resins together. Its results are simulated, and test behaviour only."""

import pytest
from django.urls import reverse

from predictions import tasks
from predictions.models.properties import Prediction
from predictions.models.versions import ModelDecision
from predictions.topics import topic_of
from specimens.models.materials import Material
from specimens.models.mixes import MixComponent, MixDesign
from specimens.models.specimens import Specimen
from specimens.services import mixes, records
from tests.making import work
from tests.predictions.mix_lab import QUICK_SETTINGS, crush, current, specimens_of, strength
from tests.predictions.test_mix_advice import answer_page, ask
from tests.specimens.mixing import cast, ingredient, typed

CONCRETE = {"Cement": 330, "Water": 180, "Sand": 800, "Gravel": 1000}
MORTAR = {"Cement": 450, "Water": 225, "Sand": 1350}


def concrete_mpa(cement_kg):
    return 36 * (cement_kg / 330) ** 1.5


def swapped(old, new):
    return {new if name == old else name: kg for name, kg in CONCRETE.items()}


@pytest.fixture
def design(project, manager):
    def make(recipe, mpa=None, **size):
        components = [MixComponent(material=ingredient(name), amount=kg) for name, kg in recipe.items()]
        mix = MixDesign(name=f"M{MixDesign.objects.count()}", project=project)
        cast(mix := mixes.save(user=manager, mix=mix, components=components), ages=[28], days_ago=30)
        Specimen.objects.filter(set__mix=mix).update(**size)
        if mpa:
            crush(specimens_of(mix)[0], mpa)
        return mix

    ModelDecision.objects.create(topic=topic_of(strength()).name, kind="promote", settings=QUICK_SETTINGS)
    ingredient("Gravel", family="Coarse aggregate")
    for cement_kg in range(260, 420, 20):
        make(CONCRETE | {"Cement": cement_kg}, concrete_mpa(cement_kg))
    return make


@pytest.fixture
def what_if(manager, api):
    def answer(recipe):
        components = [
            {"material": ingredient(name).pk, "amount": kg, "basis": "parts"} for name, kg in recipe.items()
        ]
        return ask(api(manager), "what-ifs", components=components)["properties"][0]

    return answer


def test_an_unlike_mix_is_refused_by_name_and_spoils_nothing(design, what_if, manager, customer, web):
    design(MORTAR, 43)
    design(swapped("Gravel", "Granite"), 36)
    [unbroken] = specimens_of(design(MORTAR))
    work()
    assert what_if(CONCRETE)["prediction"] == pytest.approx(36, rel=0.03)
    for recipe, cause in [
        (MORTAR, "it lacks coarse aggregate."),
        (swapped("Gravel", "Granite"), "it holds Granite, and lacks coarse aggregate."),
        (swapped("Gravel", "Basalt"), "it holds Basalt, and lacks coarse aggregate."),
        (swapped("Cement", "CEM III"), "it holds CEM III, and lacks Cement."),
        (CONCRETE | {"Glass": 400}, "it holds Glass."),
    ]:
        line = what_if(recipe)
        assert cause in line["refusal"]
        assert line["prediction"] is None

    client = web(manager)
    client.post(reverse("admin:what_if"), typed(*((name, kg, "parts") for name, kg in MORTAR.items())))
    assert "it lacks coarse aggregate" in answer_page(client, tasks.what_if)
    page = client.get(topic_of(strength()).page).text
    assert "2 mixes are unlike the others" in page
    assert "does not clearly beat" not in page
    assert current().scores["scores"]["rmse"] < 2
    assert "lacks a main ingredient" in Prediction.objects.get(specimen=unbroken).planned[0]["refusal"]


def test_another_gravel_of_the_family_and_a_renamed_one_are_predicted_as_gravel(design, what_if, manager):
    work()
    before = what_if(CONCRETE)
    ingredient("Granite", family="coarse aggregate")
    line = what_if(swapped("Gravel", "Granite"))
    assert line["prediction"] == pytest.approx(before["prediction"])
    assert "Granite (share)" in line["outside"]

    for name, changes in (
        ("Gravel", {"name": "Gravel 4/16", "family": "Stone"}),
        ("Cement", {"name": "CEM I"}),
    ):
        vars(material := ingredient(name)).update(changes)
        records.save(user=manager, record=material)
    assert what_if({"CEM I": 330, "Water": 180, "Sand": 800, "Gravel 4/16": 1000}) == before
    assert current().number == 1


def test_another_projects_spelling_of_an_ingredient_is_the_same_input(design, other_project, manager):
    work()
    own = {name: Material(name=name.upper(), project=other_project) for name in ("Cement", "Water")}
    own = {name: records.save(user=manager, record=one) for name, one in own.items()}
    components = [
        MixComponent(material=own.get(name) or ingredient(name), amount=kg) for name, kg in CONCRETE.items()
    ]
    mix = mixes.save(user=manager, mix=MixDesign(name="Theirs", project=other_project), components=components)
    cast(mix, ages=[28, 28], days_ago=30)
    tested, waiting = specimens_of(mix)
    work()
    [line] = Prediction.objects.get(specimen=waiting).planned
    assert (line["refusal"], line["outside"]) == ("", [])
    assert line["prediction"] == pytest.approx(36, rel=0.03)

    crush(tested, 36)
    tasks.train_property.enqueue(strength().pk)
    work()
    assert (current().scores["mixes"], current().scores["strays"]) == (9, 0)
    assert Prediction.objects.get(specimen=waiting).planned[0]["outside"] == []


def test_each_kind_of_mix_has_its_own_model_and_verdict(design, what_if, project, manager, web, api):
    for water_kg in range(180, 280, 15):
        design(MORTAR | {"Water": water_kg}, 43 * 225 / water_kg, thickness_mm=50)
    for hardener_kg, mpa in (30, 80), (40, 60), (50, 85):
        design({"Resin": 100, "Hardener": hardener_kg}, mpa)
    work()
    assert what_if(CONCRETE)["prediction"] == pytest.approx(36, rel=0.03)
    mortar = what_if(MORTAR)
    assert mortar["prediction"] == pytest.approx(43, rel=0.03)
    assert (mortar["conditions"]["height_mm"], mortar["outside"]) == (50, [])
    assert "better than their mean" in what_if({"Resin": 100, "Hardener": 45})["refusal"]
    assert current().scores["scores"]["rmse"] < 2  # The resins get no answers, so they do not count.
    page = web(manager).get(topic_of(strength()).page).text
    assert "Resin, Hardener" in page
    assert (page.count("Predicts"), page.count("Does not beat the mean")) == (2, 1)

    target = {"property": "compressive_strength", "at_least": 40}
    answer = ask(api(manager), "proposals", project=project.pk, targets=[target])
    assert answer["proposals"], answer["problem"]
    for proposal in answer["proposals"]:
        assert {one["name"] for one in proposal["components"] if one["share_pct"]} <= {*CONCRETE}
