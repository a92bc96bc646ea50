"""A void undoes its import, and says beforehand what goes and what stays."""

from importlib import import_module

import pytest
from django.apps import apps
from django.db.models import Q
from django.utils import timezone

from labsys.models.reports import Basis, Report
from specimens.jobqueue import scheduling
from specimens.models.climate import ClimateReading, Room
from specimens.models.creep import CreepTest
from specimens.models.imports import ImportedRun
from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.models.readings import Reading
from specimens.models.results import Result
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import climate, import_voids, notes, readings, records, results
from specimens.tasks import link_imports
from tests.making import log, make_set, run_due_jobs
from tests.specimens.importing.bringing import counts, imported, previewed, settled

SPECIMENS = "specimen,product,length_mm,width_mm,thickness_mm,stress_kpa\nA,EPS,100,100,50,10\n"
SECOND = "B,EPS,100,100,50,10\n"
WEEK_1 = "days,A (mm)\n1,0.1\n2,0.2\n"
WEEK_2 = WEEK_1 + "8,0.3\n"
RESULTS = "specimen,test,date,peak force (kN)\nA,compression,2025-01-20 10:00,400\n"
CLIMATE = "date,temperature (°C)\n2025-01-20 10:00,23\n"
LOADED = "2025-01-06T10:00Z"


@pytest.fixture
def void(web, manager):
    """`void(record)` voids it on its page, and returns what the page said would go and stay."""
    client = web(manager)

    def on_page(record):
        url = f"{settled(record).get_absolute_url()}void/"
        page = client.get(url)
        goes, stays = ([str(line) for line in page.context[name]] for name in ("goes", "stays"))
        assert all(line.why in page.text for line in (*page.context["goes"], *page.context["stays"]))
        assert client.post(url, {"version": record.version, "reason": "Wrong file"}).status_code == 302
        assert (settled(record).state, record.preview["kept"]) == ("void", stays)
        assert not client.get(url).context["goes"]
        return goes, stays

    return on_page


def live_values():
    return sorted(Reading.objects.live().values_list("value_mm", flat=True))


@pytest.mark.parametrize("step", [1, -1])
def test_specimens_leave_the_wrong_project_and_the_audit_keeps_them(
    void, web, manager, project, other_project, step
):
    made = [
        imported(manager, "specimens", SPECIMENS, project="P1", loaded_at=LOADED),
        imported(manager, "readings", WEEK_1),
        imported(manager, "results", RESULTS),
    ]
    readings.correct(
        user=manager,
        reading=(first := Reading.objects.first()),
        entry=readings.ReadingEntry("A", first.observed_at, 0.11),
        reason="Misread",
    )
    readings.void(user=manager, reading=Reading.objects.get(value_mm=0.11), reason="Not ours")
    for record in made[::step]:
        assert Specimen.objects.exists()
        goes, _ = void(record)

    assert "1 specimen (A): Deleted." in goes
    assert not any(model.objects.exists() for model in (Specimen, SpecimenSet, Material, Reading, Result))
    audit = web(manager).get("/admin/audit/").text
    assert all(
        text in audit for text in ("Misread", "Not ours", "0.11", "0.2", "peak_force_kn", "A (deleted)")
    )
    assert imported(manager, "specimens", SPECIMENS, project="SECRET").stored_count == 1


def test_what_is_in_use_stays_whole_and_can_be_voided_later(void, manager, project):
    record = imported(manager, "specimens", SPECIMENS + SECOND, project="P1", loaded_at=LOADED)
    log(CreepTest.objects.get(specimen__code="A"), {1: 0.5})
    note = notes.add(user=manager, specimen=Specimen.objects.get(code="A"), text="Chipped")

    goes, stays = void(record)
    assert sorted(goes) == ["1 creep test (B): Deleted.", "1 specimen (B): Deleted."]
    assert {"1 creep test (A): In use by readings.", "1 specimen (A): In use by notes."} < set(stays)
    assert (CreepTest.objects.get().state, live_values()) == ("running", [0.5])

    readings.void(user=manager, reading=Reading.objects.get(), reason="Not ours")
    notes.withdraw(user=manager, note=note, reason="Not ours")
    assert void(record)[1] == []
    assert not Specimen.objects.exists()


def test_the_loading_time_goes_with_its_import(void, manager, project):
    make_set(project)
    goes, _ = void(imported(manager, "readings", WEEK_1, loaded_at="2024-01-06T10:00Z"))
    assert goes == ["2 readings: Voided.", "1 creep test (A): Not started again: the loading time goes."]
    test = CreepTest.objects.get()
    assert (test.state, test.loaded_at, test.next_due_at) == ("planned", None, None)

    imported(manager, "readings", WEEK_1, loaded_at=LOADED)
    assert CreepTest.objects.get().loaded_at.year == 2025


@pytest.mark.parametrize(("step", "left"), [(1, [0.1, 0.2, 0.3]), (-1, [0.1, 0.2])])
def test_rows_that_two_weeks_brought_go_with_the_second_void(void, manager, project, step, left):
    make_set(project)
    first, second = [imported(manager, "readings", file, loaded_at=LOADED) for file in (WEEK_1, WEEK_2)][
        ::step
    ]
    assert "2 readings: Also brought by another import." in void(first)[1] or step == -1
    assert (live_values(), CreepTest.objects.get().state) == (left, "running")
    void(second)
    assert (live_values(), CreepTest.objects.get().state) == ([], "planned")


