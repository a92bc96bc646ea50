import pytest
from django.urls import reverse

from predictions import tasks
from predictions.jobs import mix_advice, property_models
from specimens.models.jobs import Job
from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.services import records
from tests.making import log, make_test, work
from tests.predictions.mix_lab import strength, trained, true_mpa
from tests.specimens.mixing import ingredient, make_mix, typed

AT_LEAST_12 = [{"property": "compressive_strength", "at_least": 12}]


def ask(client, resource, **question):
    asked = client.post(f"/api/v1/{resource}/", question, format="json")
    assert asked.status_code == 202, asked.text
    work()
    return client.get(f"/api/v1/{resource}/{asked.json()['id']}/").json()


def answer_page(client, kind):
    address = reverse("admin:mix_answer", args=[Job.objects.filter(kind=kind.name).latest("pk").pk])
    assert "<progress" in client.get(address).text
    work()
    return client.get(address).text


def test_what_if_gives_each_property_and_says_what_is_new(project, manager, api, web):
    mix = trained(project)[3]
    [usual] = ask(api(manager), "what-ifs", mix=mix.pk)["properties"]
    assert usual["lower"] < true_mpa(20) < usual["upper"]
    assert usual["conditions"] == {"age_days": 28, "shape": "cylinder", "width_mm": 50, "height_mm": 100}
    assert usual["outside"] == []
    [early] = ask(api(manager), "what-ifs", mix=mix.pk, age_days=3, width_mm=50.4)["properties"]
    assert early["outside"] == ["age (days)"]

    client, address = web(manager), reverse("admin:what_if")
    assert 'value="80"' in client.get(address, {"mix": mix.pk}).text
    recipe = typed(
        ("Cement", 40, "parts"), ("Sand", 50, "parts"), ("Rubber 2", 5, "parts"), ("<b>Ash", "5,5", "parts")
    )
    assert 'id="answer"' in client.post(address, recipe).text
    assert "&lt;b&gt;Ash (share)" in answer_page(client, tasks.what_if)
    assert "not 100 %" in client.post(address, typed(("Cement", 40, "pct_whole"))).text


def test_proposals_are_valid_and_one_becomes_a_mix_design(project, manager, api):
    trained(project)
    client, rubber = api(manager), ingredient("Rubber 2")
    goal = {"objective": f"ingredient:{rubber.pk}", "most": True}
    answer = ask(client, "proposals", project=project.pk, targets=AT_LEAST_12, **goal)
    for proposal in answer["proposals"]:
        shares = {one["name"]: one["share_pct"] for one in proposal["components"]}
        assert sum(shares.values()) == pytest.approx(100)
        assert shares["Cement"] == 40
        assert 3 <= shares["Rubber 2"] == proposal["objective"] <= 33
    best = answer["proposals"][0]
    assert true_mpa(best["objective"] / 0.6) == pytest.approx(12, rel=0.1)
    assert 0.05 < best["chance"] < 1

    address = f"/api/v1/proposals/{answer['id']}/mix/"
    made, again = (client.post(address, {"number": 1}, format="json").json() for _ in range(2))
    assert made["id"] == again["id"]
    assert MixDesign.objects.get(pk=made["id"]).components.get(material=rubber).amount == best["objective"]
    assert client.post(address, {"number": 9}, format="json").status_code == 400


def test_proposals_must_beat_the_best_mix_that_met_the_targets(project, manager, web, monkeypatch):
    mixes, goals, propose = trained(project), [], mix_advice.proposals.propose

    def watched(models, bounds, targets, goal, **options):
        goals.append(goal)
        return propose(models, bounds, targets, goal, **options)

    monkeypatch.setattr(mix_advice.proposals, "propose", watched)
    client, address = web(manager), reverse("admin:propose")
    rows = client.get(address).context["forms"].bounds
    prefilled = {field.html_name: field.value() for _, row in rows for field in row}
    question = {"compressive_strength-at_most": "11", "most": "least", "objective": "cost"}
    client.post(address, prefilled | question)
    assert "Make a mix design" in answer_page(client, tasks.propose)
    assert goals[0].incumbent == pytest.approx(next(one for one in mixes if one.name == "R35").cost_per_kg)


