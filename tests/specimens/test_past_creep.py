"""Past creep tests and strains: they are stored as they were given, and nothing is invented for them."""

import csv
import json
import re
from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from labsys.concerns import CONCERNS
from labsys.reports.sections import chapter_of
from predictions.models.versions import CREEP, ModelVersion
from specimens.importing.preview import Preview
from specimens.models.creep import CreepTest
from specimens.models.events import CreepEvent
from specimens.models.imports import Import
from specimens.models.readings import Reading
from specimens.models.specimens import SpecimenSet
from specimens.services import events, imports, readings, records, sets
from specimens.services.creep_results import result_of
from specimens.services.curves import curve_of
from tests.making import MADE_UP_CURVE, log, make_set, make_test, work
from tests.specimens.importing.bringing import answers, command, counts, imported, previewed, settled, voided

SPECIMENS = "specimen,product,stress_mpa\nA,Spruce,4\n"
STRAINS = "specimen,elapsed_days,strain_pct\n" + "".join(
    f"A,{day},{value}\n" for day, value in MADE_UP_CURVE.items()
)


@pytest.fixture
def past(manager, project):
    """An undated test of a specimen with no thickness, read as strain."""
    imported(manager, "specimens", SPECIMENS, project="P1", ended="yes")
    imported(manager, "readings", STRAINS)
    return CreepTest.objects.get()


def url(name, *arguments):
    return reverse(f"admin:{name}", args=arguments)


def problems(record):
    return " ".join(
        line["message"]
        for status in ("wrong", "conflict")
        for line in record.preview["lines"].get(status, ())
    )


def test_the_commands_bring_in_ended_tests_with_falling_and_negative_strains(
    administrator, project, tmp_path
):
    (tmp_path / "s.csv").write_text(SPECIMENS)
    (tmp_path / "r.csv").write_text("specimen,elapsed_days,strain_pct\nA,0.001,-0.02\nA,1,0.3\nA,2,0.1\n")
    command("import_specimens", "--ended", tmp_path / "s.csv", "--project", "P1")
    assert "3 new" in command("import_readings", tmp_path / "r.csv")
    assert "0 new, 3 already there" in command("import_readings", tmp_path / "r.csv")
    test = CreepTest.objects.get()
    assert (test.state, test.is_past, test.unit) == ("ended", True, "%")
    assert {test.loaded_at, test.ended_at, test.last_read_at, test.next_due_at, test.last_deformation_mm} == {
        None
    }
    assert [list(one) for one in curve_of(test)] == [pytest.approx([0.001, 1, 2]), [-0.02, 0.3, 0.1]]


def test_a_past_test_trains_and_is_charted_and_no_page_invents_a_date_or_millimetres(past, manager, web, api):
    past.specimen.project.deformation_limit_pct = 0.1
    records.save(user=manager, record=past.specimen.project)
    wrong, twin = past.readings.order_by("observed_at")[3:5]
    readings.void(user=manager, reading=wrong, reason="Knocked")
    web(manager).post(url("correct_reading", twin.pk), {"value_mm": "0.321", "reason": "Typo"})
    assert Reading.objects.get(corrects__reading=twin).strain_pct == 0.321
    work()
    assert ModelVersion.current(CREEP).summary["curves"] == 1
    assert not any(concern.specimens(manager).exists() for concern in CONCERNS.values())

    pk, its_set, client = past.specimen_id, past.specimen.set, web(manager)
    pages = [url(name, pk) for name in ("specimen_page", "all_readings", "specimen_audit", "specimen_chart")]
    pages += [url("set_page", its_set.pk), url("void_reading", twin.pk), f"{url('compare')}?specimen={pk}"]
    shown = {
        page: client.get(page).content.decode() for page in [*pages, url("specimens_specimen_changelist")]
    }
    shown["report"] = repr(chapter_of(its_set, with_opinion=True).sections)
    for name, text in shown.items():
        assert not re.search(
            r"19(69|70)\b(?<!\d{5})(?<!\.\d{4})|\d mm\b|Deformation \(mm\)(?!</option)", text
        ), name
    assert "Past test" in shown[pages[0]]
    assert "Strain (%)" in shown[pages[3]]
    assert "A (past)" in shown[pages[-1]]
    assert "A is a past test, entered after its end, and its dates are not known." in shown["report"]

    paths = [
        "readings/",
        f"creep-tests/{past.pk}/",
        f"specimens/{pk}/forecast/",
        f"sets/{its_set.pk}/creep-result/",
    ]
    rest = api(manager)
    answers = [rest.get(f"/api/v1/{path}").json() for path in paths]
    assert not re.search(r'_mm": [^n]|"19(69|70)-', json.dumps(answers))
    assert (
        answers[0]["results"][1].items()
        >= {"observed_at": None, "elapsed_days": 7, "strain_pct": 0.31}.items()
    )
    assert (answers[2]["unit"], answers[2]["fit"]["x0_pct"]) == ("%", 0.22)
    assert answers[3]["on_offer"]["total_pct"] > 0.37
    assert answers[3]["next_horizon"]["possible_at"] is None


