import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.services import history, mix_inputs
from specimens.standards.mixes import Basis, Component, mass_fractions
from specimens.standards.series import grid
from tests.browser_forms import submit
from tests.specimens.mixing import cast, ingredient, make_mix, typed

RESIN = [("Resin A", "100", "parts", True), ("Resin B", "45", "parts", True)]


def rubber_rows(rubber=30):
    return [("Cement", 40, "pct_whole"), ("Rubber 2", rubber, "pct_rest"), ("Sand", 100 - rubber, "pct_rest")]


def change(site, mix, rows, **fields):
    data = typed(*rows, name=mix.name, project=mix.project_id, reason="Softer")
    return site.post(f"/admin/mix/{mix.pk}/edit/", data | fields)


def amounts(mix):
    return list(mix.components.values_list("amount", flat=True))


def test_a_batch_of_ten_kilograms(web, api, technician, project):
    make_mix(project, "Stock")
    made = web(technician).post("/admin/mix/new/", typed(*rubber_rows(), name="R", project=project.pk))
    sheet = web(technician).get(f"{made.url}batch/?mass=10")
    assert [(one.material.name, mass) for one, mass, _ in sheet.context["rows"]] == [
        ("Cement", "4.00"),
        ("Rubber 2", "1.80"),
        ("Sand", "4.20"),
    ]
    rows = api(technician).get(f"/api/v1/mixes/{sheet.context['mix'].pk}/batch/?mass=10").json()
    assert [row["mass"] for row in rows] == pytest.approx([4, 1.8, 4.2])


def test_granite_is_a_share_of_the_resin(web, technician, project):
    site = web(technician)
    data = typed(*RESIN, ("Granite", "30,0", "pct_of"), name="<b>G", project=project.pk)
    url = site.post("/admin/mix/new/", data).url
    text = site.get(url).text
    assert "43.50" in text
    assert "23.08" in text
    assert "<b>G" not in text
    assert "Not given for Resin A, Resin B, Granite" in text
    sheet = site.get(f"{url}batch/?mass=100&unit=g&of={ingredient('Resin A').pk}")
    assert sheet.context["rows"][-1][1:] == ("43.5", "188.5")
    for bad in ("0", "-1", "NaN", "1e999"):
        assert site.get(f"{url}batch/?mass={bad}").context["form"].errors


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "at least one component"),
        ([("A", 40, "pct_whole"), ("B", 50, "pct_whole")], "add up to 90 %"),
        ([("A", 1, "parts"), ("A", 2, "parts")], "listed more than once"),
        ([("A", 1, "parts"), ("B", 2, "pct_of")], "which components B"),
        ([("A", "", "parts")], "Give the amount"),
        ([("A", "-1", "parts")], "greater than or equal to 0"),
        ([("A", "1e300", "parts")], "ordinary, finite"),
    ],
)
def test_a_recipe_that_cannot_be_made_is_refused(web, technician, project, rows, message):
    answer = web(technician).post("/admin/mix/new/", typed(*rows, name="M", project=project.pk))
    assert message in answer.text
    assert not MixDesign.objects.exists()


def test_more_rows_keeps_what_was_typed(web, technician, project):
    answer = web(technician).post("/admin/mix/new/", typed(*RESIN, name="M", project=project.pk, more=""))
    assert len(answer.context["recipe"].forms) == 8
    assert 'value="45"' in answer.text
    assert not MixDesign.objects.exists()


def test_a_mix_changes_in_place_until_it_is_cast(web, technician, project):
    mix = make_mix(project)
    assert change(web(technician), mix, rubber_rows(50)).url == mix.get_absolute_url()
    assert amounts(mix) == [40, 50, 50]
    (edit,) = history.changes_of(mix, technician)[0].fields
    assert "Rubber 2 30 % of the rest" in edit.old
    assert "Rubber 2 50 % of the rest" in edit.new


def test_changing_a_cast_mix_makes_a_revision(web, technician, project):
    mix, site = make_mix(project), web(technician)
    (made,) = cast(mix)
    opened = site.get(f"/admin/mix/{mix.pk}/edit/")
    page = site.get(change(site, mix, rubber_rows(50)).url)
    revision = page.context["mix"]
    assert (revision.revision, revision.lineage, amounts(revision)) == (2, mix.pk, [40, 50, 50])
    assert amounts(mix) == [40, 30, 70]
    assert mix.sets.get() == made
    assert "Softer" in page.text
    assert "has been replaced" in site.get(mix.get_absolute_url()).text
    assert list(MixDesign.objects.newest()) == [revision]

    late = submit(opened, **{"1-amount": 60, "2-amount": 40}, reason="Softer still")
    assert "Rubber 2 50 % of the rest" in late.text
    assert 'value="60"' in late.text
    submit(late)
    assert amounts(revision) == [40, 60, 40]


