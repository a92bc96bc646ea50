"""Every place gives one answer to what may be reported of creep, and lost evidence never makes a pass."""

import csv
import io
import re
from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from labsys.reports.sections import chapter_of
from specimens.models.creep import CreepTest
from specimens.models.creep_methods import CreepMethod
from specimens.models.events import CreepEvent
from specimens.models.jobs import Queue
from specimens.services import events, readings, records, sets
from tests.making import log, make_set, run_jobs

DAYS = (7, 11, 18, 32, 53, 80, 122, 153, 304)
X0_MM = 0.22
REASON = "The rig was knocked"
SEEDED = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=12)


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def read_to(manager, project, last_days, scales=(1, 1, 1)):
    made = make_set(project, "ABC", stress_kpa=100, thickness_mm=50)
    loaded_at = timezone.now().replace(microsecond=0) - timedelta(days=400)
    for specimen, last_day, scale in zip(made.specimens.all(), last_days, scales, strict=True):
        test = specimen.creep_test
        test.x0_mm = X0_MM
        sets.start(user=manager, test=test, loaded_at=loaded_at)
        log(test, {d: round(X0_MM + scale * 0.034 * (24 * d) ** 0.186, 4) for d in DAYS if d <= last_day})
    return made


def edit(manager, record, **values):
    record.refresh_from_db()
    for name, value in values.items():
        setattr(record, name, value)
    records.save(user=manager, record=record)


def happen(manager, test, kind, day):
    event = CreepEvent(test=test, kind=kind, happened_at=test.moment_at(24 * day), why=REASON)
    events.record(user=manager, event=event)


def void_from(manager, test, day):
    for reading in test.readings.live().filter(observed_at__gte=test.moment_at(24 * day)):
        readings.void(user=manager, reading=reading, reason=REASON)


# Each of these takes evidence away. Only those in WITH_REASON ask for a reason.
WITH_REASON = {
    "void the last": lambda manager, test: void_from(manager, test, 150),
    "void all": lambda manager, test: void_from(manager, test, 0),
    "end early": lambda manager, test: happen(manager, test, "end", 125),
    "void the test": lambda manager, test: happen(manager, test, "void", 126),
}
MISHAPS = WITH_REASON | {
    "collapse": lambda manager, test: happen(manager, test, "collapse", 124),
    "no X0": lambda manager, test: edit(manager, test, x0_mm=None),
    "no load": lambda manager, test: edit(manager, test, load_level=None),
    "no thickness": lambda manager, test: edit(manager, test.specimen, thickness_mm=None),
}
mishaps = st.lists(
    st.tuples(st.sampled_from(sorted(MISHAPS)), st.sampled_from("ABC")), max_size=2, unique=True
)


def creep_test(code):
    return CreepTest.objects.get(specimen__code=code)


def sections(made):
    return {one.title: one for one in chapter_of(made, with_opinion=False).sections}


def years_in(text):
    found = re.search(r"[Uu]p to (\d+)(?: |&nbsp;)year", text)
    return found and int(found[1])


@pytest.fixture
def agreed(web, api, manager):
    """The years on offer for a set, once every place has been found to give that answer."""
    browser, program = web(manager), api(manager)

    def ask(made):
        run_jobs(Queue.QUICK)
        result = program.get(f"/api/v1/sets/{made.pk}/creep-result/").json()
        offered = result["on_offer"] and result["on_offer"]["years"]
        assert years_in(browser.get(made.get_absolute_url()).text) == offered
        assert years_in(dict(sections(made)["Compressive creep"].facts)["Result"]) == offered
        listed = browser.get(reverse("admin:specimens_specimen_changelist")).text.split("<tr")
        exported = {row["Specimen"]: row for row in exported_specimens(browser)}
        for specimen in made.specimens.all():
            years = offered if specimen.code in result["averaged"] else None
            forecast = program.get(f"/api/v1/specimens/{specimen.pk}/forecast/").json()
            page = browser.get(specimen.get_absolute_url()).text
            valid = [one["years"] for one in forecast["horizons"] if not one["iso_reasons"]]
            assert forecast["reportable_years"] == years_in(page) == max(valid, default=None) == years
            assert len(re.findall(r"\bValid<", page)) == len(valid)
            (row,) = (row for row in listed if f'href="{specimen.get_absolute_url()}"' in row)
            assert (">valid<" in row) == (exported[specimen.code]["ISO is valid"] == "yes") == (10 in valid)
        return offered

    return ask


