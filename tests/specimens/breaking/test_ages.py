"""No result slips out of a verdict, or into one unremarked, because of its age."""

from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from labsys.models.reports import Report
from labsys.reports import workflow
from specimens.models.properties import Property, Specification
from specimens.services import casting, results
from specimens.standards import ages
from tests.specimens.breaking.cases import cast, crush, record, save


def limit(specimen, key, **limits):
    save(Specification(set=specimen.set, property=Property.objects.get(key=key), **limits))


def at_age(specimen, days):
    return specimen.set.cast_at + timedelta(days=days)


def pull(user, field, days, mode="interface"):
    return record(user, field, "pull_off", {"force_kn": 5, f"{mode}_pct": 100}, at_age(field, days))


def printed(user, specimen):
    """The verdict and the deviations of a report on its set."""
    content = workflow.draft(user=user, report=Report(), sets=[specimen.set]).content
    return content["verdicts"][0]["outcome"], " ".join(content["closing"][-1]["notes"])


@pytest.mark.parametrize(
    ("planned", "days", "limit_days"),
    [
        ([None] * 3, (6, 7, 8), 7),
        ([None] * 3, (23, 28, 29), 28),
        ([None] * 3, (22, 28, 27), 28),
        ([28, 28, None], (28, 28, 28.6), 28),
        ([1.5, 1.5, None], (1.5, 1.5, 1.6), 1.5),
    ],
)
def test_a_weak_cube_near_the_age_of_the_limits_counts(technician, project, planned, days, limit_days):
    cubes = cast(project, ages=planned, days_ago=60, length_mm=150, width_mm=150, thickness_mm=150)
    limit(cubes[0], "compressive_strength", age_days=limit_days, min_single=30)
    for cube, age, kn in zip(cubes, days, (800, 800, 300), strict=True):
        crush(technician, cube, kn, tested_at=at_age(cube, age))
    assert printed(technician, cubes[0])[0] == "Fails"


@given(others=st.lists(st.floats(0, 60)), near=st.floats(23, 35), pooled=st.booleans())
def test_no_other_result_takes_one_away_from_a_stated_age(others, near, pooled):
    assert ages.grouped([*others, 28.2, near], {7, 28, 56}, pooled)[near] == 28


@pytest.mark.parametrize(("days", "is_flagged"), [(7.1, False), (27, True)])
def test_a_report_says_that_a_field_was_pulled_late(technician, project, days, is_flagged):
    [field] = cast(project, "pull_off", [7])
    limit(field, "pull_off_strength", age_days=7, min_mean=2)
    for _ in range(5):
        pull(technician, field, days)
    assert printed(technician, field)[1].count(f"{field} was tested at {days:.1f} d, outside") == is_flagged


def test_a_field_whose_only_pull_is_void_is_awaited_until_it_is_taken_off_the_plan(technician, project):
    sound, glued = cast(project, "pull_off", [None, None])
    limit(sound, "pull_off_strength", min_mean=2)
    for _ in range(5):
        pull(technician, sound, 7)
    results.void(user=technician, result=pull(technician, glued, 7, "glue"), reason="The disc came off")
    assert printed(technician, sound)[0] == "No verdict"

    casting.cancel(user=technician, planned=glued.planned_tests.get(), reason="Tiled over")
    outcome, deviations = printed(technician, sound)
    assert (outcome, f"{glued}: Taken off the plan: Tiled over" in deviations) == ("Passes", True)
