"""Search, the list of specimens, and several of them on one chart."""

from math import ceil

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from labsys.admin.specimens import SpecimenAdmin
from labsys.views import comparison
from predictions.models.forecasts import Forecast
from specimens.models.mixes import MixDesign
from specimens.models.planning import TIMES, PlannedTest
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import records, results
from tests.labsys.test_board import add_report
from tests.making import MADE_UP_CURVE, make_set, make_test, work

LIST, SEARCH, COMPARE = "/admin/specimens/specimen/", "/admin/search/", "/admin/compare/"


def codes(client, **asked):
    return [specimen.code for specimen in client.get(LIST, asked).context["cl"].result_list]


def column(name):
    return SpecimenAdmin.list_display.index(name)


@pytest.fixture
def curves(project):
    for code, times, kpa in (("A", 3, 20), ("B", 1, 10), ("C", 2, 10)):
        curve = {day: round(mm * times, 2) for day, mm in MADE_UP_CURVE.items()}
        make_test(project, code, curve, days_ago=123 + times, stress_kpa=kpa)
    make_set(project, ["0 unstarted"])
    work()


def crush(user, project, forces_kn):
    made = make_set(project, list(forces_kn), material="Mortar")
    entries = []
    for specimen in made.specimens.all():
        specimen.creep_test.delete()
        inputs = {"peak_force_kn": forces_kn[specimen.code], "failure": "satisfactory"}
        entries.append(
            results.ResultEntry(Specimen.objects.get(pk=specimen.pk), "compression", timezone.now(), inputs)
        )
    results.record(user=user, entries=entries)


def test_search_finds_every_kind_within_ones_projects(web, manager, technician, project, other_project):
    for one in (project, other_project):
        make_set(one, [f"{one.code} floor <b>"], material=f"{one.code} floor foam")
        records.save(user=manager, record=MixDesign(project=one, name=f"{one.code} floor screed"))
        add_report(manager, one, f"{one.code} floor", "approved")

    client = web(technician)
    page = client.get(SEARCH, {"q": "FLOOR"})
    assert [(group["label"], group["total"]) for group in page.context["groups"]] == [
        (label, 1) for label in ("specimens", "sets", "reports", "materials", "mix designs", "projects")
    ]
    assert "SECRET" not in page.text
    assert "floor &lt;b&gt;" in page.text
    for group in page.context["groups"]:
        assert client.get(group["url"]).context["cl"].result_count == 1


def test_a_whole_code_opens_its_specimen(web, technician, project, other_project):
    own, _ = (make_set(one, [one.code]).specimens.get() for one in (project, other_project))
    assert web(technician).get(SEARCH, {"q": " P1 "}).url == own.get_absolute_url()
    assert "Nothing matches" in web(technician).get(SEARCH, {"q": "SECRET"}).text


@pytest.mark.parametrize("words", ["", "\0", 'x"', "%", "x " * 2000])
def test_odd_searches_find_nothing(web, manager, project, words):
    assert web(manager).get(SEARCH, {"q": words}).context["groups"] == []
    assert web(manager).get(LIST, {"q": words, "property": words}).status_code == (
        400 if words == "\0" else 200
    )


def test_ranges_take_a_point_or_a_comma(web, manager, curves):
    client = web(manager)
    assert codes(client, last_from="0,5") == codes(client, last_from="0.5", last_to="") == ["A", "C"]
    assert codes(client, last_from="0,5", last_to="0,74") == ["C"]
    middle = Forecast.objects.get(specimen__code="C")
    assert codes(client, iso_from=middle.iso_mm + 0.01) == ["A"]
    assert codes(client, ml_to=middle.ml_mm - 0.01) == ["B"]

    page = client.get(LIST, {"ml_from": "1,2,3"})
    assert page.context["cl"].result_count == 0
    assert 'class="errorlist"' in page.text


def test_sorting_puts_specimens_without_a_value_last(web, manager, curves):
    client = web(manager)
    for name in ("last_reading", "iso", "ml"):
        assert codes(client, o=column(name)) == ["B", "C", "A", "0 unstarted"]
        assert codes(client, o=-column(name)) == ["A", "C", "B", "0 unstarted"]
    assert codes(client, o=column("next_due")) == ["A", "C", "B", "0 unstarted"]


