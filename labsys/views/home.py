"""The staff's home page: the board for a manager, and their work at the bench for a technician."""

from typing import Any, NamedTuple

from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format

from labsys import status
from labsys.concerns import CONCERNS, RUNNING, WARNED, with_details
from labsys.models.reports import Report
from labsys.views.panels import HOME_PANELS
from specimens.access import Role, visible
from specimens.breaking.offers import offered_kinds
from specimens.jobqueue import health
from specimens.models.creep import CreepTest
from specimens.models.instruments import NOTICE, Instrument, calibration_due
from specimens.models.materials import Material
from specimens.models.people import User
from specimens.models.planning import PlannedTest
from specimens.models.projects import CREEP, Lab, Project
from specimens.models.specimens import Specimen
from specimens.services.climate import open_excursions
from specimens.web.pages import Request, lab_of, render_panels, show

LISTED = 5
NAMES = ("number", "revision", "author__name", "author__username", "project__code", "project__name")


class Tile(NamedTuple):
    label: str
    meaning: str
    tone: str
    total: int
    url: str
    first: list[tuple[Any, str]]
    """The first few records that it counts, each with a short reason."""


class Step(NamedTuple):
    label: str
    why: str
    url_name: str
    done: bool


def home(request: Request) -> HttpResponse:
    user = request.user
    if not user.is_manager:
        return redirect(f"admin:{_bench_of(user)}")
    is_new, queues = not Specimen.objects.exists(), health.of_queues()
    return show(
        request,
        "labsys/board.html",
        "Welcome" if is_new else "The lab today",
        panels=render_panels(request, HOME_PANELS, user),
        steps=_first_steps(user) if is_new else [],
        tiles=[] if is_new else _tiles(user, lab_of(request)),
        excursions=open_excursions(user),
        queues=[(status.worker(one), one) for one in queues],
        backups=status.backups(queues),
        is_administrator=user.is_at_least(Role.ADMINISTRATOR),
        failed=sum(one.failed for one in queues),
    )


def _bench_of(user: User) -> str:
    """Name the round or today's tests: the first that has work in the technician's projects."""
    lab = Lab.get()
    work = {
        "reading_round": (CREEP, visible(user, CreepTest).exclude(next_due_at=None)),
        "todays_tests": ("compression", visible(user, PlannedTest).filter(done=False, kind="compression")),
    }
    offered = {name: tests for name, (key, tests) in work.items() if lab.does(key)}
    return next((name for name, tests in offered.items() if tests.exists()), next(iter(offered), "due_list"))


def _tiles(user: User, lab: Lab) -> list[Tile]:
    found = {concern: concern.find() for concern in CONCERNS.values()}
    matching = {one: visible(user, Specimen).filter(found[one].condition) for one in found}
    listed = {one: list(matching[one].values_list("pk", flat=True)) for one in found if one.tone != "info"}
    first = with_details(Specimen.objects.all()).in_bulk(
        [pk for ids in listed.values() for pk in ids[:LISTED]]
    )
    tiles, unless_any = [], [] if lab.does_creep else [WARNED, RUNNING]
    for concern, (_, detail) in found.items():
        total = len(listed[concern]) if concern in listed else matching[concern].count()
        details = [(first[pk], detail(first[pk])) for pk in listed.get(concern, [])[:LISTED] if pk in first]
        if total or concern not in unless_any:
            tiles.append(Tile(concern.label, concern.meaning, concern.tone, total, concern.url, details))
    tiles += [_approvals(user), _calibrations(user)]
    return sorted(tiles, key=lambda tile: ["bad", "warn", "info"].index(tile.tone))


def _approvals(user: User) -> Tile:
    waiting = visible(user, Report).filter(state=Report.State.SUBMITTED)
    listed = reverse("admin:labsys_report_changelist", query={"state__exact": Report.State.SUBMITTED})
    oldest = waiting.select_related("author", "project").only(*NAMES).order_by("submitted_at")
    return Tile(
        "Awaiting approval",
        "submitted reports",
        "warn",
        count := waiting.count(),
        reverse("admin:approve_reports") if user.is_manager else listed,
        [(report, f"{report.project}, by {report.author}") for report in oldest[: min(count, LISTED)]],
    )


def _calibrations(user: User) -> Tile:
    due = visible(user, Instrument).filter(calibration_due())
    soonest = due.order_by(F("valid_until").asc(nulls_first=True), "code_key")
    return Tile(
        "Calibrations due",
        f"within {NOTICE.days} days, or past",
        "warn",
        count := due.count(),
        reverse("admin:specimens_instrument_changelist", query={"calibration": "due"}),
        [(instrument, _validity(instrument)) for instrument in soonest[: min(count, LISTED)]],
    )


def _validity(instrument: Instrument) -> str:
    if instrument.valid_until is None:
        return "No valid calibration"
    has_run_out = instrument.valid_until < timezone.localdate()
    return f"{'Ran out' if has_run_out else 'Runs out'} on {date_format(instrument.valid_until)}"


def _first_steps(user: User) -> list[Step]:
    lab = Lab.get()
    is_named, has_people = bool(lab.name), User.objects.count() > 1
    has_project, has_material, has_gauge = (
        model.objects.exists() for model in (Project, Material, Instrument)
    )
    for_administrators = [
        Step(
            "Name the lab",
            "Reports carry its name. Switch off the tests that it does not do.",
            "specimens_lab_changelist",
            is_named,
        ),
        Step("Add the people", "Give each a role.", "specimens_user_add", has_people),
    ]
    booking = Step(
        "Book samples", "Cubes and the like. This page then becomes the board.", "book_samples", False
    )
    registering = Step("Register specimens", "For creep. Then start their tests.", "register_sets", False)
    return [
        *(for_administrators if user.is_at_least(Role.ADMINISTRATOR) else []),
        Step(
            "Add a project",
            "It holds one client's work. Name its members.",
            "specimens_project_add",
            has_project,
        ),
        Step("Add a material", "The product that you test.", "specimens_material_add", has_material),
        Step(
            "Add your instruments",
            "With their calibrations. This can wait.",
            "specimens_instrument_add",
            has_gauge,
        ),
        *([booking] if offered_kinds() else []),
        *([registering] if lab.does_creep else []),
    ]