def test_a_request_that_cannot_be_met_says_why(project, manager, api):
    trained(project)
    client, cement, ash = api(manager), ingredient("Cement").pk, ingredient("Ash").pk

    def bounds(material, low, high):
        return [{"material": material, "low_pct": low, "high_pct": high}]

    def ratio(material, to, low, high):
        return [{"material": material, "to": to, "low": low, "high": high}]

    sand = ingredient("Sand").pk
    usual = {"project": project.pk, "targets": AT_LEAST_12}
    for change, cause in [
        ({"targets": []}, "Give a target"),
        ({"targets": AT_LEAST_12 * 2}, "one target"),
        ({"targets": [AT_LEAST_12[0] | {"at_most": 5}]}, "above its upper"),
        ({"bounds": bounds(cement, 60, 40)}, "bounds of Cement"),
        ({"bounds": bounds(ash, 0, 100), "objective": "cost"}, "not given for Ash"),
        ({"objective": "beauty"}, "Choose cost"),
        ({"ratios": ratio(sand, [cement], 2, 3)}, "Sand to Cement is at most 1.4"),
        ({"ratios": ratio(sand, [cement], 0, 0.1)}, "Sand to Cement is at least 0.675"),
        ({"ratios": ratio(sand, [cement], 1, 0.9)}, "must run upwards"),
        ({"ratios": ratio(sand, [sand], 1, 1)}, "names an ingredient twice"),
        ({"ratios": ratio(sand, [ash], 1, 1)}, "needs Ash"),
    ]:
        assert cause in client.post("/api/v1/proposals/", usual | change, format="json").text
    for change, cause in [
        ({"bounds": bounds(cement, 10, 40)}, "never to 100"),
        ({"bounds": bounds(ash, 0, 100)}, "it holds Ash, and lacks Cement"),
        ({"objective": "property:pull_off_strength"}, "it lacks results"),
        ({"targets": [AT_LEAST_12[0] | {"at_least": 60}]}, "out of reach within these bounds"),
    ]:
        answer = ask(client, "proposals", **usual | change)
        assert (cause in answer["problem"], answer["proposals"]) == (True, []), answer["problem"]
    assert "under 1 %. Compressive strength (MPa) should be 1" in answer["problem"]


def test_proposals_hold_a_ratio_and_are_there_on_going_back(project, manager, web, api):
    trained(project)
    client, rubber, sand = web(manager), ingredient("Rubber 2").pk, ingredient("Sand").pk
    rows = client.get(reverse("admin:propose")).context["forms"].bounds
    question = {field.html_name: field.value() for _, row in rows for field in row}
    question |= {"compressive_strength-at_least": "12.5", "most": "most", "objective": f"ingredient:{rubber}"}
    question |= {"ratio-2-material": rubber, "ratio-2-to": sand}
    assert "give their ratio" in client.post(reverse("admin:propose"), question).text
    address = client.post(reverse("admin:propose"), question | {"ratio-2-high": "0,2"}).url
    assert "Rubber 2 to Sand: 0.200" in answer_page(client, tasks.propose)

    job = Job.objects.get(kind=tasks.propose.name)
    [proposal] = api(manager).get(f"/api/v1/proposals/{job.pk}/").json()["proposals"]
    assert {one["material"]: one["share_pct"] for one in proposal["components"]}[rubber] == 10
    made = client.post(reverse("admin:make_proposed_mix", args=[job.pk, 1]))
    assert made.url == MixDesign.objects.latest("pk").get_absolute_url()
    back = client.get(address)
    assert reverse("admin:mix_answer", args=[job.pk]) in back.text
    for typed_before in ('value="12.5"', 'value="0.2"', f'value="ingredient:{rubber}" selected'):
        assert typed_before in back.text
    job.delete()
    assert 'id="answer"' not in client.get(address).text


def test_namesakes_of_two_projects_are_told_apart(project, other_project, manager, web):
    trained(project, levels=(10, 20, 30))
    make_mix(other_project, "R10")
    for owner in (project, other_project, None):
        records.save(user=manager, record=Material(name="Water", kind="ingredient", project=owner))
    page = web(manager).get(reverse("admin:what_if")).text
    names = [f"{name} ({one.code})" for name in ("Water", "R10") for one in (project, other_project)]
    for name in (*names, "Water (shared)", "Sand", "R20"):
        assert f">{name}</option>" in page


def test_a_new_reading_is_forecast_in_the_middle_of_a_proposal(project, manager, api, monkeypatch):
    trained(project)
    test, seen, chance = make_test(project, curve={1: 0.2}), [], property_models.MixPredictor.chance
    work()

    def watched(*arguments):
        if not seen:
            log(test, {2: 0.3})
        seen.append(len(type(test.specimen.forecast).objects.get().curve["days"]))
        return chance(*arguments)

    monkeypatch.setattr(property_models.MixPredictor, "chance", watched)
    monkeypatch.setattr(property_models, "ROWS_BETWEEN_PAUSES", 100)
    assert ask(api(manager), "proposals", project=project.pk, targets=AT_LEAST_12)["proposals"]
    assert seen[:2] == [1, 2]


def test_the_pages_are_for_managers_and_say_what_an_empty_lab_needs(manager, technician, web, api):
    addresses = [reverse(f"admin:{name}") for name in ("what_if", "propose", "property_models")]
    addresses += [
        reverse(f"admin:{name}", args=[strength().pk]) for name in ("property_model", "property_study")
    ]
    for address in addresses:
        assert web(technician).get(address).status_code == 403
        assert "empty" in web(manager).get(address).text
    for resource in ("what-ifs", "proposals"):
        assert api(technician).post(f"/api/v1/{resource}/", {}, format="json").status_code == 403
    assert api(technician).get("/api/v1/property-studies/").status_code == 403