def exported_specimens(browser):
    answer = browser.get("/admin/export/list/specimen.csv")
    return csv.DictReader(io.StringIO(answer.getvalue().decode("utf-8-sig")))


def test_a_specimen_is_valid_only_as_far_as_its_shortest_replicate_allows(web, manager, project, agreed):
    made = read_to(manager, project, [153, 153, 80])
    assert agreed(made) is None
    page = web(manager).get(creep_test("A").get_absolute_url()).text
    assert "For the mean of its set: A 10-year figure needs 122 days of readings; there are 80." in page

    log(creep_test("C"), {122: 0.37})
    assert agreed(made) == 10


def test_nothing_is_called_valid_while_a_replicates_change_awaits_a_worker(
    web, api, manager, project, agreed
):
    made, browser = read_to(manager, project, [153] * 3), web(manager)
    assert agreed(made) == 10

    void_from(manager, creep_test("C"), 100)

    specimen = creep_test("A").specimen
    assert not re.search(r"\bValid<|up to 10", browser.get(specimen.get_absolute_url()).text)
    assert ">valid<" not in browser.get(reverse("admin:specimens_specimen_changelist")).text
    assert {row["ISO is valid"] for row in exported_specimens(browser)} == {"no"}
    assert api(manager).get(f"/api/v1/specimens/{specimen.pk}/forecast/").json()["stale"]


def test_an_ended_set_keeps_the_values_of_its_method_everywhere(web, manager, project, agreed):
    made = read_to(manager, project, [153] * 3)
    for code in "ABC":
        happen(manager, creep_test(code), "end", 154)
    reported = sections(made)

    edit(manager, CreepMethod.default(), min_test_days=200, temperature_c=20, replicates=5)
    edit(manager, creep_test("A"), rig="7")
    assert agreed(made) == 10
    assert sections(made) == reported
    assert "they keep its earlier values" in web(manager).get(made.get_absolute_url()).text

    stricter = records.save(user=manager, record=CreepMethod(name="Stricter", min_test_days=200))
    for code in "ABC":
        edit(manager, creep_test(code), method=stricter)
    assert agreed(made) is None


def test_an_edited_method_reaches_a_whole_set_while_one_replicate_runs(manager, project, agreed):
    edit(manager, CreepMethod.default(), min_test_days=200)
    made = read_to(manager, project, [153] * 3)
    for code in "AB":
        happen(manager, creep_test(code), "end", 154)
    assert agreed(made) is None

    edit(manager, CreepMethod.default(), min_test_days=90)
    assert agreed(made) == 10
    happen(manager, creep_test("C"), "end", 154)
    assert agreed(made) == 10


@pytest.mark.parametrize("before", ["collapse", "end"])
def test_a_set_is_judged_without_a_test_that_is_voided_for_a_printed_reason(
    web, manager, project, agreed, before
):
    edit(manager, project, deformation_limit_pct=2)
    made = read_to(manager, project, [153, 153, 32])
    happen(manager, creep_test("C"), before, 33)
    assert sections(made)["Compressive creep"].verdict.outcome == "Deformation limit not judged"

    url = reverse("admin:record_event", args=[creep_test("C").specimen_id, "void"])
    assert web(manager).post(url, {"why": "A trolley hit the rig"}).status_code == 302

    assert agreed(made) == 10
    parts = sections(made)
    assert parts["Compressive creep"].verdict.outcome.endswith("Within the deformation limit at 10 years")
    assert "C is left out of the whole mean: its test is void." in parts["Compressive creep"].deviations
    assert "Reason: A trolley hit the rig." in parts["Conditions and events"].deviations[-1]

    events.undo(user=manager, event=CreepEvent.objects.get(kind="void"), reason="Wrong specimen")
    assert sections(made)["Compressive creep"].verdict.outcome == "Deformation limit not judged"