def test_a_revision_names_who_last_changed_its_recipe_and_why(web, technician, manager, project):
    first = make_mix(project)
    cast(first)
    change(web(technician), first, rubber_rows(50), reason="Softer")
    second = first.revisions.get()
    change(web(manager), second, rubber_rows(20), reason="Stiffer after all")
    page = web(technician).get(change(web(technician), second, rubber_rows(20), name="New name").url)
    (_, made), _ = page.context["revisions"]
    assert (made.history_user, made.history_change_reason) == (manager, "Stiffer after all")
    assert "Softer" not in page.text


def test_renaming_renames_every_revision_and_makes_none(web, technician, project):
    first, site = make_mix(project), web(technician)
    make_mix(project, "Taken")
    cast(first)
    change(site, first, rubber_rows(50))
    second = first.revisions.get()
    cast(second)
    assert "called Taken already" in change(site, second, rubber_rows(50), name="Taken").text
    change(site, second, rubber_rows(50), name="Soft")
    assert list(map(str, first.all_revisions())) == ["Soft", "Soft (revision 2)"]


def test_no_request_changes_the_recipe_that_was_cast(api, web, manager, project):
    mix, lab = make_mix(project), api(manager)
    cast(mix)
    url = f"/api/v1/mixes/{mix.pk}/"
    read = lab.get(url).json()
    assert lab.patch(url, read, format="json").status_code == 200
    read = lab.get(url).json()
    read["components"][0]["amount"] = 50
    answer = lab.patch(url, read, format="json")
    assert (answer.status_code, answer.json()["revision"]) == (201, 2)
    assert lab.patch(url, read, format="json").status_code == 409
    assert lab.delete(url).status_code == 409
    web(manager).post(f"/admin/specimens/mixdesign/{mix.pk}/change/", {"name": "Other"})
    assert amounts(mix) == [40, 30, 70]
    assert MixDesign.objects.get(pk=mix.pk).name == "R30"


def test_the_api_takes_a_mix_whole(api, technician, project):
    lab, part = api(technician), {"material": ingredient("A").pk, "amount": 300, "basis": "kg_m3"}
    mix = lab.post(
        "/api/v1/mixes/", {"name": "M", "project": project.pk, "components": [part]}, format="json"
    )
    assert (mix.json()["density_kg_m3"], mix.json()["components"][0]["fraction"]) == (300, 1)
    url = f"/api/v1/mixes/{mix.json()['id']}/"
    for components in ([], [{"amount": 1}], [part | {"basis": "pct_whole"}]):
        assert lab.patch(url, {"version": 1, "components": components}, format="json").status_code == 400
    assert lab.patch(url, {"version": 1, "name": "N"}, format="json").json()["components"][0]["amount"] == 300
    assert lab.delete(url).status_code == 204


def test_a_grid_of_seven_by_four(web, technician, project):
    site = web(technician)
    levels = [("Granite", "0 10 20 30 40 50 60", "pct_of"), ("Fibre", "0; 0,5; 1; 1.5", "pct_of")]
    data = typed(*RESIN, *levels, name="Epoxy", project=project.pk)
    preview = site.post("/admin/mix/series/", data)
    assert "Make 28 mixes" in preview.text
    data["make"] = preview.context["preview"]
    assert not MixDesign.objects.exists()
    listed = site.post("/admin/mix/series/", data, follow=True).context["cl"].result_list
    assert len(listed) == 28
    assert (listed[0].name, len(listed[0].used)) == ("Epoxy 01 (Granite 0, Fibre 0)", 2)
    assert amounts(listed[27]) == [100, 45, 60, 1.5]
    assert "already" in site.post("/admin/mix/series/", data).text


