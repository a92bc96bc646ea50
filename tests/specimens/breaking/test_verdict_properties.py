"""What holds of a verdict whatever the results are. Each example is rolled back."""

import csv
from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from specimens.breaking.set_verdicts import verdicts_of
from specimens.models.properties import Property, Specification
from specimens.reporting.results import results_in_report
from specimens.services import casting, records, results
from tests.making import work
from tests.specimens.breaking.cases import cast, crush, save, text_of, upload

CUBE = {"length_mm": 150, "width_mm": 150, "thickness_mm": 150}
MODES = ["interface", "interface", "interface", "substrate", "glue"]
PULLS = st.lists(
    st.tuples(st.sampled_from([2.5, 3.6, 4.2, 5.0]), st.sampled_from(MODES)), min_size=1, max_size=6
)
LISTS = ["/admin/specimens/specimen/", "/admin/specimens/specimenset/"]
EXPORTS = {
    "/admin/export/results.csv": "Verdict of the set",
    "/admin/export/list/specimen.csv": "Verdict of the set",
    "/admin/export/list/specimenset.csv": "Verdict",
}

with_fixtures = settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def limit(specimen, key, **limits):
    save(Specification(set=specimen.set, property=Property.objects.get(key=key), **limits))


def verdict_of(specimen):
    return verdicts_of([specimen.set_id])[specimen.set_id]


def enter(user, specimen, kind, saves):
    """Each save is its age in days, and the inputs of its results."""
    for days, typed in saves:
        when = specimen.set.cast_at + timedelta(days=days)
        results.record(user=user, entries=[results.ResultEntry(specimen, kind, when, one) for one in typed])


def pulled(pulls):
    return [{"force_kn": kn, f"{mode}_pct": 100} for kn, mode in pulls]


def assert_split_changes_nothing(user, specimen, kind, typed, days, data):
    """The first result is taken at the first of `days`, and the others up to the last, in any order."""
    with rolled_back():
        enter(user, specimen, kind, [(days[0], typed)])
        at_once = verdict_of(specimen)
    with rolled_back():
        saves = [(days[0], typed[:1]), *((data.draw(st.floats(*days)), [one]) for one in typed[1:])]
        enter(user, specimen, kind, data.draw(st.permutations(saves)))
        assert verdict_of(specimen) == at_once


@with_fixtures
@given(pulls=PULLS, planned=st.sampled_from([None, 7]), limit_days=st.sampled_from([None, 7]), data=st.data())
def test_a_fields_verdict_does_not_depend_on_its_saves(manager, project, pulls, planned, limit_days, data):
    with rolled_back():
        [field] = cast(project, "pull_off", [planned])
        limit(field, "pull_off_strength", age_days=limit_days, min_mean=2, min_single=1.5)
        assert_split_changes_nothing(manager, field, "pull_off", pulled(pulls), (7.4, 20), data)


@with_fixtures
@given(slumps=st.lists(st.sampled_from([90, 120, 135]), min_size=1, max_size=4), data=st.data())
def test_a_slumps_verdict_does_not_depend_on_its_saves(manager, project, slumps, data):
    with rolled_back():
        save(Property(name="Slump", unit="mm"))
        [batch] = cast(project, "slump", [None])
        limit(batch, "slump", min_mean=100, max_mean=130)
        assert_split_changes_nothing(
            manager, batch, "slump", [{"value": mm} for mm in slumps], (0.04, 0.5), data
        )


def lose(how, user, result):
    cube = result.specimen
    if how == "size":
        cube.length_mm = cube.width_mm = None
        save(cube)
    elif how == "plan":
        with pytest.raises(records.Conflict):
            casting.cancel(user=user, planned=cube.planned_tests.get())
        with pytest.raises(records.Conflict):
            records.delete(user=user, record=cube)
    elif how == "void":
        results.void(user=user, result=result, reason="The press slipped")
    else:
        curve = "Load\n0\n9\n3\n" if how == "unit" else "Load (kN)\n2\n2\n2\n"
        results.correct(user=user, result=result, changes={"file": upload(curve)}, reason="From the press")
        if how != "unread":
            work()


@with_fixtures
@given(
    forces_kn=st.lists(st.sampled_from([400, 700, 900]), min_size=2, max_size=3),
    losses=st.lists(
        st.sampled_from(["size", "plan", "void", "unread", "unit", "flat"]), min_size=1, max_size=2
    ),
    planned=st.sampled_from([None, 28]),
    limit_days=st.sampled_from([None, 28]),
)
def test_lost_evidence_passes_no_set_unless_the_report_prints_why(
    manager, project, forces_kn, losses, planned, limit_days
):
    with rolled_back():
        cubes = cast(project, ages=[planned] * (len(forces_kn) + 1), **CUBE)
        limit(cubes[0], "compressive_strength", age_days=limit_days, min_mean=30, min_single=25)
        weakest_first = [
            crush(manager, one, kn) for one, kn in zip(cubes, [*sorted(forces_kn), 900], strict=True)
        ]
        for how, result in zip(losses, weakest_first, strict=False):
            before = verdict_of(cubes[0]).passed
            lose(how, manager, result)
            if verdict_of(cubes[0]).passed and not before:
                [section] = results_in_report(cubes[0].set)
                assert f"{result.specimen}: Void: The press slipped" in section.deviations


@settings(with_fixtures, max_examples=10)
@given(first=PULLS, second=st.none() | PULLS)
def test_every_page_gives_the_same_verdict(web, api, manager, project, first, second):
    with rolled_back():
        client, fields = web(manager), cast(project, "pull_off", [None] * (2 if second else 1))
        field, made = fields[0], fields[0].set
        limit(field, "pull_off_strength", min_mean=2, min_single=1.5)
        for one, pulls in zip(fields, [first, second], strict=False):
            enter(manager, one, "pull_off", [(7, pulled(pulls))])

        passed = api(manager).get(f"/api/v1/sets/{made.pk}/verdict/").json()["passed"]
        outcomes = {True: "Passes", False: "Fails", None: "No verdict"}
        pages = [field.get_absolute_url(), made.get_absolute_url(), made.mix.get_absolute_url()]
        for url in [*pages, *LISTS]:
            text = text_of(client.get(url))
            assert [one for one in outcomes.values() if one in text] == [outcomes[passed]], url
        for url, column in EXPORTS.items():
            rows = list(csv.DictReader(client.get(url).getvalue().decode("utf-8-sig").splitlines()))
            assert {row[column] for row in rows} == {outcomes[passed]}, url
        assert results_in_report(made)[0].verdict.outcome == outcomes[passed]
        tile = next(one for one in client.get("/admin/").context["tiles"] if one.label == "Out of limit")
        assert bool(tile.total) == (passed is False)
