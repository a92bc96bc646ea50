"""A project's design life: the verdict on the limit, when a test can stop, and what was known earlier."""

import csv
import io
import re
from datetime import datetime, timedelta

import pytest
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format

from predictions import tasks
from predictions.science.creep import koo
from specimens.models.creep_methods import CreepMethod
from specimens.models.jobs import Queue
from specimens.models.specimens import SpecimenSet
from specimens.reporting.creep import creep_section
from tests.creep_sets import creep_set, edit, happen, members
from tests.making import log, run_due_jobs, run_jobs


@pytest.fixture
def result(api, manager):
    return lambda made: api(manager).get(f"/api/v1/sets/{made.pk}/creep-result/").json()


def rule_of(made):
    return creep_section(SpecimenSet.objects.get(pk=made.pk)).verdict.rule


def exported(browser, name):
    text = browser.get(f"/admin/export/list/{name}.csv").getvalue().decode("utf-8-sig")
    return next(csv.DictReader(io.StringIO(text)))


def test_a_creep_method_states_its_uncertainty_and_may_guard_the_limit(api, manager, project, result):
    made, method = creep_set(project, 45, [1.9]), CreepMethod.default()
    url, change = f"/api/v1/creep-methods/{method.pk}/", {"version": method.version, "reason": "Audit"}
    change["decision_rule"] = "guarded"
    assert "needs an uncertainty" in api(manager).patch(url, change, format="json").text
    assert api(manager).patch(url, change | {"uncertainty_pct": 4}, format="json").status_code == 200
    for limit_pct, within, words in [
        (2.0, True, "Within"),
        (1.95, None, "Conditional pass"),
        (1.85, False, "Conditional fail"),
        (1.8, False, "Exceeds"),
    ]:
        edit(project, deformation_limit_pct=limit_pct, design_life_years=10)
        section = creep_section(SpecimenSet.objects.get(pk=made.pk))
        assert (result(made)["within_limit"], section.verdict.outcome.startswith(words)) == (within, True)
    assert "it is 1.90 % ± 0.076 %. Guarded acceptance" in section.verdict.rule
    assert ("Expanded uncertainty", "± 4.0 % of each deformation (k = 2)") in section.facts


@pytest.mark.parametrize(
    ("life", "strain_pct", "last_day", "within", "outcome"),
    [
        (10, 1.9, 304, True, "Within the deformation limit at 10 years"),
        (25, 1.9, 122, None, "Deformation limit not judged"),
        (20, 1.9, 304, False, "Exceeds the deformation limit at 20 years"),
        (50, 2.1, 122, False, "Exceeds the deformation limit at 10 years"),
    ],
)
def test_every_place_judges_the_limit_at_the_design_life(
    web, api, manager, project, result, life, strain_pct, last_day, within, outcome
):
    made, browser = creep_set(project, 45, [strain_pct], last_day=last_day), web(manager)
    specimen = made.specimens.get()
    change = {"version": project.version, "deformation_limit_pct": 2, "design_life_years": life}
    assert api(manager).patch(f"/api/v1/projects/{project.pk}/", change).status_code == 200
    run_jobs(Queue.QUICK)

    assert result(made)["within_limit"] is within
    assert api(manager).get(f"/api/v1/specimens/{specimen.pk}/forecast/").json()["set_within_limit"] is within
    assert f"the design life of {life} years" in rule_of(made)
    lists = [reverse(f"admin:specimens_{name}_changelist") for name in ("specimen", "specimenset")]
    for url in [made.get_absolute_url(), specimen.get_absolute_url(), lists[1]]:
        assert outcome in browser.get(url).text, url
    for url in ["/admin/", lists[0]]:
        assert (outcome in browser.get(url).text) == (within is False), url
    assert exported(browser, "specimen")["Deformation limit"] == outcome
    assert exported(browser, "specimenset")["Deformation limit"] == outcome

    edit(project, design_life_years=100)
    for url in [specimen.get_absolute_url(), *lists]:
        assert outcome not in browser.get(url).text, url
    assert not exported(browser, "specimen")["Deformation limit"]


def test_without_a_design_life_a_pass_says_that_it_will_not_last(project, result):
    edit(project, deformation_limit_pct=2)
    made = creep_set(project, 45, [1.9])
    assert (result(made)["within_limit"], result(made)["stop"]["status"]) == (True, "unknown")
    assert rule_of(made).endswith(
        "No design life is stated, and the fitted law passes the limit by 25 years."
    )


def test_a_forecast_that_crosses_the_limit_after_the_design_life_is_no_warning(api, manager, project):
    url = f"/api/v1/specimens/{creep_set(project, 45, [1.9]).specimens.get().pk}/forecast/"
    run_jobs(Queue.QUICK)
    one, _, _, fifty = api(manager).get(url).json()["horizons"]

    def warned(life):
        edit(project, deformation_limit_pct=one["ml_upper"] + fifty["ml_upper"], design_life_years=life)
        run_jobs(Queue.QUICK)
        return any("limit" in one["kind"] for one in api(manager).get(url).json()["warnings"])

    assert (warned(1), warned(50)) == (False, True)


