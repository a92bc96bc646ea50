import json
from dataclasses import asdict
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from specimens.models.creep import CreepTest, LoadLevel
from specimens.models.events import CreepEvent
from specimens.reporting.creep import creep_section
from specimens.services import events, records, sets
from specimens.standards import schedules
from tests.making import MADE_UP_CURVE, log, make_set

LOADED = datetime(2026, 1, 5, 9, tzinfo=UTC)
MINUTE = 60 / 86400


@pytest.fixture(autouse=True)
def _a_year_later():
    with time_machine.travel(LOADED + timedelta(days=365)):
        yield


def annex_b(until_day, scale=1.0):
    hours = schedules.times(schedules.STANDARD, 24 * until_day)[1:]
    return {MINUTE: 0.22} | {h / 24: round(0.22 + scale * 0.03381 * h**0.18591, 6) for h in hours}


def started(manager, project, curves, **options):
    made = make_set(project, list(curves), **{"stress_kpa": 100, "thickness_mm": 50} | options)
    for specimen in made.specimens.all():
        sets.start(user=manager, test=specimen.creep_test, loaded_at=LOADED)
        log(specimen.creep_test, curves[specimen.code])
    return made


def three(until_day):
    return {"A": annex_b(until_day, 0.9), "B": annex_b(until_day), "C": annex_b(until_day, 1.1)}


def result(api, user, made):
    return api(user).get(f"/api/v1/sets/{made.pk}/creep-result/").json()


def happen(manager, code, kind, day, **details):
    test = CreepTest.objects.get(specimen__code=code)
    when = test.moment_at(24 * day)
    event = CreepEvent(test=test, kind=kind, happened_at=when, why="Seen on the round", **details)
    events.record(user=manager, event=event)


def test_at_day_130_ten_years_are_offered_with_the_date_for_25(api, web, manager, customer, project):
    made = started(manager, project, three(130))

    answer = result(api, customer, made)
    assert (answer["on_offer"]["years"], round(answer["on_offer"]["total_mm"], 2)) == (10, 0.50)
    assert answer["declaration"] == "CC(1,5/1/10)100"
    assert answer["next_horizon"]["years"] == 25
    assert datetime.fromisoformat(answer["next_horizon"]["possible_at"]) == LOADED + timedelta(days=304)
    page = web(customer).get(made.get_absolute_url()).text
    assert "Up to 10 years may be reported" in page
    assert "25 years becomes possible with a reading of each specimen on or after 5 Nov 2026" in page


def test_at_day_304_annex_b_is_declared_for_25_years(api, web, manager, project):
    made = started(manager, project, three(304))

    offered = result(api, manager, made)["on_offer"]
    assert (round(offered["total_pct"], 2), round(offered["creep_pct"], 2)) == (1.11, 0.67)
    assert "CC(1,5/1/25)100" in web(manager).get(made.get_absolute_url()).text


def test_the_printed_table_gives_the_printed_law_by_hand(manager, project):
    section = creep_section(started(manager, project, dict.fromkeys("ABC", MADE_UP_CURVE)))

    *_, readings, sums = section.tables
    xs, ys = zip(*[(float(row[3]), float(row[4])) for row in readings.rows if row[6] == "yes"], strict=True)
    mean_x, mean_y = sum(xs) / len(xs), sum(ys) / len(ys)
    qxy = sum((x - mean_x) * (y - mean_y) for x, y in zip(xs, ys, strict=True))
    assert qxy == pytest.approx(float(sums.rows[0][5]), abs=1e-4)
    assert qxy / float(sums.rows[0][3]) == pytest.approx(0.180444, abs=1e-4)
    assert dict(section.facts)["b"] == "0.180444"
    assert json.loads(json.dumps(asdict(section), allow_nan=False))["charts"] == section.charts


def test_a_collapsed_specimen_leaves_the_whole_mean(api, manager, project):
    made = started(manager, project, {"A": annex_b(130), "B": annex_b(130), "C": annex_b(40, 9)})
    happen(manager, "C", "collapse", 41)

    answer = result(api, manager, made)
    assert [row["deformation_mm"] for row in answer["mean_curve"]] == pytest.approx([*annex_b(130).values()])
    assert answer["left_out"] == ["C"]
    assert "C is left out of the whole mean: it collapsed." in creep_section(made).deviations