def test_the_export_of_a_past_test_has_no_dates_and_imports_again(past, manager, web):
    text = web(manager).get(url("export_curve", past.specimen_id, "csv")).getvalue().decode("utf-8-sig")
    row = list(csv.DictReader(text.splitlines()))[1]
    assert (row["observed_at"], row["strain_pct"], "deformation_mm" in row) == ("", "0.31", False)
    assert counts(previewed(manager, "readings", text)) == {"already_there": len(MADE_UP_CURVE)}


def test_a_file_of_tests_in_both_units_loses_no_row(past, manager, project):
    in_mm = make_test(project, "B")
    rows = "specimen,elapsed_days,deformation_mm,strain_pct\nA,125,,0.4\nB,1,0.2,\nB,2,0.3,1\n"
    assert counts(imported(manager, "readings", rows)) == {"new": 3}
    assert (curve_of(past)[1][-1], list(curve_of(in_mm)[1])) == (0.4, [0.2, 0.3])


def test_what_an_undated_test_cannot_take_is_refused(past, manager):
    dated = previewed(manager, "readings", "specimen,observed_at,strain_pct\nA,2024-01-20 10:00,0.4\n")
    assert "has no loading date" in problems(dated)
    in_mm = previewed(manager, "readings", "specimen,elapsed_days,deformation_mm\nA,200,0.4\n")
    assert "is read as strain" in problems(in_mm)
    other = previewed(manager, "readings", "specimen,elapsed_days,strain_pct\nA,7,0.4\n")
    assert problems(other) == "A already has 0.31 % at 7 d after loading."
    with pytest.raises(ValidationError, match="no loading date"):
        events.record(
            user=manager, event=CreepEvent(test=past, kind="end", happened_at=timezone.now(), why="x")
        )


def test_a_past_test_gets_its_date_later_and_stays_ended_whatever_its_events(past, manager, api):
    sent = {"loaded_at": "2020-03-01T10:00:00Z", "version": past.version}
    answer = api(manager).patch(f"/api/v1/creep-tests/{past.pk}/", sent, format="json")
    assert answer.status_code == 200, answer.json()
    past.refresh_from_db()
    assert past.last_read_at == past.loaded_at + timedelta(days=122)
    event = CreepEvent(test=past, kind="unloading", happened_at=past.last_read_at, why="From the notebook")
    events.undo(user=manager, event=events.record(user=manager, event=event), reason="Not this one")
    past.refresh_from_db()
    assert (past.state, past.next_due_at, past.ended_at) == ("ended", None, None)


