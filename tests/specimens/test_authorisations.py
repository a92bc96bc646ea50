"""Who may test by a method or approve it, at every way in."""

from datetime import timedelta

import pytest
import time_machine
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.files.base import ContentFile
from django.urls import reverse
from django.utils import timezone

from labsys.models.reports import Report
from labsys.reports import workflow
from specimens.models.authorisations import Authorisation
from specimens.models.creep_methods import CreepMethod
from specimens.models.events import CreepEvent
from specimens.models.properties import BreakingMethod
from specimens.models.readings import Reading
from specimens.models.results import Result
from specimens.services import events, imports, results, sets
from tests.browser_forms import submit
from tests.making import make_set, make_test
from tests.specimens.breaking import cases
from tests.specimens.breaking.cases import cast, crush, save, text_of
from tests.specimens.breaking.deliveries import deliver
from tests.specimens.importing.bringing import settled

NOT_FOR_CUBES = "technician is not authorised to test by EN 12390-3"
NOT_FOR_CREEP = "technician is not authorised to test by ISO 20392"


@pytest.fixture(autouse=True)
def _at_noon():
    with time_machine.travel(timezone.localtime().replace(hour=12)):
        yield


@pytest.fixture
def cubes(db):
    return BreakingMethod.objects.get(name="EN 12390-3")


def day(from_today):
    return timezone.localdate() + timedelta(days=from_today)


def imported(web, user, kind, text):
    """Return the page of the import, once its file has been checked."""
    record = settled(imports.upload(user=user, kind=kind, file=ContentFile(text.encode(), "file.csv")))
    return text_of(web(user).get(record.get_absolute_url()))


@pytest.mark.parametrize(
    ("granted", "objection"),
    [
        ({"valid_from": -9, "valid_until": 0}, None),
        ({"valid_from": 0}, None),
        ({"valid_from": -9, "valid_until": -1}, "EN 12390-3: that ran out on"),
        ({"valid_from": 1}, "EN 12390-3 until"),
    ],
)
def test_it_holds_from_its_first_day_to_its_last(technician, project, cubes, granted, objection):
    save(Authorisation(person=technician, test_method=cubes, **{k: day(n) for k, n in granted.items()}))
    [specimen] = cast(project, ages=[28])
    if objection:
        with pytest.raises(ValidationError, match=objection):
            crush(technician, specimen, 60)
    else:
        assert crush(technician, specimen, 60).is_live


def test_no_way_in_takes_a_result_from_someone_else(web, api, manager, technician, project, cubes):
    first, second = cast(project, ages=[28, 28])
    earlier = crush(technician, first, 60)  # Nothing has been set up yet.
    save(Authorisation(person=manager, test_method=cubes))
    browser, now = web(technician), timezone.now().isoformat()
    body = {"specimen": second.code, "kind": "compression", "tested_at": now, "inputs": {"peak_force_kn": 61}}
    sheet = f"specimen,test,tested_at,peak force (kN)\n{second.code},compression,{now},61\n"
    astm = BreakingMethod.objects.get(name="ASTM C39")

    for answer in [
        text_of(browser.get("/admin/today/")),
        text_of(browser.post("/admin/today/", {"method": cubes.pk, f"{second.pk}-peak_force_kn": "61"})),
        text_of(cases.submit(browser, second.set, "compression", {(second, 1): {"peak_force_kn": "61"}})),
        text_of(cases.amend(browser, "correct", earlier, method=astm.pk, reason="Typo")),
        api(technician).post("/api/v1/results/", body, format="json").text,
        imported(web, technician, "results", sheet),
    ]:
        assert NOT_FOR_CUBES in answer
    assert Result.objects.get() == earlier

    past = results.ResultEntry(
        second, "compression", None, {"value": 30}, reported_property="compressive_strength", source="Archive"
    )
    assert results.record(user=technician, entries=[past]).new_count == 1


