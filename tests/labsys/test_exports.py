import csv
import io
import re
from datetime import UTC, date, datetime, timedelta
from html import unescape

import pytest
from django.contrib import admin
from django.core.management import call_command
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils.formats import date_format
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from specimens.models.climate import ClimateReading, Room
from specimens.models.materials import Material
from specimens.models.readings import GaugeSegment, Reading
from specimens.services import readings, records
from specimens.web import sheets
from tests.making import MADE_UP_CURVE, make_set, make_test, work
from tests.specimens.breaking.cases import cast, crush

endings = pytest.mark.parametrize("ending", ["csv", "xlsx"])
# An hour before the clocks go back in the lab's zone.
LOADED_AT = datetime(2025, 10, 26, 0, 0, tzinfo=UTC)


def table(browser, name, ending="csv", **filters):
    response = browser.get(f"/admin/export/{name}.{ending}", filters)
    assert response.streaming
    content = b"".join(response.streaming_content)
    if ending == "csv":
        return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    headings, *rows = workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()
    return [dict(zip(headings, row, strict=True)) for row in rows]


NUMBER = r"(?<![\w.])\d+(?:\.\d+)?"
# Words that only join figures, and links that lead to work.
JOINING = {"to", "of", "mean", "not", "start", "test", "tests", "d", "h", "min", "days", "day"}


def missing_from(rows, page):
    """Each word and number on the list's page that the same row of its export lacks."""
    missing, lines = [], re.findall("<tr>(.*?)</tr>", page.context["cl"].body(), re.S)
    for row, line in zip(rows, lines, strict=False):
        cells = re.findall("<t[dh].*?</t[dh]>", line, re.S)
        assert cells
        filled = {heading: value for heading, value in row.items() if value not in ("", None)}
        # A date is shown in words, and a yes by its heading.
        times = [date_format(one, "DATETIME_FORMAT") for one in filled.values() if isinstance(one, datetime)]
        times += [date_format(one) for one in filled.values() if isinstance(one, date)]
        text = " ".join(map(str, [*filled, *filled.values(), *times])).lower()
        numbers = [float(one) for one in re.findall(NUMBER, text)]
        for cell in cells:
            cell = re.sub(r'<b aria-hidden.*?</b>|<span class="buttons">.*</span>', "", cell, flags=re.S)
            shown = unescape(re.sub(r"<[^>]*>", " ", cell)).lower()
            words = set(re.findall(r"[^\W\d]+", shown)) - JOINING
            missing += [(word, shown) for word in words if word not in text]
            for number in re.findall(NUMBER, shown):
                half_step = 0.501 * 10 ** -len(number.partition(".")[2])
                if not any(abs(float(number) - one) <= half_step for one in numbers):
                    missing.append((number, shown))
    return missing


@endings
def test_every_list_exports_what_it_shows(project, other_project, administrator, customer, web, ending):
    make_test(project, curve=MADE_UP_CURVE)
    make_test(other_project, "HIDDEN", MADE_UP_CURVE, material="Hidden foam")
    admin.autodiscover()
    for user in (administrator, customer):
        browser = web(user)
        for model, model_admin in admin.site._registry.items():
            name = model._meta.model_name
            listed = browser.get(f"/admin/{model._meta.app_label}/{name}/")
            if listed.status_code == 403:
                assert browser.get(f"/admin/export/list/{name}.{ending}").status_code == 403
            elif listed.status_code == 200:
                rows = table(browser, f"list/{name}", ending)
                shown = (
                    listed.context["cl"].result_count
                    if "cl" in listed.context
                    else len(listed.context["rows"])
                )
                assert len(rows) == shown, model_admin
                assert "<span" not in str(rows)
                assert user is administrator or "hidden" not in str(rows).lower()
    assert {row["specimen"] for row in table(browser, "readings", ending)} == {"A"}


def test_an_export_follows_the_filters_and_the_order(project, other_project, manager, web):
    for code, where in [("A1", project), ("A2", project), ("B", project), ("A3", other_project)]:
        make_test(where, code, {1: 0.1})
    asked = {"q": "A", "project__id__exact": project.pk, "o": "-1", "p": 7}
    assert [row["Specimen"] for row in table(web(manager), "list/specimen", **asked)] == ["A2", "A1"]
    assert [row["specimen"] for row in table(web(manager), "readings", **asked)] == ["A1", "A2"]
    assert web(manager).get("/admin/export/readings.csv?nothing=1").status_code == 400


def test_others_readings_and_the_audit_are_closed(other_project, customer, web):
    specimen_id = make_test(other_project, curve={1: 0.1}).specimen_id
    assert web(customer).get(f"/admin/export/specimen/{specimen_id}/readings.csv").status_code == 404
    assert web(customer).get("/admin/export/audit.csv").status_code == 403