def test_a_series_that_changed_after_its_preview_is_shown_again(web, technician, project):
    site, url = web(technician), "/admin/mix/series/"
    first, changed = (
        typed(("Resin", resin, "parts"), ("Granite", "10 20", "parts"), name="Epoxy", project=project.pk)
        for resin in ("100", "10")
    )
    again = site.post(url, changed | {"make": site.post(url, first).context["preview"]})
    assert "changed after its preview" in again.text
    assert not MixDesign.objects.exists()

    twice = changed | {"make": again.context["preview"], "csrfmiddlewaretoken": "one page"}
    assert [site.post(url, twice).status_code for _ in "12"] == [302, 302]
    assert [amounts(one) for one in MixDesign.objects.order_by("pk")] == [[10, 10], [10, 20]]


def test_a_series_is_made_whole_or_not_at_all(api, technician, project):
    def series(*rubber):
        rows = [("Cement", [40], "pct_whole"), ("Rubber", rubber, "pct_rest"), ("Sand", [70], "pct_rest")]
        parts = [{"material": ingredient(name).pk, "amounts": each, "basis": on} for name, each, on in rows]
        asked = {"name": "S", "project": project.pk, "components": parts}
        return api(technician).post("/api/v1/mixes/series/", asked, format="json")

    assert "At Rubber 120" in series(0, 120).text
    assert not MixDesign.objects.exists()
    assert [mix["components"][2]["amount"] for mix in series(0, 30, 100).json()] == [100, 70, 0]


@given(st.lists(st.floats(0, 100), min_size=2, max_size=5, unique=True), st.floats(1, 99))
def test_the_others_fill_what_a_level_leaves(levels, share):
    recipe = [
        Component(name, pct, Basis.PCT_WHOLE)
        for name, pct in zip("ABC", (0, share, 100 - share), strict=True)
    ]
    for level, varied in zip(levels, grid(recipe, {"A": levels}), strict=True):
        fractions = mass_fractions(varied)
        assert fractions["A"] == pytest.approx(level / 100, abs=1e-6)
        assert fractions["B"] == pytest.approx((1 - level / 100) * share / 100, abs=1e-6)


def test_cost_and_carbon(web, technician, project):
    mix = make_mix(project)
    assert mix.cost_per_kg == pytest.approx(0.4 * 0.1234 + 0.18 * 0.5 + 0.42 * 0.02)
    assert mix.density_kg_m3 == pytest.approx(2216.5, abs=0.1)
    text = web(technician).get(mix.get_absolute_url()).text
    assert "147.8 per tonne" in text
    assert "360.2 per tonne" in text


def test_a_client_sees_the_recipe_but_no_cost(web, api, manager, customer, project):
    cement = ingredient("Cement", project=project, cost_per_kg=0.1234, co2_kg_per_kg=0.8)
    mix, site = make_mix(project), web(customer)
    text = site.get(mix.get_absolute_url()).text
    assert "Rubber 2" in text
    assert "360.2 per tonne" in text
    assert "147.8" not in text
    read = api(customer).get(f"/api/v1/mixes/{mix.pk}/").json()
    assert "cost_per_kg" not in read
    assert read["components"][2]["name"] == "Sand"
    assert "cost_per_kg" not in api(customer).get(f"/api/v1/materials/{cement.pk}/").json()
    assert "0.1234" in web(manager).get(f"/admin/specimens/material/{cement.pk}/change/").text
    for url in (f"{cement.pk}/change/", f"{cement.pk}/history/"):
        assert "0.1234" not in site.get(f"/admin/specimens/material/{url}").text
    assert site.get("/admin/specimens/material/?cost_per_kg__gt=0.1").status_code == 403
    assert change(site, mix, rubber_rows(50)).status_code == 403


def test_a_shared_mix_shows_nothing_of_other_projects(web, technician, project, other_project):
    mix, secret = make_mix(None), make_mix(other_project, "Hidden")
    cast(mix, project=other_project, simulated=True)
    site = web(technician)
    for url in (mix.get_absolute_url(), "/admin/specimens/mixdesign/", "/admin/cast/"):
        assert not any(word in site.get(url).text for word in ("SECRET", "Hidden", "Simulated"))
    assert site.get(f"/admin/mix/{mix.pk}/edit/").status_code == 403
    for url in (
        secret.get_absolute_url(),
        f"/admin/mix/new/?like={secret.pk}",
        f"/admin/mix/{secret.pk}/batch/",
    ):
        assert site.get(url).status_code == 404