def test_nor_a_creep_reading(web, api, manager, technician, project):
    test, planned = make_test(project, curve={7: 0.3}), make_set(project, ["B"]).specimens.get().creep_test
    save(Authorisation(person=manager, creep_method=CreepMethod.default()))
    browser, now, reading = web(technician), timezone.now(), Reading.objects.get()
    body = {"specimen": "A", "observed_at": now.isoformat(), "deformation_mm": 0.31}
    correcting = browser.get(reverse("admin:correct_reading", args=[reading.pk]))

    for answer in [
        text_of(browser.post("/admin/round/", {f"{test.pk}-value_mm": "0.31"})),
        text_of(submit(correcting, value_mm="0.31", reason="Typo")),
        api(technician).post("/api/v1/readings/", body, format="json").text,
        imported(
            web, technician, "readings", f"specimen,observed_at,deformation_mm\nA,{now.isoformat()},0.31\n"
        ),
    ]:
        assert NOT_FOR_CREEP in answer
    with pytest.raises(ValidationError, match=NOT_FOR_CREEP):
        sets.start(user=technician, test=planned, loaded_at=now)
    with pytest.raises(ValidationError, match=NOT_FOR_CREEP):
        events.record(user=technician, event=CreepEvent(test=test, kind="end", happened_at=now, why="Done"))
    assert Reading.objects.live().get() == reading

    save(Authorisation(person=technician, creep_method=CreepMethod.default()))
    assert api(technician).post("/api/v1/readings/", body, format="json").status_code == 201


@pytest.mark.parametrize("is_creep", [False, True])
def test_an_approver_needs_every_method_of_the_report(web, manager, technician, project, cubes, is_creep):
    [specimen], test = cast(project, ages=[28]), make_test(project, curve={7: 0.3})
    crush(technician, specimen, 60)
    report = workflow.draft(
        user=technician, report=Report(with_opinion=False), sets=[specimen.set, test.specimen.set]
    )
    workflow.submit(user=technician, report=report)
    method = {"creep_method": test.method} if is_creep else {"test_method": cubes}
    granted = save(Authorisation(person=manager, **method))

    assert "manager is not authorised to approve tests by" in text_of(
        web(manager).get(report.get_absolute_url())
    )
    assert "not authorised to approve" in text_of(web(manager).get(reverse("admin:approve_reports")))
    with pytest.raises(PermissionDenied, match="not authorised to approve"):
        workflow.approve(user=manager, report=report)

    granted.may_approve = True
    save(granted)
    assert workflow.approve(user=manager, report=report).state == Report.State.APPROVED


def test_so_does_the_approver_of_a_conformity_report(manager, technician, project, cubes):
    deliver(project, 40, 45)
    report = Report(kind="conformity", project=project, subject={"rule": "aci318", "until": str(day(0))})
    workflow.submit(user=technician, report=workflow.draft(user=technician, report=report))
    save(Authorisation(person=manager, test_method=cubes))
    with pytest.raises(PermissionDenied, match="not authorised to approve"):
        workflow.approve(user=manager, report=report)


def test_a_manager_is_warned_of_closing_a_method_and_of_opening_it(web, manager, technician, cubes):
    browser, listing = web(manager), reverse("admin:specimens_authorisation_changelist")
    form = browser.get(f"{listing}add/")
    assert "Choose either a test method or a creep method" in submit(form, person=technician.pk).text
    typed = {"person": technician.pk, "test_method": cubes.pk, "valid_until": day(10)}
    assert "Only a manager approves" in submit(form, **typed, may_approve="on").text

    asked = submit(form, **typed)
    assert "This is the first for EN 12390-3" in asked.text
    submit(asked)

    shown, _, still_open = text_of(web(technician).get(listing)).partition("Open to all staff")
    assert "technician EN 12390-3" in shown
    assert "Ends soon" in shown
    assert ("ASTM C39" in still_open, "EN 12390-3" in still_open) == (True, False)
    counts = [
        browser.get(listing, {"validity": one}).context["cl"].result_count for one in ("valid", "expired")
    ]
    assert counts == [1, 0]
    assert "open to all staff" in browser.get(f"{listing}{Authorisation.objects.get().pk}/delete/").text