def test_dated_past_tests_in_millimetres_are_replicates_only_under_the_same_conditions(manager, project):
    rows = "specimen,product,stress_kpa,temperature_c,loaded_at\n" + "".join(
        f"{code},EPS,10,{degrees},2020-01-20 10:00\n"
        for code, degrees in zip("ABC", (23, 23, 60), strict=True)
    )
    imported(manager, "specimens", rows, project="P1", ended="yes")
    imported(manager, "readings", "specimen,observed_at,deformation_mm\nA,2020-01-27 10:00,0.4\n")
    a, b, c = CreepTest.objects.order_by("pk")
    assert a.specimen.set == b.specimen.set != c.specimen.set
    assert (a.state, a.next_due_at, a.last_deformation_mm, list(curve_of(a)[0])) == ("ended", None, 0.4, [7])


def test_many_past_tests_take_few_queries_and_keep_their_history(
    manager, project, django_assert_max_num_queries
):
    rows = "specimen,product,stress_kpa\n" + "".join(f"S{number},EPS,10\n" for number in range(60))
    importer = Preview(manager, "specimens", rows.encode(), answers(project="P1", ended="yes")).importer
    with django_assert_max_num_queries(100):
        assert sum(importer.store(chunk).count for chunk in importer.chunks) == 60
    assert SpecimenSet.objects.get().specimens.count() == 60
    assert CreepTest.history.filter(history_user=manager, version=1, is_past=True).count() == 60


def test_past_tests_are_checked_like_others_and_go_with_a_void(technician, other_project):
    make_test(other_project, "TAKEN")
    head = "specimen,product,thickness_mm,x0_mm,set\nA,EPS,30,1,S1\n"
    for wrong in ("B,EPS,30,31,S1", "taken,EPS,30,1,S1", "B,EPS,30,1,SECRET-001"):
        assert counts(previewed(technician, "specimens", head + wrong, project="P1", ended="yes")) == {
            "new": 1,
            "wrong": 1,
        }
    first = imported(technician, "specimens", head, project="P1", ended="yes")
    second = imported(technician, "specimens", head + "B,EPS,30,1,S1", project="P1", ended="yes")
    assert counts(second) == {"new": 1, "already_there": 1}
    assert [voided(technician, record).state for record in (second, first)] == ["void", "void"]
    assert (CreepTest.objects.get().specimen.code, SpecimenSet.objects.count()) == ("TAKEN", 1)


@pytest.mark.parametrize("by_api", [False, True])
def test_an_upload_says_that_its_tests_are_past(technician, web, api, by_api):
    file = SimpleUploadedFile("old.csv", b"specimen,product,project\nA,EPS,P1\n")
    client, path = (api(technician), "/api/v1/imports/") if by_api else (web(technician), url("import_file"))
    client.post(
        path,
        {"kind": "specimens", "file": file, "ended": "true"},
        **{"format": "multipart"} if by_api else {},
    )
    settled(imports.confirm(user=technician, record=settled(Import.objects.get())))
    assert CreepTest.objects.get().is_undated


def test_a_running_test_is_not_taken_for_a_past_one(manager, project):
    make_test(project)
    record = previewed(manager, "specimens", "specimen\nA\n", project="P1", ended="yes")
    assert "not as a test that has ended" in problems(record)


def test_the_api_takes_times_under_load_and_strains(past, manager, api):
    rest, sent = api(manager), {"specimen": "A", "elapsed_days": 200.5, "strain_pct": 0.4}
    assert [rest.post("/api/v1/readings/", sent, format="json").status_code for _ in "12"] == [201, 200]
    assert [one[-1] for one in curve_of(past)] == [200.5, 0.4]
    assert "specimen" in rest.post("/api/v1/readings/", sent | {"specimen": "B"}, format="json").json()
    assert "strain_pct" in rest.post("/api/v1/readings/", sent | {"strain_pct": 1e99}, format="json").json()