def test_a_set_says_when_it_can_stop_or_why_it_never_will(web, manager, project, result):
    edit(project, design_life_years=25)
    made = creep_set(project, 45, [1.9, 2], days_ago=130)
    first, second = members(made)
    stop, day_304 = result(made)["stop"], first.moment_at(24 * 304)
    assert (stop["status"], datetime.fromisoformat(stop["at"])) == ("later", day_304)
    run_jobs(Queue.QUICK)
    for record in (made, first):
        assert (
            f"Can stop on {date_format(timezone.localdate(day_304))}."
            in web(manager).get(record.get_absolute_url()).text
        )

    happen(second, "unloading", 125)
    stop = result(made)["stop"]
    assert (stop["status"], stop["at"], "constant load has ended" in stop["reason"]) == ("never", None, True)

    edit(project, design_life_years=10)
    assert result(made)["stop"]["status"] == "now"
    edit(first.specimen, thickness_mm=None)
    assert "no thickness" in result(made)["stop"]["reason"]


@pytest.mark.parametrize(
    ("options", "mishap", "status", "words"),
    [
        ({"last_day": 0}, None, "later", "on or after day 304"),
        ({"last_day": 7}, None, "later", "on or after day 304"),
        ({"last_day": 7}, lambda test: edit(test.specimen, thickness_mm=None), "blocked", "no thickness"),
        ({"last_day": 0}, lambda test: log(test, {3: 0.5}), "blocked", "it has no X0"),
        ({}, lambda test: log(test, {123: 0.4, 124: 0.39}), "blocked", "r² is"),
        ({}, lambda test: edit(test.specimen, thickness_mm=1), "blocked", "passes the specimen's thickness"),
        ({}, lambda test: happen(test, "collapse", 123), "never", "collapsed"),
        ({"past": True}, None, "never", "needs 304 days"),
    ],
)
def test_a_date_is_promised_only_while_time_is_all_that_is_missing(
    project, result, options, mishap, status, words
):
    edit(project, design_life_years=25)
    made = creep_set(project, 45, [1.9], **options)
    if mishap:
        mishap(members(made)[0])
    stop = result(made)["stop"]
    assert (stop["status"], words in stop["reason"]) == (status, True), stop


def test_a_rig_comes_free_when_the_last_test_on_it_can_stop(web, manager, project, other_project):
    edit(project, design_life_years=10)

    def on(rig, of=project, **options):
        (test,) = members(creep_set(of, 45, [1.9], **options))
        edit(test, rig=rig)
        return test

    def rows():
        page = web(manager).get(reverse("admin:rigs")).text
        return re.findall(r'<th scope="row">(.*)</th>\s*<td class="key nowrap">(.*)</td>', page), page

    on("Shared")
    young = on("shared", last_day=14, days_ago=20)
    done = on("Done")
    on("Unread", last_day=100)
    on("", other_project)
    happen(on("Empty"), "end", 123)
    happen(on("Resting"), "unloading", 123)
    run_jobs(Queue.QUICK)

    date = date_format(timezone.localdate(young.loaded_at + timedelta(days=122)))
    dated = [("Done", "Now"), ("Unread", "After its next reading"), ("Shared", date)]
    listed, page = rows()
    assert listed == [*dated, ("Not named", "No date"), ("Resting", "No date")]
    assert "</strong> Empty." in page

    log(done, {123: 0.7})
    assert ("Done", "No date") in rows()[0]


def test_an_earlier_day_has_its_own_long_term_figures_and_validity(web, api, manager, project, monkeypatch):
    monkeypatch.setattr(koo.SigmoidNetwork.__init__, "__defaults__", (50, 2, 5, 0))  # Few epochs.
    edit(project, deformation_limit_pct=2, design_life_years=10, learn_from=False)
    test, replicate = members(creep_set(project, 45, [1.8, 1.9], last_day=304))
    happen(replicate, "collapse", 305)
    run_jobs(Queue.QUICK)

    def on_day(day, of=test):
        url = f"/api/v1/specimens/{of.specimen_id}/as-of/?day={day}"
        assert api(manager).get(url).status_code == 202
        run_due_jobs([tasks.creep_as_of])
        return api(manager).get(url).json()["result"]

    early, later = on_day(100), on_day(122, replicate)
    ten_years = early["horizons"][1]
    assert (early["reportable_years"], early["limit_outcome"]) == (1, "Deformation limit not judged")
    assert ten_years["iso"] == pytest.approx(0.9, abs=1e-3)
    assert ten_years["iso_reasons"] == ["A 10-year figure needs 122 days of readings; there are 100."]
    assert ten_years["ml_lower"] < ten_years["ml"] < ten_years["ml_upper"]
    assert (later["reportable_years"], later["horizons"][1]["iso_reasons"]) == (10, [])
    assert later["limit_outcome"] == "Within the deformation limit at 10 years"
    page = web(manager).get(reverse("admin:specimen_as_of", args=[test.specimen_id]), {"day": 100}).text
    assert (page.count("</b>Allowed"), page.count("Not allowed")) == (1, 3)

    edit(replicate.specimen, thickness_mm=None)
    assert on_day(100)["reportable_years"] is None
