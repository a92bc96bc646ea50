"""Pasted text, second reports, double clicks and long codes."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import pytest
from django.db import connection
from django.urls import reverse

from labsys.models.reports import Report
from labsys.reports import printing, workflow
from specimens.models.jobs import Queue
from specimens.models.people import User
from specimens.models.properties import Property, Specification
from specimens.models.readings import Reading
from specimens.services import readings, records, results
from tests.labsys.test_reports import pdf_of, press, text_of
from tests.making import MADE_UP_CURVE, PASSWORD, make_test, run_jobs, work
from tests.processes import program
from tests.specimens.breaking.cases import cast, crush, record, save, upload

UNPRINTABLE = "\U0010fffd"


@pytest.fixture
def sets(project):
    return [make_test(project, code, {7: 0.31}).specimen.set for code in "AB"]


def drafted(user, sets, **fields):
    return workflow.draft(user=user, report=Report(with_opinion=False, **fields), sets=sets)


def submitted(user, sets, **fields):
    return workflow.submit(user=user, report=drafted(user, sets, **fields))


def approve_unchecked(manager, *reports):
    """As the first release did, whatever else covered their sets."""
    Report.objects.filter(pk__in=[one.pk for one in reports]).update(
        state="approved", approved_by=manager, approved_at=reports[0].drawn_up_at
    )


def in_force():
    return [str(one) for one in Report.objects.filter(state="approved")]


def at_once(*calls):
    def run(call):
        try:
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


def test_text_pasted_from_word_is_printed(web, technician, sets):
    pasted = "\uf0b7\tRead by torchlight.\r\n\uf0a7\tOne\x0bTwo \uf0b7 \uf0d8 \uf076 \uf0fc soft\xadhyphen"
    form = {"sets": [sets[0].pk], "deviations": pasted, "title": "Foam \uf0b7 floor"}
    web(technician).post(reverse("admin:draft_report", args=[sets[0].pk]), form)
    run_jobs(Queue.QUICK)

    text = text_of(pdf_of(web(technician), Report.objects.get()))
    assert "Foam • floor" in text
    assert "• Read by torchlight. • One" in text


@pytest.mark.parametrize("worker_has_tried", [True, False])
def test_a_revision_that_cannot_be_printed_does_not_supersede_the_good_one(
    web, api, technician, manager, sets, worker_has_tried
):
    first = submitted(technician, sets)
    approve_unchecked(manager, first)
    press(web(technician), "revise", first, reason=f"Misread {UNPRINTABLE}")
    second = Report.objects.get(revision=2)
    press(web(technician), "submit", second)
    if worker_has_tried:
        run_jobs(Queue.QUICK)
        assert ">Approve<" not in web(manager).get(second.get_absolute_url()).text

    assert "install a font" in press(web(manager), "approve", second).text
    asked = api(manager).post(f"/api/v1/reports/{second.pk}/approve/", {"version": second.version})
    assert asked.status_code == 400
    assert in_force() == [first.number]

    page = press(web(technician), "edit", second, sets=[one.pk for one in sets], correction="Misread")
    assert "Making the PDF" in page.text
    press(web(technician), "submit", second)
    press(web(manager), "approve", second)
    assert in_force() == [str(second)]


def test_a_report_whose_pdf_failed_for_any_reason_goes_no_further(web, technician, sets, monkeypatch):
    report = drafted(technician, sets)
    monkeypatch.setattr(printing, "TYPESETTER", [printing.TYPESETTER[0], "-c", "raise SystemExit(3)"])
    run_jobs(Queue.QUICK)

    assert "Its PDF could not be made" in press(web(technician), "submit", report).text
    assert Report.objects.get().state == "draft"


def test_an_approver_whose_name_cannot_be_printed_is_told(web, technician, sets):
    approver = User.objects.create_user("second", PASSWORD, name=UNPRINTABLE, role="manager")
    assert "install a font" in press(web(approver), "approve", submitted(technician, sets)).text
    assert not in_force()


def test_a_reported_set_is_offered_a_revision_in_place_of_a_second_report(
    web, api, technician, manager, sets
):
    first, browser = submitted(technician, sets[:1]), web(technician)
    draft_url = reverse("admin:draft_report", args=[sets[1].pk])
    assert "is under way" in browser.get(reverse("admin:draft_report", args=[sets[0].pk])).text
    approve_unchecked(manager, first)
    revise_url, both = reverse("admin:revise_report", args=[first.pk]), {"sets": [one.pk for one in sets]}

    assert revise_url in browser.get(sets[0].get_absolute_url()).text
    assert revise_url not in browser.get(draft_url).text
    assert revise_url in browser.post(draft_url, both).text
    refused = api(technician).post("/api/v1/reports/", both)
    assert refused.status_code == 409
    assert f"{first} covers set {sets[0]} already" in refused.data["detail"]
    assert Report.objects.count() == 1

    press(browser, "revise", first, reason="Later readings")
    assert browser.get(revise_url).url == Report.objects.get(revision=2).get_absolute_url()


@pytest.mark.django_db(transaction=True)
def test_of_two_reports_on_a_set_that_are_approved_at_once_one_is(web, technician, manager, sets):
    reports = [submitted(technician, sets[:1]), submitted(technician, sets)]
    browsers = [web(manager), web(manager)]
    pages = at_once(*(lambda at=at: press(browsers[at], "approve", reports[at]) for at in (0, 1)))

    assert len(in_force()) == 1
    assert sum("Draft a revision of that report" in page.text for page in pages) == 1


def test_one_revision_replaces_two_stored_reports_that_share_a_set(web, technician, manager, customer, sets):
    one, other = submitted(technician, sets[:1]), submitted(technician, sets)
    approve_unchecked(manager, one, other)
    assert f"Report {other}</a>, approved on" in web(customer).get(one.get_absolute_url()).text
    press(web(technician), "revise", other, reason="Overtaken")
    press(web(technician), "revise", one, reason="One report for both")
    overtaken, revision = other.replaced_by, one.replaced_by

    assert f"add set {sets[1]} so as to replace both" in press(web(technician), "submit", revision).text
    press(
        web(technician), "edit", revision, sets=[each.pk for each in sets], correction="One report for both"
    )
    press(web(technician), "submit", revision)
    page = press(web(manager), "approve", revision)

    assert in_force() == [str(revision)]
    assert f"and revision 1 of report {other.number}" in page.text
    assert f"Report {revision}</a> has superseded" in web(customer).get(other.get_absolute_url()).text
    assert "merged into another" in press(web(technician), "submit", overtaken).text


def test_a_revision_supersedes_no_report_that_its_first_page_does_not_name(web, technician, manager, sets):
    one, other = submitted(technician, sets[:1]), submitted(technician, sets[1:])
    approve_unchecked(manager, one)
    press(web(technician), "revise", one, reason="Both")
    revision = one.replaced_by
    press(web(technician), "edit", revision, sets=[each.pk for each in sets], correction="Both")
    press(web(technician), "submit", revision)
    approve_unchecked(manager, other)

    assert "first page is out of date" in press(web(manager), "approve", revision).text
    assert in_force() == [other.number, one.number]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("together", [True, False])
def test_a_double_click_on_any_step_is_one_click(web, technician, manager, sets, together):
    def click_twice(user, step, subject, **form):
        subject.refresh_from_db()
        url = reverse(f"admin:{step}_report", args=[subject.pk])
        form |= {"version": subject.version, "csrfmiddlewaretoken": f"of the page at {subject.version}"}
        form["password"] = PASSWORD
        if step == "edit":
            form["opened"] = web(user).get(url).context["form"]["opened"].value()
        clicks = [lambda one=one: one.post(url, form, follow=True) for one in (web(user), web(user))]
        first, second = at_once(*clicks) if together else [click() for click in clicks]
        assert first.redirect_chain == second.redirect_chain != []
        assert "error" not in {one.level_tag for page in (first, second) for one in page.context["messages"]}

    click_twice(technician, "draft", sets[0], sets=[sets[0].pk])
    report = Report.objects.get()
    click_twice(technician, "submit", report)
    click_twice(manager, "reject", report, reason="Name the floor")
    click_twice(technician, "edit", report, sets=[sets[0].pk], title="Floor")
    click_twice(technician, "submit", report)
    click_twice(manager, "approve", report)
    click_twice(technician, "revise", report, reason="Misread")
    click_twice(technician, "discard", Report.objects.get(revision=2))

    assert Report.objects.get().history.count() == 6
    assert drafted(technician, sets[1:]).number.endswith("-0002")


def test_a_set_without_readings_cannot_be_drafted_but_its_report_can_be_withdrawn(
    web, technician, manager, project, sets
):
    unread = make_test(project, "C").specimen.set
    page = web(technician).post(reverse("admin:draft_report", args=[unread.pk]), {"sets": [unread.pk]})
    assert f"no results or readings to report for set {unread}" in page.text
    assert not Report.objects.exists()

    report = submitted(technician, sets[:1])
    approve_unchecked(manager, report)
    readings.void(user=manager, reading=Reading.objects.get(test__specimen__code="A"), reason="Wrong rig")
    press(web(technician), "revise", report, reason="The reading was of another rig.")
    assert Report.objects.count() == 2


def test_a_rejected_revision_is_on_its_authors_home_page_until_it_is_discarded(
    web, technician, manager, sets
):
    first = submitted(technician, sets)
    approve_unchecked(manager, first)
    press(web(technician), "revise", first, reason="Misread")
    revision = first.replaced_by
    press(web(technician), "submit", revision)
    press(web(manager), "reject", revision, reason="The first was right")

    assert "The first was right" in web(technician).get("/", follow=True).text
    assert "Rejected reports" not in web(manager).get("/", follow=True).text
    assert ">Discard<" in web(technician).get(revision.get_absolute_url()).text
    press(web(technician), "discard", revision)

    assert "Rejected reports" not in web(technician).get("/", follow=True).text
    assert "Draft a revision" in web(technician).get(first.get_absolute_url()).text
    assert Report.history.filter(rejection="The first was right").exists()


def test_the_pdf_gives_findings_but_no_advice_for_the_bench(web, technician, project):
    test = make_test(project, curve=MADE_UP_CURVE | {125: 0.30})
    work()
    assert "Check the gauge" in web(technician).get(test.specimen.get_absolute_url()).text
    report = workflow.draft(user=technician, report=Report(), sets=[test.specimen.set])
    work()

    text = text_of(pdf_of(web(technician), report))
    assert "The deformation fell under constant load" in text
    for advice in ("Check the", "void a reading", "with a reading of each", "a longer test would"):
        assert advice not in text


def test_a_result_that_could_not_be_read_is_reported_without_advice(web, technician, project):
    cube = cast(project)[0]
    save(Specification(set=cube.set, property=Property.objects.get(key="compressive_strength"), min_mean=30))
    result = record(technician, cube, file=upload("Load (kN)\n2\n2\n2\n"))
    work()
    assert "Check that the force column" in web(technician).get(result.get_absolute_url()).text

    page = web(technician).get(drafted(technician, [cube.set]).get_absolute_url()).text
    assert "No result: The load curve shows no rise in force." in page
    assert "Check that" not in page


@pytest.fixture
def passed(technician, project):
    """A submitted report that says Passes, and its only result."""
    [cube] = cast(project, ages=[28], length_mm=150, width_mm=150, thickness_mm=150)
    save(Specification(set=cube.set, property=Property.objects.get(key="compressive_strength"), min_mean=30))
    result = crush(technician, cube, 800)
    return submitted(technician, [cube.set]), result


@pytest.mark.parametrize(
    ("changes", "refusal"),
    [
        ({"inputs": {"peak_force_kn": 300}}, "says “Passes”, and the records now give “Fails”"),
        ({"file": upload("Load (kN)\n0\n300\n3\n")}, "has not been read yet"),
        ({"inputs": {"peak_force_kn": 790}}, ""),
    ],
)
def test_only_a_verdict_that_still_holds_is_approved_as_it_stands(web, manager, passed, changes, refusal):
    report, result = passed
    results.correct(user=manager, result=result, changes=changes, reason="Misread")
    page = web(manager).get(report.get_absolute_url())
    assert (">Approve<" in page.text) == (not refusal)

    answer = press(page.client, "approve", report, despite_changes=page.context["changed"].digest)

    assert refusal in str(*answer.context["messages"])
    assert bool(in_force()) == (not refusal)


def test_staff_are_told_which_approved_verdict_no_longer_holds(web, manager, customer, passed):
    report, result = passed
    approve_unchecked(manager, report)
    results.void(user=manager, result=result, reason="Another client's cube")

    told = "says “Passes”, and the records now give “No verdict”"
    assert [told in web(one).get(report.get_absolute_url()).text for one in (manager, customer)] == [
        True,
        False,
    ]


def test_a_symbol_in_a_reason_that_cannot_be_edited_bars_no_report(web, technician, project):
    kept, lost, _ = cast(project)
    crush(technician, kept, 60)
    results.void(
        user=technician, result=crush(technician, lost, 9), reason="Wet \U0001fae0 at 5 °C, 3 \uf06dm"
    )
    report = drafted(technician, [kept.set])
    work()

    text = text_of(pdf_of(web(technician), report))
    assert re.search(r"Void: Wet (\[melting face\]|\U0001fae0) at 5 °C, 3 (\[symbol\]|\uf06d)m", text)


def words_on(pdf):
    """The box of each word, page by page."""
    command = [program("pdftotext"), "-bbox", "-", "-"]
    pages = subprocess.run(command, input=pdf, capture_output=True, check=True).stdout.decode().split("<page")
    box = r'xMin="(.+?)" yMin="(.+?)" xMax="(.+?)" yMax="(.+?)">(.*?)<'
    return [[(*map(float, one[:4]), one[4]) for one in re.findall(box, page)] for page in pages[1:]]


@pytest.mark.parametrize("code", ["WARSZAWA_MOKOTOW_2027_FLOOR_03_EPS100_SAMPLE01", "W" * 100])
def test_long_text_stays_in_its_column(web, technician, manager, project, code):
    test = make_test(project, code, MADE_UP_CURVE, material=code)
    its_set = test.specimen.set
    its_set.code = code
    records.save(user=manager, record=its_set)
    report = submitted(technician, [its_set], title=2 * code, deviations=3 * code)
    approve_unchecked(manager, report)
    run_jobs(Queue.QUICK)

    right_margin_pt = 190 / 25.4 * 72
    for words in words_on(pdf_of(web(technician), report)):
        assert max(word[2] for word in words) < right_margin_pt + 3
        long_words = [word for word in words if len(word[4]) > 5]
        for one, other in combinations(long_words, 2):
            across, down = (min(one[at + 2], other[at + 2]) - max(one[at], other[at]) for at in (0, 1))
            assert across < 1 or down < 5, (one, other)


def test_the_summary_does_not_pass_over_a_set_that_has_no_verdict(api, technician, project, sets):
    declared = make_test(project, "C", MADE_UP_CURVE).specimen.set
    report = drafted(technician, [sets[0], declared])

    summary = api(technician).get(f"/api/v1/reports/{report.pk}/review/").data["content"]["verdicts"]
    assert [(row["set"], row["outcome"][:3]) for row in summary] == [("P1-001", "No "), ("P1-003", "CC(")]