def test_a_collapse_leaves_the_others_a_figure_but_no_pass(manager, project, agreed):
    edit(manager, project, deformation_limit_pct=10)
    made = read_to(manager, project, [153] * 3)
    happen(manager, creep_test("C"), "collapse", 154)

    assert agreed(made) == 10
    verdict = sections(made)["Compressive creep"].verdict
    assert (verdict.outcome, "the mean lacks C" in verdict.rule) == ("Deformation limit not judged", True)


def test_the_reason_for_a_void_reaches_a_client_only_in_a_report(web, api, manager, customer, project):
    edit(manager, project, provisional_results=True)
    made = read_to(manager, project, [153] * 3)
    void_from(manager, creep_test("C"), 150)

    for answer in (
        web(customer).get(made.get_absolute_url()),
        api(customer).get(f"/api/v1/sets/{made.pk}/creep-result/"),
    ):
        assert (answer.status_code, REASON in answer.text) == (200, False)
    assert REASON in sections(made)["Compressive creep"].deviations[-1]


@SEEDED
@given(last_days=st.tuples(*[st.sampled_from([80, 153, 304, 304])] * 3), mishaps=mishaps)
def test_every_place_agrees_on_what_may_be_reported(manager, project, agreed, last_days, mishaps):
    with rolled_back():
        made = read_to(manager, project, last_days)
        run_jobs(Queue.QUICK)
        for name, code in mishaps:
            MISHAPS[name](manager, creep_test(code))
        agreed(made)


@settings(SEEDED, max_examples=25)
@given(worst=st.sampled_from([1.5, 4, 100]), limit_pct=st.sampled_from([1.15, 1.2, 2]), mishaps=mishaps)
@example(worst=4, limit_pct=1.2, mishaps=[("void the test", "C")])
@example(worst=4, limit_pct=1.2, mishaps=[("no X0", "C")])
@example(worst=4, limit_pct=1.2, mishaps=[("collapse", "C")])
@example(worst=1.5, limit_pct=1.15, mishaps=[("void the last", "C")])
@example(worst=1.5, limit_pct=1.15, mishaps=[("end early", "C")])
@example(worst=1.5, limit_pct=1.15, mishaps=[("end early", "A"), ("collapse", "A")])
def test_lost_evidence_makes_no_pass_without_a_printed_reason(
    api, manager, project, worst, limit_pct, mishaps
):
    def claims():
        result = api(manager).get(f"/api/v1/sets/{made.pk}/creep-result/").json()
        valid = {one["years"] for one in result["horizons"] if not one["reasons"]}
        return valid | {result["declaration"], result["within_limit"] and "within"} - {None, False}

    with rolled_back():
        edit(manager, project, deformation_limit_pct=limit_pct)
        made = read_to(manager, project, [304] * 3, scales=(1, 1, worst))
        for name, code in mishaps:
            before = claims()
            MISHAPS[name](manager, creep_test(code))
            if not (gained := claims() - before):
                continue
            printed = [text for one in sections(made).values() for text in one.deviations]
            if name == "collapse":
                # It leaves the mean, so the others' longer tests may give a later figure, but no pass.
                assert all(isinstance(claim, int) for claim in gained)
                assert any(text.startswith(code) and "collapsed" in text for text in printed)
            else:
                assert name in WITH_REASON
                assert any(text.startswith(code) and REASON in text for text in printed)