def test_a_running_test_is_read_as_strain_and_judged_by_the_limit(manager, project, web):
    project.deformation_limit_pct = 2
    records.save(user=manager, record=project)
    test, client = make_test(project, thickness_mm=None), web(manager)
    earlier = timezone.localtime() - timedelta(days=1)
    first = {"value_mm": "2.1", "is_strain": "on", "observed_at": earlier.isoformat()}
    client.post(url("log_reading", test.specimen_id), first)
    client.post(url("reading_round"), {f"{test.pk}-value_mm": "2.1"})
    test.refresh_from_db()
    assert [(one.strain_pct, one.deformation_mm) for one in test.readings.all()] == [(2.1, None)] * 2
    assert test.next_due_at
    assert "2.10 %, against a limit of 2 %" in client.get(test.get_absolute_url()).content.decode()


def test_a_test_keeps_its_unit_until_its_readings_are_void(manager, project):
    in_mm, other = make_test(project, curve={1: 0.2}, thickness_mm=50), make_test(project, "B")
    record = imported(
        manager, "readings", "specimen,elapsed_days,value\nA,2,0.5\nB,2,0.5\n", values="strain-pct"
    )
    assert list(curve_of(in_mm)[1]) == [0.2, 0.25]
    other.refresh_from_db()
    assert other.unit == "%"
    voided(manager, record)
    log(other, {2: 0.3})
    assert (other.unit, other.last_deformation_mm) == ("mm", 0.3)


def test_strains_are_never_averaged_with_millimetres(manager, project):
    its_set = make_set(project, "AB")
    for test in CreepTest.objects.all():
        sets.start(user=manager, test=test, loaded_at=timezone.now() - timedelta(days=130))
    imported(manager, "readings", STRAINS)
    log(CreepTest.objects.get(specimen__code="B"), MADE_UP_CURVE)
    result = result_of(its_set)
    assert (result.unit, result.mean.used, result.lacking) == ("mm", ("B",), ["A"])


@pytest.mark.parametrize("shift_days", [-1, 1, 2.5])
def test_times_under_load_move_with_a_corrected_loading_time(manager, project, shift_days):
    test = make_test(project, curve={20: 0.5})
    dated, rows = (
        test.last_read_at,
        "specimen,elapsed_days,deformation_mm\nA,1,0.1\nA,2,0.2\nA,3,0.9\nA,4,0.4\n",
    )
    imported(manager, "readings", rows)
    readings.void(user=manager, reading=test.readings.get(value_mm=0.9), reason="Knocked")
    sets.correct_loading(user=manager, test=test, loaded_at=test.moment_at(24 * shift_days), reason="Typo")
    assert counts(previewed(manager, "readings", rows)) == {"already_there": 4}
    assert list(curve_of(test)[0]) == [1, 2, 4, 20 - shift_days]
    assert test.readings.get(value_mm=0.5).observed_at == dated


@pytest.mark.parametrize(("shift_days", "cause"), [(1, "onto one with a date"), (9, "past the present")])
def test_a_loading_time_is_refused_if_readings_cannot_move_with_it(manager, project, shift_days, cause):
    test = make_test(project, curve={3: 0.3}, days_ago=10)
    imported(manager, "readings", "specimen,elapsed_days,deformation_mm\nA,2,0.2\n")
    with pytest.raises(ValidationError, match=cause):
        sets.correct_loading(
            user=manager, test=test, loaded_at=test.moment_at(24 * shift_days), reason="Typo"
        )
    assert list(curve_of(CreepTest.objects.get())[0]) == [2, 3]


def test_the_upgrade_finds_the_readings_that_were_given_as_times_under_load(manager, project):
    test = make_test(project)
    imported(manager, "readings", "specimen,elapsed_days,deformation_mm\nA,2,0.2\n")
    imported(
        manager, "readings", f"specimen,observed_at,deformation_mm\nA,{test.moment_at(72).isoformat()},0.3\n"
    )
    Reading.objects.update(from_elapsed=False)
    import_module("specimens.migrations.0003_fill_stored_labs").mark_elapsed_readings(apps, None)
    assert list(Reading.objects.filter(from_elapsed=True).values_list("value_mm", flat=True)) == [0.2]