def test_another_projects_ingredient_is_refused(web, manager, project, other_project):
    ingredient("Theirs", project=other_project)
    answer = web(manager).post("/admin/mix/new/", typed(("Theirs", 1, "parts"), name="M", project=project.pk))
    assert "belongs to another project" in answer.text


def test_a_particle_range_must_rise(api, manager):
    sizes = {"name": "Grit", "particle_min_mm": 2, "particle_max_mm": 1}
    assert "particle_max_mm" in api(manager).post("/api/v1/materials/", sizes).json()
    assert not Material.objects.exists()


def test_model_inputs(project, django_assert_num_queries):
    coarse, fine = make_mix(project), make_mix(project, "Fine", rubber_mm=(0.25, 0.5))
    plain = make_mix(project, "Plain", rubber_pct=0)
    with django_assert_num_queries(2):
        rows = mix_inputs.inputs_of(MixDesign.objects.all())
    assert rows[coarse.pk] == pytest.approx(
        {
            "Cement (share)": 0.4,
            "Sand (share)": 0.42,
            "Rubber 2 (share)": 0.18,
            "Rubber 0.5 (share)": 0,
            "rubber, all kinds (share)": 0.18,
            "rubber particle size (mm)": 1.5,
        }
    )
    assert rows[fine.pk]["rubber particle size (mm)"] == pytest.approx(0.375)
    assert rows[plain.pk]["rubber particle size (mm)"] is None


def test_lists_take_a_fixed_number_of_queries(web, api, technician, project):
    site, lab, first = web(technician), api(technician), make_mix(project)

    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert site.get("/admin/specimens/mixdesign/").status_code == 200
            assert site.get(first.get_absolute_url()).status_code == 200
            for name in ("mixes", "specimens", "planned-tests"):
                assert lab.get(f"/api/v1/{name}/").status_code == 200
        return len(captured)

    cast(first)
    queries()
    few = queries()
    for name in "ABC":
        cast(make_mix(project, name))
        cast(first)
    assert queries() == few


def test_moving_its_sets_away_does_not_free_a_recipe(api, web, technician, project):
    mix, other = make_mix(project), make_mix(project, "Other")
    (made,) = cast(mix)
    assert (
        api(technician).patch(f"/api/v1/sets/{made.pk}/", {"version": 1, "mix": other.pk}).status_code == 200
    )
    change(web(technician), mix, rubber_rows(50))
    assert amounts(mix) == [40, 30, 70]


def test_a_replaced_recipe_is_offered_for_casting_only_from_its_page(web, technician, project):
    mix, site = make_mix(project), web(technician)
    cast(mix)
    change(site, mix, rubber_rows(50))
    for query, revisions in [("", [2]), (f"?mix={mix.pk}", [1, 2])]:
        offered = site.get(f"/admin/cast/{query}").context["form"].fields["mix"].queryset
        assert [one.revision for one in offered] == revisions


def test_a_series_is_worked_out_before_its_transaction_and_stored_in_bulk(web, technician, project):
    site, url = web(technician), "/admin/mix/series/"

    def queries_to_store(name, amounts):
        data = typed(("Resin", "100", "parts"), ("Granite", amounts, "parts"), name=name, project=project.pk)
        data |= {"make": site.post(url, data).context["preview"], "csrfmiddlewaretoken": name}
        with CaptureQueriesContext(connection) as queries:
            assert site.post(url, data).status_code == 302
        statements = [one["sql"] for one in queries]
        began = next(place for place, sql in enumerate(statements) if sql.startswith("SAVEPOINT"))
        assert any("specimens_material" in sql for sql in statements[:began])
        return len(statements) - began

    assert queries_to_store("Few", "1 2") >= queries_to_store("Many", " ".join(map(str, range(1, 21))))
    last = MixDesign.objects.latest("pk")
    assert (last.history.get().history_user, last.recipe.count(";"), amounts(last)) == (
        technician,
        1,
        [100, 20],
    )


def test_a_mixs_page_shows_its_latest_sets_and_leads_to_the_rest(web, technician, project, monkeypatch):
    monkeypatch.setattr("specimens.views.mixes.SETS_A_PAGE", 1)
    mix, site = make_mix(project), web(technician)
    [old], [new] = cast(mix, [28], days_ago=9), cast(mix, [28], days_ago=2)
    first, second = (site.get(mix.get_absolute_url(), {"page": page}).text for page in (1, 2))
    assert (new.code in first, old.code in first, "?page=2" in first) == (True, False, True)
    assert old.code in second