def test_an_edited_ingredient_stays_and_the_api_says_so_beforehand(api, manager):
    record, client = imported(manager, "mixes", "mix,Sand (kg),Cement (kg)\nM,3,1\n"), api(manager)
    cement = Material.objects.get(name="Cement")
    cement.density_kg_m3 = 3100
    records.save(user=manager, record=cement)

    plan = client.get(f"/api/v1/imports/{record.pk}/void-preview/").json()
    assert sorted(line["names"] for line in plan["goes"]) == [["M"], ["Sand"]]
    assert plan["stays"] == [
        {"what": "material", "count": 1, "names": ["Cement"], "why": "Edited since the import."}
    ]
    for status in (202, 409):
        asked = {"version": record.version, "reason": "A trial"}
        assert client.post(f"/api/v1/imports/{record.pk}/void/", asked).status_code == status
        settled(record)
    assert (Material.objects.get(), MixDesign.objects.exists()) == (cement, False)


def test_what_is_used_while_the_void_runs_stays_whole(manager, project):
    record = imported(manager, "specimens", SPECIMENS + SECOND, project="P1", loaded_at=LOADED)
    steps = import_voids.record_steps(manager, record)
    notes.add(user=manager, specimen=Specimen.objects.get(code="A"), text="Chipped")
    for step in steps:
        step()
    assert (Specimen.objects.get().code, CreepTest.objects.get().segments.count()) == ("A", 1)


def test_what_an_approved_report_rests_on_stays_until_it_is_revised(void, manager, project):
    records.save(user=manager, record=Room(name="Cellar"))
    specimens = imported(manager, "specimens", SPECIMENS, project="P1", loaded_at=LOADED)
    made = [
        imported(manager, *one) for one in (("readings", WEEK_1), ("results", RESULTS), ("climate", CLIMATE))
    ]
    same = {"project": project, "number": "1", "author": manager, "drawn_up_at": timezone.now()}
    report = Report.objects.create(**same, state="approved", approved_by=manager, approved_at=timezone.now())
    Basis.objects.create(report=report, specimen=Specimen.objects.get())

    assert void(imported(manager, "readings", "days,A (mm)\n9,0.4\n")) == (["1 reading: Voided."], [])
    for record in made:
        goes, (stays,) = void(record)
        assert not goes
        assert "approved report" in stays
    assert (live_values(), Result.objects.live().count(), Room.objects.get().climate.count()) == (
        [0.1, 0.2],
        1,
        1,
    )

    Report.objects.create(**same, revision=2, replaces=report)
    for record in made:
        assert void(record)[1] == []
    assert "1 specimen (A): In use by reports." in void(specimens)[1]


@pytest.mark.parametrize("amend", ["void", "correct"])
def test_a_result_that_was_amended_by_hand_does_not_come_back(manager, project, amend):
    imported(manager, "specimens", SPECIMENS, project="P1")
    imported(manager, "results", RESULTS)
    changes = {"changes": {"inputs": {"peak_force_kn": 410}}} if amend == "correct" else {}
    getattr(results, amend)(user=manager, result=Result.objects.get(), reason="Wrong", **changes)
    assert counts(previewed(manager, "results", RESULTS)) == {"already_there": 1}


def test_a_result_that_went_with_its_import_may_come_again(void, manager, project):
    imported(manager, "specimens", SPECIMENS, project="P1")
    void(imported(manager, "results", RESULTS))
    assert imported(manager, "results", RESULTS).stored_count == 1


def test_climate_that_was_voided_by_hand_does_not_come_back(manager):
    records.save(user=manager, record=Room(name="Cellar"))
    imported(manager, "climate", CLIMATE)
    climate.void(user=manager, reading=ClimateReading.objects.get(), reason="Door open")
    assert counts(previewed(manager, "climate", CLIMATE)) == {"already_there": 1}


def test_imports_of_the_first_release_are_undone_too(void, manager, project):
    make_set(project)
    specimens = imported(manager, "specimens", SPECIMENS.replace("A,", "B,"), project="P1", loaded_at=LOADED)
    first, second = (imported(manager, "readings", file, loaded_at=LOADED) for file in (WEEK_1, WEEK_2))
    # It recorded only what it made, and no gauge settings.
    ImportedRun.objects.filter(~Q(role="made") | Q(model="specimens.gaugesegment")).delete()
    import_module("specimens.migrations.0003_fill_stored_labs").link_starts(apps, None)
    import_module("specimens.migrations.0003_fill_stored_labs").mark_owed(apps, None)
    scheduling.enqueue_owed(link_imports)
    run_due_jobs([link_imports])

    assert void(specimens)[1] == []
    void(first)
    assert live_values() == [0.1, 0.2, 0.3]
    void(second)
    assert (live_values(), CreepTest.objects.get().loaded_at) == ([], None)


@pytest.mark.parametrize(
    ("kind", "file", "model", "field"),
    [
        ("specimens", SPECIMENS, Specimen, "code"),
        ("mixes", "mix,Sand (kg),Cement (kg)\nM,3,1\n", MixDesign, "name"),
        ("history", "mix,Sand (kg/m3),28-day compressive strength (MPa)\nM,1900,30\n", MixDesign, "name"),
    ],
)
def test_what_was_renamed_is_not_imported_again(manager, project, kind, file, model, field):
    imported(manager, kind, file, project="P1")
    setattr(record := model.objects.get(), field, "Better name")
    records.save(user=manager, record=record)
    assert counts(previewed(manager, kind, file, project="P1")) == {"already_there": 1}
