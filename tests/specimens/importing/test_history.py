from collections import Counter
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.urls import reverse

from labsys.exports.results import results_sheet
from specimens.breaking.figures import figures_of
from specimens.models.imports import Import
from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.models.planning import PlannedTest
from specimens.models.projects import Project
from specimens.models.properties import Property
from specimens.models.results import Measurement, Result
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.reporting.results import results_in_report
from specimens.services import imports, mixes, results
from specimens.views.imports import SAMPLES
from tests.specimens.importing.bringing import (
    answers,
    command,
    counts,
    imported,
    places,
    previewed,
    settled,
    voided,
    work,
)

ORDINARY = Path(__file__).parents[1] / "tables" / "ordinary"
LONG = """mix,cement,water,w/c,age_days,strength_mpa
A,300,180,0.6,91,30.04
A,300,180,0.6,91,30.04
A,300,180,0.6,100,33
A,300.5,180,0.6,91,31
B,400,160,0.4,28,50
"""
GIVEN = {"project": "P1", "property": "compressive_strength", "basis": "kg_m3"}


def measured():
    return sorted(Measurement.objects.values_list("property__key", "nominal_age_days", "value"), key=str)


def test_a_column_for_each_age(manager, project):
    run = ("import_history", ORDINARY / "past-mixes.xlsx", "--user=manager", "--project=P1")
    with pytest.raises(CommandError, match="Which property is in “7-day strength"):
        command(*run)
    assert command(*run, "--property=compressive_strength") == "47 new, 0 already there.\n"
    assert command(*run, "--property=compressive_strength") == "0 new, 47 already there.\n"

    assert Counter(one[:2] for one in measured()) == {
        ("compressive_strength", 7): 11,
        ("compressive_strength", 28): 12,
        ("slump", None): 12,
        ("density", None): 12,
    }
    assert [len(mix.used) for mix in MixDesign.objects.all()] == [4] * 12
    leaked = Result.objects.get(specimen__set__mix__name="T5", kind="compression")
    assert (leaked.note, leaked.source, leaked.tested_at) == ("mould leaked", "past-mixes.xlsx", None)
    assert leaked.specimen.set.mix.conditions == {"w/c": 0.49}
    assert leaked.specimen.set.cast_at is not None
    assert not PlannedTest.objects.exists()
    assert {one.size for one in Specimen.objects.all()} == {""}


def test_an_empty_lab_needs_three_answers_by_api(manager, api):
    client, file = api(manager), SimpleUploadedFile("old.csv", LONG.encode())
    upload = client.post("/api/v1/imports/", {"kind": "history", "file": file}, format="multipart")
    assert upload.status_code == 202, upload.text
    address = f"/api/v1/imports/{upload.json()['id']}/"
    for _ in GIVEN:
        work()
        seen = client.get(address).json()
        question = seen["preview"]["question"]
        answer = {
            "option": question["option"],
            "subject": question["subject"],
            "choice": GIVEN[question["option"]],
        }
        client.post(f"{address}answer/", {"version": seen["version"], "answers": [answer]}, format="json")
    work()
    client.post(f"{address}confirm/", {"version": client.get(address).json()["version"]})
    work()

    found = client.get("/api/v1/results/").json()["results"]
    assert [(one["past"], one["source"], one["tested_at"]) for one in found] == [(True, "old.csv", None)] * 5
    assert all(one["past"] for one in client.get("/api/v1/measurements/").json()["results"])
    first, batch, other = MixDesign.objects.all()
    assert (str(batch), batch.lineage, other.lineage) == ("A (batch 2)", first.pk, other.pk)
    statistics = [(one.age_days, one.cells[:2]) for one in figures_of(list(first.sets.all()))]
    assert statistics == [(91, ["2", "30.0"]), (100, ["1", "33.0"])]


def test_a_past_result_is_marked_and_can_be_corrected(manager, project, web):
    imported(manager, "history", LONG, **GIVEN)
    client, result = web(manager), Result.objects.earliest("pk")
    specimen = result.specimen
    for record in (result, specimen, specimen.set, specimen.set.mix):
        assert "Past result" in client.get(record.get_absolute_url()).text
    for name in ("result", "specimen", "specimenset"):
        assert "Past result" in client.get(reverse(f"admin:specimens_{name}_changelist")).text
    sheet = results_sheet(Result.objects.filter(pk=result.pk))
    [row] = (dict(zip(sheet.headings, cells, strict=True)) for cells in sheet.rows)
    assert (row["Past result"], row["Source"]) == (True, "file.csv")
    [section] = results_in_report(specimen.set)
    assert ("Past results, as reported in", "file.csv") in section.facts
    assert section.tables[0].rows[0][0] == f"{specimen} (past result)"

    typed = {"value": "35", "age_days": "90", "reason": "Misread"}
    assert client.post(reverse("admin:correct_result", args=[result.pk]), typed).status_code == 302
    assert Measurement.objects.filter(specimen=specimen, value=35, age_days=90, past=True).exists()