@endings
def test_text_stays_text_and_numbers_stay_whole(project, manager, web, ending):
    names = ["=SUM(1+1)", "@A1", "<b>x & y", "<r><t>x</t></r>", "Prüfkörper"]
    for name in names:
        records.save(user=manager, record=Material(name=name, family="007", density_kg_m3=12.100000000000001))
    rows = table(web(manager), "list/material", ending)
    guard = "'" if ending == "csv" else ""
    assert {row["Name"] for row in rows} == {guard * (name[0] in "=@") + name for name in names}
    assert rows[0]["Family"] == "007"
    assert ("12.100000000000001" if ending == "csv" else 12.100000000000001) in rows[0].values()


def test_specimens_export_their_forecasts_in_a_fixed_number_of_queries(project, manager, web):
    test, browser, counts = make_test(project, curve=MADE_UP_CURVE), web(manager), []
    work()
    browser.get("/admin/")  # The first request also sets the lab up.
    for codes in ("B", "CDEFG"):
        make_set(project, codes)
        with CaptureQueriesContext(connection) as queries:
            first = table(browser, "list/specimen", "xlsx")[0]
        counts.append(len(queries))
    assert counts[0] == counts[1]
    assert first["ISO, 10 years (mm)"] == test.specimen.forecast.iso_mm
    assert (first["Forecast is current"], type(first["Loaded at"])) == ("yes", datetime)


def test_specimens_export_their_result_status_and_load(project, manager, web):
    crushed, waiting, _ = cast(project, days_ago=40)
    result = crush(manager, crushed, 60)
    make_set(project, ["CREEP"], stress_kpa=12.5)
    rows = {row["Specimen"]: row for row in table(web(manager), "list/specimen", "xlsx")}
    shown = [rows[crushed.code][name] for name in ("Status", "Result", "Result unit", "Result of")]
    assert shown == [
        "Tested",
        result.outcome["values"]["compressive_strength"],
        "MPa",
        "Compressive strength",
    ]
    assert (rows[waiting.code]["Status"], rows[waiting.code]["Due status"]) == ("To be tested", "Overdue")
    assert (rows["CREEP"]["Status"], rows["CREEP"]["Stress (kPa)"]) == ("Not started", 12.5)


def test_climate_and_the_audit_export(project, manager, web):
    room = records.save(user=manager, record=Room(name="Cellar"))
    ClimateReading.objects.create(room=room, observed_at=LOADED_AT, temperature_c=23.1, entered_by=manager)
    [row] = table(web(manager), f"room/{room.pk}/climate")
    assert list(row.values()) == ["Cellar", "2025-10-26T02:00:00+02:00", "23.1", ""]
    [change] = table(web(manager), "audit", kind="room")
    assert (change["Who"], "Cellar" in change["Record"]) == ("manager", True)


def test_the_due_list_exports(project, other_project, technician, web):
    make_test(project, "LATE", {1: 0.1})
    make_test(other_project, "HIDDEN", {1: 0.1})
    assert "/admin/export/due.csv?only=overdue" in web(technician).get("/admin/due/?only=overdue").text
    [row] = table(web(technician), "due", only="overdue")
    assert (row["Overdue"], row["Specimen"], row["What"]) == ("yes", "LATE", "Creep reading")
    assert row["Simulated"] == "no"


def test_more_rows_than_a_worksheet_holds_are_not_cut_off(project, manager, web, monkeypatch):
    make_test(project, curve=MADE_UP_CURVE)
    monkeypatch.setattr(sheets, "MAX_XLSX_ROWS", 10)
    assert "Export them as CSV" in web(manager).get("/admin/export/readings.xlsx", follow=True).text


codes = st.sampled_from(
    ["=SUM(1+1)", "007", "1.50", "-A", "1e5", "3-4", 'a,"b"; c', "Ø 12 µ", "NA", "<r>x</r>"]
)
moments = st.timedeltas(timedelta(0), timedelta(hours=3)) | st.timedeltas(timedelta(0), timedelta(days=400))
values = st.tuples(st.floats(-9, 9) | st.integers(0, 9000).map(lambda um: um / 1000), st.booleans())


@endings
@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(curves=st.dictionaries(codes, st.dictionaries(moments, values, min_size=1), min_size=1, max_size=3))
def test_exported_readings_import_again_unchanged(project, manager, web, tmp_path, ending, curves):
    def stored():
        return {(one.test_id, one.observed_at, one.deformation_mm) for one in Reading.objects.all()}

    def import_again():
        call_command("import_readings", file, "--user", "manager", stdout=io.StringIO(), stderr=io.StringIO())
        assert stored() == before

    with transaction.atomic():
        for code, curve in curves.items():
            make_test(project, code, loaded_at=LOADED_AT, gauge=GaugeSegment(zero_mm=12.34, direction=-1))
            entries = [
                readings.ReadingEntry(code, LOADED_AT + since, *value) for since, value in curve.items()
            ]
            readings.log(user=manager, entries=entries)
        before, file = stored(), tmp_path / f"readings.{ending}"
        file.write_bytes(b"".join(web(manager).get(f"/admin/export/{file.name}").streaming_content))
        import_again()
        Reading.objects.all().delete()
        import_again()
        transaction.set_rollback(True)