def test_an_unloaded_set_promises_no_later_horizon_and_fits_no_recovery(api, manager, project):
    made = started(manager, project, {"A": annex_b(122)})
    happen(manager, "A", "unloading", 123)
    log(CreepTest.objects.get(), {124: 0.25})

    answer = result(api, manager, made)
    assert answer["next_horizon"] == {"years": 25, "test_days": 304, "possible_at": None}
    assert answer["fit"]["b"] == pytest.approx(0.18591, abs=1e-4)


@pytest.mark.parametrize(
    ("limit_pct", "until_day", "outcome"),
    [
        (1.11, 304, "CC(1,5/1/25)100; Within the deformation limit at 25 years"),
        (1.1, 304, "CC(1,5/1/25)100; Exceeds the deformation limit at 25 years"),
        (5, 60, "Deformation limit not judged"),
    ],
)
def test_only_a_valid_figure_is_judged_against_the_limit(manager, project, limit_pct, until_day, outcome):
    project.deformation_limit_pct = limit_pct
    records.save(user=manager, record=project)

    verdict = creep_section(started(manager, project, three(until_day))).verdict
    assert verdict.outcome == outcome
    assert f"at most {limit_pct:g} % of the thickness" in verdict.rule


def test_no_horizon_is_promised_that_more_than_time_stands_in_the_way_of(api, web, manager, project):
    made = started(manager, project, three(304), thickness_mm=0.58)

    answer = result(api, manager, made)
    assert (answer["on_offer"]["years"], answer["next_horizon"]) == (25, None)
    assert "passes the specimen's thickness" in answer["horizons"][-1]["reasons"][-1]
    assert "becomes possible" not in web(manager).get(made.get_absolute_url()).text


def test_no_horizon_is_promised_once_the_load_has_changed(api, manager, project):
    made = started(manager, project, {"A": annex_b(122)})
    load = records.save(user=manager, record=LoadLevel(project=project, stress_kpa=50))
    happen(manager, "A", "load_change", 123, load_level=load)

    assert result(api, manager, made)["next_horizon"]["possible_at"] is None


def test_other_families_get_a_result_but_no_declaration(api, manager, project):
    made = started(manager, project, three(130))
    made.material.family = "PE"
    records.save(user=manager, record=made.material)

    answer = result(api, manager, made)
    assert (answer["declaration"], answer["on_offer"]["years"]) == (None, 10)
    assert "EPS and XPS" in answer["why_no_declaration"]


def test_specimens_under_different_stresses_give_no_result(api, manager, project):
    made = started(manager, project, three(130))
    test = CreepTest.objects.get(specimen__code="C")
    test.load_level = records.save(user=manager, record=LoadLevel(project=project, stress_kpa=50))
    records.save(user=manager, record=test)

    answer = result(api, manager, made)
    assert (answer["on_offer"], answer["declaration"]) == (None, None)
    assert "The stresses differ" in answer["horizons"][1]["reasons"][0]


@pytest.mark.parametrize("curve", [{}, {1: 0.3}, {MINUTE: 0.2}, {MINUTE: 0.2, 7: 0.2, 9: 0.21}])
def test_a_young_or_flat_set_has_a_page_and_no_result(api, web, manager, project, curve):
    made = started(manager, project, {"A": curve})

    assert "Creep by the standard" in web(manager).get(made.get_absolute_url()).text
    assert result(api, manager, made)["on_offer"] is None
    assert creep_section(made).verdict is None


def test_a_result_is_only_for_the_project_and_only_once_started(api, manager, customer, other_project):
    hidden, planned = started(manager, other_project, three(10)), make_set(other_project, ["P"])

    assert api(customer).get(f"/api/v1/sets/{hidden.pk}/creep-result/").status_code == 404
    assert "has started" in result(api, manager, planned)["detail"]
    assert creep_section(planned) is None
