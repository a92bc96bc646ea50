"""Today's tests, through its requests. The keys and the scanner are in journeys/test_crushing.py."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from specimens.models.instruments import Instrument
from specimens.models.materials import Material
from specimens.models.properties import BreakingMethod
from specimens.models.results import Result
from specimens.models.samples import Sample
from specimens.models.specimens import Specimen
from specimens.services import casting, samples
from specimens.standards.crushing import stands_apart
from specimens.standards.verdicts import summarise
from tests.browser_forms import submit
from tests.making import make_test
from tests.specimens.breaking.cases import cast, crush, save, text_of

TODAY, CHECK, FIND = "/admin/today/", "/admin/today/check/", "/admin/today/find/"
CUBE = {"length_mm": 150, "width_mm": 150, "thickness_mm": 150}
WHOLE = {
    "mass_g": "8100",
    "length_mm": "150,2",
    "width_mm": "149.8",
    "thickness_mm": "150",
    "peak_force_kn": "900",
}


@pytest.fixture
def book(manager, project):
    concrete = save(Material(project=project, name="Concrete"))

    def cubes(ages=(28, 28, 28), days_ago=28, size=CUBE):
        cast_at = timezone.now() - timedelta(days=days_ago, seconds=1)
        sample = Sample(project=project, material=concrete, cast_at=cast_at, strength_class="C30/37")
        samples.book(user=manager, sample=sample, plans=[casting.Plan("compression", ages, size)])
        return list(Specimen.objects.filter(set__sample=sample))

    return cubes


@pytest.fixture
def bench(web, technician):
    return web(technician)


def typed(rows, **shared):
    """`rows` maps each specimen to its force, or to all that is typed in its row."""
    data = {"method": BreakingMethod.objects.get(name="EN 12390-3").pk} | shared
    for specimen, values in rows.items():
        values = values if isinstance(values, dict) else {"peak_force_kn": values}
        data |= {f"{specimen.pk}-{name}": value for name, value in values.items()}
    return data


def verdict(client, rows, **shared):
    """Of the first row."""
    return text_of(client.get(CHECK, typed(rows, row=next(iter(rows)).pk, **shared)))


def listed(page):
    return [row.specimen for row in page.context["rows"]]


def confirmed(page):
    return {
        f"{row.specimen.pk}-questioned": row.form["questioned"].value()
        for row in page.context["rows"]
        if row.form
    }


def test_it_lists_what_is_due_from_all_sets_in_ones_projects(bench, book, project, other_project):
    at_7_days, *_ = book((7, 28, 28), days_ago=7)
    late = book((28,), days_ago=31)
    cast(other_project)
    cast(project, "pull_off", ages=[28])
    page = bench.get(TODAY)
    assert listed(page) == [*late, at_7_days]
    assert "1 other test due" in text_of(page)
    assert page.text.count("Overdue") == 1


def test_the_strength_is_shown_before_anything_is_stored_and_then_stored_as_shown(bench, book):
    [cube], [cylinder] = book((28,)), book((28,), size={"diameter_mm": 100, "thickness_mm": 200})
    rows = {
        cube: WHOLE | {"failure": "satisfactory"},
        cylinder: {"diameter_mm": "100.4", "thickness_mm": "199", "peak_force_kn": "280"},
    }
    assert "40.0 MPa 2400 kg/m³" in verdict(bench, rows)
    assert "outside 0.6 ± 0.2" in verdict(bench, rows, rate_mpa_s="13.5")
    assert not Result.objects.exists()
    assert not Specimen.objects.exclude(mass_g=None).exists()
    assert f"{cylinder.pk}-width_mm" not in bench.get(TODAY).text

    text = text_of(bench.post(TODAY, typed(rows, rate_mpa_s="0,6"), follow=True))

    assert "Saved 2 results." in text
    assert "40.0 MPa" in text
    assert "35.4 MPa" in text
    stored = cube.results.get()
    assert stored.inputs == {"peak_force_kn": 900, "failure": "satisfactory", "rate_mpa_s": 0.6}
    assert stored.outcome["flags"] == []
    assert Specimen.objects.get(pk=cube.pk).size == "150.2 × 149.8 × 150"


@pytest.mark.parametrize(
    ("change", "question"),
    [
        ({"peak_force_kn": "900000"}, "above the highest plausible value"),
        ({"peak_force_kn": "90"}, "hard to believe of C30/37"),
        ({"peak_force_kn": "700"}, "far from the rest of its set: 40.0, 40.9 MPa"),
        ({"mass_g": "8.1"}, "Is the mass in g"),
        ({"mass_g": "6100"}, "density of 1807 kg/m³ is far from the sample's 2400, 2400"),
        ({"width_mm": "105", "mass_g": "", "peak_force_kn": "630"}, "is 105, and the mould's is 150"),
    ],
)
def test_a_doubtful_row_is_held_back_until_it_is_confirmed(bench, book, change, question):
    odd, second, third = book()
    rows = {odd: WHOLE | change, second: WHOLE, third: WHOLE | {"peak_force_kn": "920"}}
    assert question in verdict(bench, rows)

    page = bench.post(TODAY, typed(rows))

    assert {one.specimen for one in Result.objects.all()} == {second, third}
    assert question in text_of(page)
    assert (
        bench.post(TODAY, typed({odd: WHOLE | change | {"failure": "shear"}}) | confirmed(page)).status_code
        == 200
    )
    assert "Saved 1 result" in text_of(bench.get(submit(page, **typed({}), **confirmed(page)).url))


@given(st.lists(st.floats(1, 100), min_size=1, max_size=3))
def test_a_set_of_up_to_three_that_will_be_flagged_has_a_value_that_is_questioned(values):
    apart = [stands_apart(one, values[:at] + values[at + 1 :], 15) for at, one in enumerate(values)]
    assert any(apart) == bool(summarise(values, 15).flags)


def test_a_bad_row_keeps_what_was_typed_and_costs_no_other(bench, book):
    good, comma, partial, forceless, future = book((28,) * 5)
    tomorrow = (timezone.now() + timedelta(days=1)).isoformat()
    rows = {good: "900", comma: "9,0,0", partial: {"length_mm": "150.1"}, forceless: {"failure": "shear"}}
    page = bench.post(TODAY, typed(rows | {future: {"peak_force_kn": "901", "observed_at": tomorrow}}))
    assert Result.objects.get().specimen == good
    assert page.context["script"]["stored"] == [good.pk]
    assert 'value="9,0,0"' in page.text
    assert 'value="shear" selected' in page.text
    for said in ("4 rows need another look", "Give the whole size", "Type the peak force", "in the future"):
        assert said in text_of(page)


def test_a_second_tap_stores_nothing_and_a_second_person_is_told(web, bench, manager, book):
    [cube] = book((28,))
    now = timezone.now().replace(microsecond=0)
    data = typed({cube: WHOLE | {"observed_at": now.isoformat()}})
    assert [bench.post(TODAY, data).status_code for _ in range(2)] == [302, 302]
    assert cube.history.count() == 2

    page = web(manager).post(TODAY, typed({cube: WHOLE | {"mass_g": "8000", "peak_force_kn": "850"}}))

    assert "has a result of this test already" in text_of(page)
    assert "technician entered 40.0 MPa" in text_of(page)
    assert 'value="850"' in page.text
    assert (Result.objects.count(), Specimen.objects.get().mass_g) == (1, 8100)
    assert "40.0 MPa, entered by technician" in text_of(web(manager).get(FIND, {"id": cube.pk}))


def test_with_two_presses_one_must_be_chosen(bench, book):
    [cube] = book((28,))
    _, second = (save(Instrument(code=code, kind="press")) for code in ("P-1", "P-2"))
    assert "Testing machine: This field is required" in verdict(bench, {cube: "900"})
    assert 'value="900"' in bench.post(TODAY, typed({cube: "900"})).text
    assert "P-2 has no calibration" in verdict(bench, {cube: "900"}, instrument=second.pk)
    bench.post(TODAY, typed({cube: "900"}, instrument=second.pk))
    assert Result.objects.get().instrument == second


def test_yesterdays_tests_are_late_unless_their_time_is_given(bench, book):
    [cube] = book((7,), days_ago=8)
    assert "late, outside the window of 7 d" in verdict(bench, {cube: "600"})
    yesterday = cube.planned_tests.get().due_at
    row = {"peak_force_kn": "600", "observed_at": timezone.now().isoformat()}
    assert bench.post(TODAY, typed({cube: row}, observed_at=yesterday.isoformat())).status_code == 302
    assert Result.objects.get().tested_at == yesterday


def test_cubes_may_be_weighed_first_and_a_second_weighing_is_questioned(bench, book):
    [cube] = book((28,))
    page = bench.post(TODAY, typed({cube: {"mass_g": "8100"}}), follow=True)
    assert "Saved the mass or size of 1 specimen" in text_of(page)
    assert 'placeholder="8100"' in page.text
    assert "Check this" not in verdict(bench, {cube: WHOLE})
    assert "was measured before as 8100" in verdict(bench, {cube: WHOLE | {"mass_g": "8110"}})


def test_a_scan_finds_any_specimen_that_can_be_crushed(bench, book, technician, project, other_project):
    early, done = book((28, 28), days_ago=20)
    crush(technician, done, 800)
    [secret], creep = cast(other_project, ages=[28]), make_test(project).specimen
    assert "Not due yet" in bench.get(FIND, {"code": early.code.lower()}).text
    assert "early, outside the window" in verdict(bench, {early: "800"})
    assert listed(bench.get(TODAY, {"also": f"{early.pk},{secret.pk}"})) == [early]
    for query, said in [
        ({"id": done.pk}, "has its result already"),
        ({"id": creep.pk}, "is for a creep test"),
        ({"id": secret.pk}, "no such specimen"),
        ({"code": "<b>x\0"}, "no specimen “&lt;b&gt;x"),
    ]:
        answer = bench.get(FIND, query).text
        assert said in answer
        assert "<tr" not in answer
    assert "outside your projects" in text_of(bench.post(TODAY, typed({secret: "60"}), follow=True))


def test_more_specimens_take_no_more_queries(bench, book, technician):
    def queries():
        crush(technician, book()[0], 900)
        with CaptureQueriesContext(connection) as made:
            bench.get(TODAY)
        return len(made)

    _, few, more = queries(), queries(), queries()
    assert few == more
