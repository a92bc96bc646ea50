"""A product's allowable stress, and two products side by side, on the page and through the API."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from specimens.models.creep_methods import CreepMethod
from specimens.models.jobs import Queue
from specimens.models.materials import Material
from specimens.models.projects import Project
from specimens.models.specimens import SpecimenSet
from specimens.services import readings, records
from tests.creep_sets import creep_set, edit, happen, members
from tests.making import log, run_jobs


@pytest.fixture
def product(project):
    """The worked example: 1.62 % at 45 kPa and 2.28 % at 60 kPa, after 10 years."""
    creep_set(project, 45, [1.62])
    return creep_set(project, 60, [2.28]).material


@pytest.fixture
def ask(api, manager):
    def get(material, user=manager, **query):
        url = f"/api/v1/materials/{material.pk}/allowable-stress/"
        answer = api(user).get(url, {"limit_pct": 2, "years": 10} | query)
        assert answer.status_code == 200, answer.text
        return answer.json()

    return get


def page_of(browser, material, **query):
    return browser.get(reverse("admin:product_page", args=[material.pk]), query).text


def test_the_worked_example_allows_53_6_kpa(web, manager, product, ask):
    answer = ask(product)
    assert (answer["iso_kpa"], answer["iso_reasons"]) == (pytest.approx(53.636, abs=0.01), [])
    assert (answer["ml_kpa"], "not up to date" in answer["ml_reasons"][0]) == (None, True)
    assert "<strong>53.6 kPa</strong>" in page_of(web(manager), product, limit_pct="2,0")

    higher, lower, later = ask(product, limit_pct=3), ask(product, limit_pct=1.5), ask(product, years=25)
    assert (higher["iso_kpa"], higher["iso_at_least"]) == (60, True)
    assert (lower["iso_kpa"], "already gives 1.62 %" in lower["iso_reasons"][0]) == (None, True)
    assert (later["iso_kpa"], "needs 304 days" in later["iso_reasons"][1]) == (None, True)


def test_a_set_that_has_run_past_the_limit_counts_though_its_fit_is_invalid(project, product, ask):
    assert ask(product, limit_pct=3)["iso_kpa"] == 60
    log(members(creep_set(project, 60, [2.28], last_day=100))[0], {110: 1.2, 122: 2.5})
    answer = ask(product, limit_pct=3)
    assert (answer["iso_kpa"], answer["iso_at_least"]) == (45, True)
    assert "A set failed at 60.0 kPa" in answer["iso_reasons"][0]


def test_the_advice_is_made_alike_and_never_from_a_stale_forecast(web, api, manager, product, ask):
    run_jobs(Queue.QUICK)
    low, high = (
        api(manager).get(f"/api/v1/specimens/{members(one)[0].specimen_id}/forecast/").json()["horizons"][1]
        for one in product.sets.order_by("pk")
    )
    limit_pct = low["ml"] + high["ml"]  # Halfway, at a thickness of 50 mm.
    answer = ask(product, limit_pct=limit_pct)
    assert answer["ml_kpa"] == pytest.approx(52.5)
    assert (answer["ml_lower_kpa"] or 0) < answer["ml_kpa"] < answer["ml_upper_kpa"]
    assert answer["sets"][0]["ml_upper_pct"] == pytest.approx(2 * low["ml_upper"])
    assert 'id="ml-spec"' in page_of(web(manager), product)
    assert ask(product, years=100, limit_pct=50)["ml_kpa"] is None

    log(members(product.sets.first())[0], {125: 0.6})
    assert ask(product, limit_pct=limit_pct)["ml_kpa"] is None
    assert 'id="ml-spec"' not in page_of(web(manager), product)


def test_the_limit_and_the_years_come_from_the_project_unless_they_are_given(
    web, api, manager, project, product
):
    url = f"/api/v1/materials/{product.pk}/allowable-stress/"
    assert "Give a limit" in api(manager).get(url).json()["limit_pct"][0]
    assert "year" in api(manager).get(url, {"limit_pct": 2, "year": 25}).json()
    assert "Give a limit" in page_of(web(manager), product)
    for name, value in [
        ("limit_pct", "nan"),
        ("limit_pct", 0),
        ("limit_pct", 101),
        ("years", 0),
        ("like", 999),
    ]:
        assert list(api(manager).get(url, {"limit_pct": 2, name: value}).json()) == [name]
        assert "53.6" not in page_of(web(manager), product, **{"limit_pct": 2, name: value})

    edit(project, deformation_limit_pct=2, design_life_years=8)
    answer = api(manager).get(url).json()
    assert (answer["limit_pct"], answer["years"], answer["iso_kpa"] > 53.7) == (2, 8, True)


def test_of_sets_at_one_stress_the_worst_counts(project, product, ask):
    creep_set(project, 45, [1.2])
    assert ask(product)["iso_kpa"] == pytest.approx(53.636, abs=0.01)
    creep_set(project, 46, [2.1])
    assert ask(product)["iso_kpa"] is None


def test_no_stress_is_allowed_at_which_a_set_has_failed(project, product, ask):
    collapsed = creep_set(project, 50, [1.7, 1.7])
    happen(members(collapsed)[0], "collapse", 123)
    answer = ask(product)
    assert (answer["iso_kpa"], answer["iso_at_least"]) == (45, True)
    assert "failed at 50.0 kPa" in answer["iso_reasons"][0]

    happen(members(collapsed)[0], "void", 124)
    assert ask(product)["iso_kpa"] == pytest.approx(50 + 10 * 0.3 / 0.58, abs=0.01)

    creep_set(project, 53, [4], last_day=100)  # Too short for 10 years, but past the limit at one.
    assert ask(product)["iso_kpa"] == 50


def test_only_sets_that_were_tested_alike_share_a_curve(web, manager, project, product, ask):
    warm = records.save(user=manager, record=CreepMethod(name="Warm", temperature_c=70))
    others = [
        creep_set(project, 50, [9], method=warm),
        creep_set(project, 50, [8], descriptors={"temperature_c": 40}),
        *(creep_set(project, kpa, [7]) for kpa in (30, 40, 50)),
    ]
    SpecimenSet.objects.filter(pk__in=[one.pk for one in others[2:]]).update(simulated=True)
    creep_set(project, 30, [1], descriptors={"temperature_c": 23})

    answer = ask(product)
    assert (round(answer["iso_kpa"], 1), answer["simulated"], len(answer["sets"])) == (53.6, False, 3)
    assert [len(one["sets"]) for one in answer["other_series"]] == [1, 1, 3]
    assert ask(product, like=others[0].code)["conditions"] == "Warm, 70 °C, 50 % RH"
    assert ask(product, like=others[2].pk)["simulated"]
    assert "Simulated data" in page_of(web(manager), product, like=others[2].pk)


def test_past_tests_that_were_read_as_strain_count(web, manager, project, ask):
    creep_set(project, 45, [1.62], past=True)
    product = creep_set(project, 60, [2.28], past=True).material
    run_jobs(Queue.QUICK)
    answer = ask(product)
    assert round(answer["iso_kpa"], 1) == 53.6
    assert 1 < answer["sets"][0]["ml_pct"] < 2.5
    assert "Past test" in page_of(web(manager), product)

    first = members(product.sets.order_by("pk").first())[0].readings.earliest("observed_at")
    readings.void(user=manager, reading=first, reason="It was not read at 60 s")
    run_jobs(Queue.QUICK)
    answer = ask(product, limit_pct=1.9)
    assert (answer["iso_kpa"], "it has no X0" in answer["iso_reasons"][1]) == (None, True)
    assert answer["ml_kpa"] > 45


def test_a_shared_product_shows_each_person_only_their_projects_sets(
    web, api, manager, technician, customer, project, other_project, ask
):
    shared = records.save(user=manager, record=Material(name="Shared"))
    creep_set(project, 45, [1.62], material=shared)
    hidden = creep_set(other_project, 60, [2.28], material=shared)
    secret = creep_set(other_project, 45, [1], material="Secret foam").material

    assert round(ask(shared)["iso_kpa"], 1) == 53.6
    assert ask(shared, project=project.code)["iso_kpa"] == 45
    for user in (technician, customer):
        assert ask(shared, user)["iso_kpa"] == 45
        assert hidden.code not in page_of(web(user), shared, limit_pct=2)
        assert "Secret" not in web(user).get(reverse("admin:product_list")).text
        assert "Secret" not in compared_page(web(user), shared, secret)
        assert (
            api(user).get(f"/api/v1/materials/{shared.pk}/comparison/?other={secret.pk}").status_code == 400
        )

    other_project.members.add(customer)  # Without provisional results there.
    assert (ask(shared, customer)["iso_kpa"], ask(shared, customer)["provisional"]) == (45, True)
    Project.objects.update(provisional_results=False)
    assert web(customer).get(reverse("admin:product_page", args=[shared.pk])).status_code == 403
    assert api(customer).get(f"/api/v1/materials/{shared.pk}/allowable-stress/").status_code == 403


def test_the_pages_queries_do_not_grow_with_the_sets(web, manager, project, product):
    browser = web(manager)

    def queries():
        with CaptureQueriesContext(connection) as made:
            page_of(browser, product, limit_pct=2)
        return len(made)

    happen(members(product.sets.first())[0], "end", 123)
    queries()  # The first also loads what a process keeps.
    few = queries()
    for test in members(creep_set(project, 70, [3, 3.1])):
        happen(test, "end", 123)
    assert queries() == few


def compared_page(browser, material, other, **query):
    return browser.get(
        reverse("admin:product_comparison", args=[material.pk]), {"other": other.pk, **query}
    ).text


@pytest.fixture
def compare(api, manager):
    return lambda one, other, **query: (
        api(manager).get(f"/api/v1/materials/{one.pk}/comparison/", {"other": other.pk, **query}).json()
    )


def test_the_worked_example_gives_a_ratio_of_0_769(web, manager, project, compare):
    ours = creep_set(project, 45, [1.52, 1.61, 1.57], material="New")
    new, old = ours.material, creep_set(project, 45, [1.98, 2.11, 2.02], material="Old").material
    creep_set(project, 60, [3], material="Old")

    (level,) = compare(new, old, years=10)["levels"]
    assert [round(level[name], 3) for name in ("ratio", "lower", "upper")] == [0.769, 0.729, 0.812]
    page = compared_page(web(manager), new, old)
    assert all(
        text in page for text in ("0.769 (0.729 to 0.812)", "New deforms less", "not the error of extra")
    )
    assert f"?other={old.pk}" in web(manager).get(reverse("admin:product_comparison", args=[new.pk])).text

    (level,) = compare(new, old, years=25)["levels"]
    assert (level["ratio"], "needs 304 days" in level["reasons"][0]) == (None, True)

    happen(members(ours)[1], "collapse", 123)
    (level,) = compare(new, old)["levels"]
    assert (level["ratio"], "collapsed" in level["reasons"][0]) == (None, True)


def test_a_comparison_says_what_it_lacks(project, compare):
    new = creep_set(project, 45, [1.5], material="New").material
    old = creep_set(project, 60, [2.5], material="Old").material
    creep_set(project, 45, [9], material="Old", descriptors={"temperature_c": 70})
    answer = compare(new, old)
    assert (answer["levels"], "New was tested at 45.0 kPa" in answer["reasons"][1]) == ([], True)
    assert compare(new, new)["reasons"] == ["Choose two different products."]

    creep_set(project, 45, [2], material="Old")
    (level,) = compare(new, old)["levels"]
    assert (round(level["ratio"], 3), level["lower"], "two specimens" in level["reasons"][0]) == (
        0.75,
        None,
        True,
    )

    creep_set(project, 45, [1.6], material="New")
    creep_set(project, 45, [2.1], material="Old")
    (level,) = compare(new, old)["levels"]
    assert (len(level["product"]["sets"]), level["lower"] < level["ratio"]) == (2, True)