def test_importing_again_adds_only_what_is_new_and_a_void_takes_all_back(manager):
    first = imported(manager, "history", LONG, **GIVEN)
    results.void(user=manager, result=Result.objects.earliest("pk"), reason="A copy")
    assert counts(previewed(manager, "history", LONG, **GIVEN)) == {"already_there": 5}
    changed = previewed(manager, "history", LONG.replace(",33", ",34"), **GIVEN)
    assert places(changed, "conflict") == [(4, "strength_mpa")]
    other_recipe = previewed(manager, "history", LONG.replace("B,400", "B,410"), **GIVEN)
    assert places(other_recipe, "conflict") == [(6, None)]
    before = measured()
    longer = imported(manager, "history", LONG + "B,400,160,0.4,56,55\n", **GIVEN)
    assert (longer.stored_count, SpecimenSet.objects.count()) == (1, 3)

    voided(manager, longer)
    assert measured() == before
    voided(manager, first)
    for model in (Result, Specimen, SpecimenSet, MixDesign, Material, Project):
        assert not model.objects.exists()
    assert imported(manager, "history", LONG, **GIVEN).stored_count == 5


def test_another_sheet_may_use_the_same_names(manager, project, tmp_path):
    imported(manager, "history", LONG, **GIVEN)
    (file := tmp_path / "2025.csv").write_text("mix,Cement (kg/m3),Water (kg/m3),fc28 (MPa)\nA,350,170,41\n")
    run = ("import_history", file, "--user=manager", "--project=P1")
    assert [command(*run), command(*run)] == ["1 new, 0 already there.\n", "0 new, 1 already there.\n"]
    assert Measurement.objects.get(value=41).specimen.set.mix.name == "A (2025.csv)"


def test_a_german_sheet_with_dates_replicates_and_a_fresh_property(manager, project):
    file = (
        "Rezeptur;Zement [kg/m³];Wasser [l/m³];Fließmittel [%];Summe;Herstelldatum;Prüfdatum;"
        "Ausbreitmaß [cm];Druckfestigkeit 1 [N/mm²];Druckfestigkeit 2 [N/mm²];Mittelwert [N/mm²]\n"
        "R1;320;170,5;0,8;490,5;15.03.2024;22.03.2024;45;25,5;26,5;26\n"
        "R1;320;170,5;0,8;490,5;15.03.2024;12.04.2024;45;38,5;;38,5\n"
    )
    record = imported(manager, "history", file, project="P1")
    strengths = [("compressive_strength", *one) for one in [(28, 38.5), (7, 25.5), (7, 26.5)]]
    assert measured() == [*strengths, ("slump_flow", None, 45)]
    assert MixDesign.objects.get().conditions == {"Fließmittel [%]": 0.8}
    voided(manager, record)
    assert not Property.objects.filter(built_in=False).exists()


def test_american_units_and_no_names(manager, project):
    file = "Cement (lb/yd3),Water (lb/yd3),Age,f'c (psi)\n600,300,7,3000\n600,300,28,4000\n500,300,28,3500\n"
    imported(manager, "history", file, project="P1")
    assert [round(mix.used[0].amount) for mix in MixDesign.objects.all()] == [356, 297]
    assert measured()[-1] == ("compressive_strength", 7, pytest.approx(20.684, abs=0.001))


def test_a_table_of_conditions_alone_with_a_new_property(manager, project, web):
    imported(
        manager, "history", "mix,r,T_cure,Lap shear (MPa)\nA,0.75,90,8.3\n", project="P1", property="new"
    )
    assert measured() == [("lap_shear", None, 8.3)]
    assert "T_cure" in web(manager).get(MixDesign.objects.get().get_absolute_url()).text


def test_bad_values_are_named_and_nothing_is_stored(technician):
    file = "mix,Cement (kg/m3),Slump (mm),age,fc (MPa)\nA,300,70,{},{}\n"
    assert places(previewed(technician, "history", file.format(-1, 30), project="P1"), "wrong") == [
        (2, "age")
    ]
    too_strong = previewed(technician, "history", file.format(7, 4000), project="P1")
    assert places(too_strong, "wrong") == [(2, "fc (MPa)")]
    assert "only a manager can add the property “Slump”" in " ".join(too_strong.preview["notes"])
    assert not MixDesign.objects.exists()
    accepted = settled(
        imports.answer(user=technician, record=too_strong, answers=answers(implausible="accept"))
    )
    assert counts(accepted) == {"new": 1}


