"""Specimens, mixes, results and climate."""

import pytest

from specimens.models.climate import ClimateReading, Room
from specimens.models.creep import CreepTest
from specimens.models.imports import Contents, Import
from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.models.projects import Project
from specimens.models.properties import Property
from specimens.models.results import Measurement, Result
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import imports, records
from specimens.views.imports import SAMPLES
from tests.making import make_set
from tests.shared_data import DATA, needs_shared_data
from tests.specimens.importing.bringing import command, counts, imported, places, previewed, voided

IN_ORDER = ("mixes", "specimens", "readings", "results", "climate")


@pytest.fixture
def room(manager):
    return records.save(user=manager, record=Room(name="Cellar"))


def test_each_sample_imports_once(technician, room):
    assert {*IN_ORDER, "history"} == {*Contents.values}
    for kind in IN_ORDER:
        run = (f"import_{kind}", SAMPLES / f"{kind}.csv", "--user", "technician", "--project", "P1")
        rows = len((SAMPLES / f"{kind}.csv").read_text().splitlines()) - 1
        assert command(*run) == f"{rows} new, 0 already there.\n"
        assert command(*run) == f"0 new, {rows} already there.\n"

    assert Measurement.objects.get(specimen__code="SAMPLE-4").value == pytest.approx(912_500 / 150 / 150.5)
    assert Specimen.objects.get(code="SAMPLE-4").set.mix.density_kg_m3 == pytest.approx(2345)
    assert CreepTest.objects.count() == 3
    assert not SpecimenSet.objects.filter(simulated=False).exists()
    assert ClimateReading.objects.filter(room=room, humidity_pct=None).count() == 1
    voided(technician, Import.objects.get(kind="results"))
    assert not Measurement.objects.exists()
    assert Result.objects.filter(state="void").count() == 3


SPECIMENS = "specimen,product,density_kg_m3,thickness_mm,load_n,x0_mm\nA,Foam,{},30,{},{}\n"


@pytest.mark.parametrize(
    ("values", "column"),
    [((13, 250, ""), "density_kg_m3"), ((12, 500, ""), "load_n"), ((12, 250, 3), "x0_mm")],
)
def test_a_changed_value_of_a_specimen_is_a_conflict(technician, values, column):
    imported(technician, "specimens", SPECIMENS.format(12, 250, ""), project="P1")
    assert places(
        previewed(technician, "specimens", SPECIMENS.format(*values), project="P1"), "conflict"
    ) == [(2, column)]
    assert CreepTest.objects.values_list("x0_mm", "loaded_at").get() == (None, None)


def test_projects_whose_names_begin_alike_stay_apart(manager):
    names = ["Floor foams for the client A", "Floor foams for the client B"]
    content = "specimen,product,project\n" + "".join(f"S{at},EPS,{name}\n" for at, name in enumerate(names))
    imported(manager, "specimens", content + f"S2,EPS,{names[1].lower()}\n")

    assert [one.project.name for one in Specimen.objects.all()] == [*names, names[1]]
    assert counts(previewed(manager, "specimens", content)) == {"already_there": 2}


def test_a_name_that_two_projects_have_is_refused(manager, project):
    records.save(user=manager, record=Project(code="P2", name=project.name))
    record = previewed(manager, "specimens", f"specimen,product,project\nA,EPS,{project.name}\nB,EPS,p2\n")
    assert (places(record, "wrong"), counts(record)["new"]) == ([(2, "project")], 1)


def test_specimens_that_were_cured_differently_are_no_replicates(manager, project):
    content = "specimen,product,cast_at,curing\n" + "".join(
        f"{code},C30,2024-03-21 10:00,{curing}\n"
        for code, curing in zip("ABC", ["water", "air", "water"], strict=True)
    )
    imported(manager, "specimens", content, project="P1")

    assert [one.set.curing for one in Specimen.objects.all()] == ["water", "air", "water"]
    assert SpecimenSet.objects.count() == 2
    assert counts(previewed(manager, "specimens", content, project="P1")) == {"already_there": 3}


def test_a_projects_own_ingredient_goes_before_a_shared_one(manager, project):
    _, own = (
        records.save(user=manager, record=Material(name="Cement", project=of)) for of in (None, project)
    )
    imported(manager, "mixes", "mix,Cement (kg/m³)\nM,300\n", project="P1")
    assert MixDesign.objects.get().components.get().material == own


def test_a_technician_imports_only_into_their_projects(technician, other_project):
    file = SPECIMENS.format(12, 250, "")
    assert previewed(technician, "specimens", file).preview["question"]["choices"] == ["P1"]
    for kind, content in (("specimens", file), ("mixes", "mix,Sand (kg)\nM,1\n")):
        for name in ("SECRET", "New"):
            assert counts(previewed(technician, kind, content, project=name)) == {"wrong": 1}