@pytest.mark.parametrize("per_page", [1, 2, 4])
def test_pages_list_what_is_due_first_and_then_the_rest_by_code(web, manager, project, monkeypatch, per_page):
    for code, days_ago in (("X", 1), ("Y", 3)):
        make_test(project, code, {}, days_ago=days_ago)
    made = make_set(project, ["C", "A", "Z", "B"])
    now = timezone.now()
    for code, due_at, done in (("Z", now, False), ("B", now, True), ("C", None, False)):
        specimen, times = made.specimens.get(code=code), dict.fromkeys(TIMES, due_at)
        PlannedTest.objects.create(specimen=specimen, kind="compression", done=done, **times)
    client = web(manager)
    assert codes(client) == list("YXZABC")

    monkeypatch.setattr(SpecimenAdmin, "list_per_page", per_page)
    pages = [codes(client, p=number) for number in range(1, ceil(6 / per_page) + 1)]
    assert pages == [list("YXZABC"[start : start + per_page]) for start in range(0, 6, per_page)]


def test_breaking_results_are_shown_filtered_and_sorted(web, manager, project):
    crush(manager, project, {"weak": 225, "strong": 900, "fair": 450})
    make_test(project)
    client, strength = web(manager), {"property": "compressive_strength"}

    assert codes(client, o=-column("result"), **strength) == ["strong", "fair", "weak"]
    assert codes(client, result_from="15,5", result_to="25", **strength) == ["fair"]
    assert codes(client, status="tested") == ["fair", "strong", "weak"]
    assert codes(client, status="running") == ["A"]
    assert "20.0 MPa" in client.get(LIST, {"q": "fair"}).text


def test_simulated_specimens_are_marked(web, manager, curves):
    SpecimenSet.objects.filter(specimens__code="B").update(simulated=True)
    client = web(manager)
    assert codes(client, data="simulated") == ["B"]
    assert client.get(LIST).text.count("Simulated</span>") == 1
    assert "B (simulated)" in client.get(COMPARE, {"set": Specimen.objects.get(code="B").set_id}).text


def test_the_lists_queries_do_not_grow_with_its_rows(web, manager, project, curves):
    client = web(manager)

    def queries():
        with CaptureQueriesContext(connection) as made:
            client.get(LIST)
        return len(made)

    crush(manager, project, {"first": 100})
    queries()
    few = queries()
    crush(manager, project, {"second": 100, "third": 100})
    make_test(project, "D", {7: 1})
    assert queries() == few


def legend(page):
    shapes = page.context["spec"]["layer"][1]["encoding"]["shape"]["scale"]
    assert len(set(shapes["range"])) >= len(shapes["domain"])
    return shapes["domain"]


def test_ticked_specimens_share_a_chart_each_with_its_own_shape(web, customer, curves):
    page = web(customer).get(COMPARE, {"specimen": [one.pk for one in Specimen.objects.exclude(code="C")]})
    assert legend(page) == ["A", "B"]
    assert [one.code for one in page.context["left_out"]] == ["0 unstarted"]
    points = page.context["spec"]["data"]["values"]
    assert [point["value"] for point in points if point["specimen"] == "B"] == list(MADE_UP_CURVE.values())


def test_a_materials_load_levels_share_a_chart(web, customer, curves):
    specimen_set = Specimen.objects.get(code="A").set
    assert f"?material={specimen_set.material_id}" in web(customer).get(specimen_set.get_absolute_url()).text
    page = web(customer).get(
        COMPARE, {"material": specimen_set.material_id, "by": "load", "measure": "strain"}
    )
    assert legend(page) == ["EPS 12, 10 kPa", "EPS 12, 20 kPa"]
    assert page.context["spec"]["data"]["values"][-1]["value"] == pytest.approx(100 * 1.11 / 29.8)


def test_more_specimens_than_shapes_are_told_apart_by_load_or_refused(web, manager, curves, monkeypatch):
    everything = {"specimen": [one.pk for one in Specimen.objects.all()]}
    monkeypatch.setattr(comparison, "SHAPES", ["circle", "square"])
    assert len(legend(web(manager).get(COMPARE, everything))) == 2
    monkeypatch.setattr(comparison, "SHAPES", ["circle"])
    assert "Choose fewer" in web(manager).get(COMPARE, everything).text


def test_a_chart_shows_nothing_of_other_projects(web, customer, other_project):
    specimen = make_test(other_project, "SECRET-1", MADE_UP_CURVE).specimen
    work()
    for asked in (
        {"specimen": specimen.pk},
        {"set": specimen.set_id},
        {"material": specimen.set.material_id},
    ):
        page = web(customer).get(reverse("admin:compare"), asked)
        assert "spec" not in page.context
        assert "SECRET" not in page.text