def test_the_preview_shows_each_role_and_takes_another(manager, project, web):
    record, client = previewed(manager, "history", LONG, **GIVEN), web(manager)
    assert [one["role"] for one in record.preview["columns"][1:]] == [
        *("ingredient, kg/m³", "ingredient, kg/m³", "condition, for the models", "age"),
        "result: Compressive strength (MPa)",
    ]
    same = {"action": "change", "version": record.version, "meaning_0": "mix", **GIVEN}
    client.post(record.get_absolute_url(), same | {"meaning_2": "role:condition", "meaning_3": "leave_out"})
    settled(imports.confirm(user=manager, record=settled(Import.objects.get())))
    mix = MixDesign.objects.get(name="B")
    assert (mix.recipe, mix.conditions) == ("cement 400 kg/m³", {"water": 160})


def test_columns_that_are_no_ingredients_stay_out_of_recipes(manager):
    def recipes(name):
        record = imported(manager, "mixes", (ORDINARY / name).read_bytes())
        return list(MixDesign.objects.with_recipes().order_by("-pk")[: record.stored_count])[::-1]

    with_total = recipes("mixes-with-total.csv")
    assert [len(mix.used) for mix in with_total] == [4, 4]
    assert mixes.batch(with_total[0], 10)[0][1] == pytest.approx(1.49, abs=0.005)
    [by_rows] = recipes("recipe-by-rows.xlsx")
    assert (by_rows.name, len(by_rows.used), by_rows.density_kg_m3) == ("trial 14", 5, pytest.approx(2337.6))
    assert [mix.used[0].dose for mix in recipes("mixes-merged-cells.xlsx")] == ["350 kg/m³"] * 3
    first = recipes("past-mixes.xlsx")[0]
    assert (len(first.used), first.conditions) == (4, {"w/c": 0.59})
    assert not Result.objects.exists()


def test_a_sheet_by_rows_may_hold_several_mixes_and_their_results(manager, project):
    file = "Material,A,B\nCement (kg/m3),300,350\nWater (kg/m3),180,170\nfc28 (MPa),30,40\n"
    imported(manager, "history", file, project="P1")
    assert MixDesign.objects.get(name="B").recipe == "Cement 350 kg/m³; Water 170 kg/m³"
    assert measured() == [("compressive_strength", 28, 30), ("compressive_strength", 28, 40)]


def test_the_sample_imports_once(technician):
    run = ("import_history", SAMPLES / "history.csv", "--user=technician", "--project=P1")
    assert [command(*run), command(*run)] == ["5 new, 0 already there.\n", "0 new, 5 already there.\n"]
    assert not SpecimenSet.objects.filter(simulated=False).exists()


def test_a_mix_may_span_chunks(manager, project):
    rows = [f"A,{300 + batch},30" for batch in range(6)] + ["A,300,31"] * 26
    file = "\n".join(["mix,Cement (kg/m3),fc (MPa)", *rows])
    assert imported(manager, "history", file, project="P1").stored_count == 32
    assert (len({mix.lineage for mix in MixDesign.objects.all()}), SpecimenSet.objects.count()) == (1, 6)
    assert counts(previewed(manager, "history", file, project="P1")) == {"already_there": 32}


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("mix,Ingredient,Amount (kg/m3)\nA,Cement,300\nA,Water,180\n", "a row for each mix and ingredient"),
        ("mix,Cement (kg/m3)\nA,300\n", "No column holds results"),
        ("mix,Cement (kg/m3),fc (MPa)\n" + "A,300,30\n" * 1001, "over 1,000 results"),
    ],
    ids=["long", "no results", "too many"],
)
def test_a_table_that_cannot_be_used_says_why(manager, project, file, cause):
    assert cause in previewed(manager, "history", file, project="P1").preview["lines"]["wrong"][0]["message"]


def test_a_bad_result_costs_its_cell_and_a_bad_amount_its_row(manager, project):
    file = "mix,Cement (kg/m3),Water (kg/m3),fc7 (MPa),fc28 (MPa)\nA,300,180,lost,30\nB,350,#REF!,25,35\n"
    imported(manager, "history", file + "C,400,170,28,40\n", project="P1", bad_cells="leave-out")
    assert [one[1:] for one in measured()] == [(28, 30), (28, 40), (7, 28)]


def test_the_page_asks_an_empty_lab_for_the_name_of_its_project(manager, web):
    record = previewed(manager, "history", LONG)
    typed = {"action": "answer", "version": record.version, "choice": "Archive"}
    web(manager).post(record.get_absolute_url(), typed)
    assert settled(record).answers == answers(project="Archive")
    roles = [one["role"] for one in record.preview["columns"][1:]]
    assert (record.state, roles) == ("asking", ["ingredient", "ingredient", "condition", "age", "result"])


def test_a_zero_is_taken_only_from_a_mix_too_young_to_have_set(manager, project):
    record = previewed(
        manager, "history", "mix,Cement (kg/m3),age,fc (MPa)\nA,70,1,0\nA,70,28,0\n", project="P1"
    )
    assert (places(record, "new"), places(record, "wrong")) == ([(2, None)], [(3, "fc (MPa)")])