def test_a_preview_leaves_nothing_and_a_void_takes_back_all_that_was_made(manager):
    made = (Project, Material, SpecimenSet, Specimen, CreepTest)
    given = {"project": "New", "loaded_at": "2024-01-01T10:00Z"}
    previewed(manager, "specimens", SPECIMENS.format(12, 250, 1), **given)
    assert not any(model.history.exists() for model in made)

    record = voided(manager, imported(manager, "specimens", SPECIMENS.format(12, 250, 1), **given))
    assert (record.state, record.preview["kept"]) == ("void", [])
    assert not any(model.objects.exists() for model in made)
    assert Specimen.history.latest().history_change_reason == "Import voided: Wrong file"


def test_a_set_of_two_products_is_refused_before_anything_is_stored(technician):
    rows = "".join(f"S{number},Set,{'Foam' if number < 30 else 'Cork'},30\n" for number in range(31))
    record = previewed(technician, "specimens", f"specimen,set,product,thickness_mm\n{rows}", project="P1")
    assert places(record, "wrong") == [(32, "set")]


def test_mixes_ask_what_their_amounts_are(manager):
    file = "mix,resin,hardener,age_days\nM1,100,{0},7\nM1,100,{0},28\nM2,100,0,7\n"
    assert previewed(manager, "mixes", file.format(30)).preview["question"]["option"] == "basis"
    record = imported(manager, "mixes", file.format(30), basis="parts")

    assert [mix.recipe for mix in MixDesign.objects.all()] == [
        "resin 100 parts by mass; hardener 30 parts by mass",
        "resin 100 parts by mass",
    ]
    assert "age_days" in record.preview["notes"][0]
    assert counts(previewed(manager, "mixes", file.format(35), basis="parts")) == {
        "conflict": 1,
        "already_there": 1,
    }
    voided(manager, record)
    assert not Material.objects.exists()


def test_an_unknown_amount_is_not_zero_and_a_no_break_space_is_a_space(manager):
    file = "mix,Cement (kg/m3),Water (kg/m3)\nMix\u00a01,300,{}\nMix 2,300,150\n"
    assert places(previewed(manager, "mixes", file.format("n/a")), "wrong") == [(2, "Water (kg/m3)")]
    imported(manager, "mixes", file.format("-"))
    assert MixDesign.objects.get(name="Mix 1").recipe == "Cement 300 kg/m³"


PULLS = """specimen,tested_at,Force (N),Substrate failure (%),Substrate
A,2025-01-20 10:00,4000,100,C30
A,2025-01-20 10:00,{},100,C30
"""


def test_equal_pulls_are_two_results_and_a_changed_one_is_a_conflict(technician, project):
    make_set(project)
    assert previewed(technician, "results", PULLS.format(4000)).preview["question"]["option"] == "test"
    assert imported(technician, "results", PULLS.format(4000), test="pull_off").stored_count == 2
    assert {(one.inputs["force_kn"], one.inputs["substrate"]) for one in Result.objects.all()} == {(4, "C30")}

    assert counts(previewed(technician, "results", PULLS.format(4000), test="pull_off")) == {
        "already_there": 2
    }
    assert places(previewed(technician, "results", PULLS.format(4100), test="pull_off"), "conflict") == [
        (3, None)
    ]


def test_results_of_a_defined_property_and_one_that_is_implausible(manager, project):
    make_set(project)
    records.save(user=manager, record=Property(name="Slump", unit="mm", highest=300))
    file = "specimen,test,date,value (cm)\nA,Slump,2025-01-20,45\n"
    assert "How it was read" in previewed(manager, "results", file).preview["lines"]["wrong"][0]["message"]
    imported(manager, "results", file, implausible="accept")
    assert Measurement.objects.get().value == 450


def test_climate_that_was_voided_as_a_whole_can_be_imported_again(technician, manager, room):
    file = "Date Time,Temp (°F),RH (%)\n2025-01-20 10:00,73.4,50\n2025-01-20 11:00,104,{}\n"
    record = imported(technician, "climate", file.format(50))
    assert room.excursions.get().peak == pytest.approx(40)
    assert places(previewed(technician, "climate", file.format(51)), "conflict") == [(3, None)]

    voided(technician, record)
    assert not room.excursions.exists()
    assert imported(technician, "climate", file.format(51)).stored_count == 2
    records.save(user=manager, record=Room(name="Attic"))
    assert previewed(technician, "climate", file.format(51)).preview["question"]["choices"] == [
        "Attic",
        "Cellar",
    ]


@needs_shared_data
def test_a_real_climate_logger(technician, room):
    record = previewed(technician, "climate", (DATA / "instrument-files/hobo_temp_rh.csv").read_bytes())
    assert record.state == "ready", record.preview
    meanings = {column["meaning"] for column in record.preview["columns"]}
    assert meanings >= {"observed_at", "temperature", "humidity"}
    imports.discard(user=technician, record=record)
