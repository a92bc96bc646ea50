"""A lab of two projects, each with a record of every kind. The technician and the client are in one."""

from datetime import timedelta
from typing import NamedTuple

from django.core.files.base import ContentFile
from django.utils import timezone

from labsys.demo import impact
from labsys.models.reports import Report
from labsys.reports import certifying, workflow
from predictions.models.early_strength import EarlyEstimate
from predictions.models.properties import Prediction
from specimens.access import Role
from specimens.models.authorisations import Authorisation
from specimens.models.bars import BarSetup
from specimens.models.climate import Room
from specimens.models.creep import LoadLevel
from specimens.models.creep_methods import CreepMethod
from specimens.models.events import CreepEvent
from specimens.models.instruments import Calibration, Instrument
from specimens.models.jobs import Job, Queue
from specimens.models.materials import Material
from specimens.models.mixes import MixComponent, MixDesign
from specimens.models.people import User
from specimens.models.presets import Preset
from specimens.models.project_limits import ProjectSpecification
from specimens.models.projects import Lab, Project
from specimens.models.properties import BreakingMethod, Property, Specification
from specimens.models.readings import GaugeSegment
from specimens.models.results import Result
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import casting, climate, events, files, imports, mixes, notes, results, sets
from specimens.tasks import screen_sets
from tests.making import MADE_UP_CURVE, log, run_due_jobs, run_jobs
from tests.specimens.breaking.cases import bar_instrument, cast, crush, save
from tests.specimens.importing.bringing import settled
from tests.specimens.mixing import CYLINDER

MARKER = "zebra"
"""In every text of the other project."""
UNRIPE = "unripe"
"""In the own project's texts that are for staff alone."""
COST = 98765.4321
TAG, FORMULA = "<b>x", "=SUM(1+1)"
PHOTO = b"\x89PNG\r\n\x1a\n<script>alert(1)</script>"


class TwoProjects(NamedTuple):
    people: dict[str, User]
    shared: dict
    own: dict
    other: dict


def build():
    people = {role: User.objects.create_user(role, role=role) for role in Role.values}
    shared = _shared(people["manager"])
    project = save(Project(code="OWN", name=TAG, client=FORMULA, deformation_limit_pct=1))
    people["insider"] = people["client"]
    project.members.add(people["client"], people["technician"])
    own = _fill(project, people["technician"], shared, TAG, FORMULA)
    rival = save(Project(code=MARKER, name=MARKER, client=MARKER, deformation_limit_pct=1))
    rival.members.add(colleague := User.objects.create_user(MARKER))
    other = _fill(rival, colleague, shared, f"{MARKER} a", f"{MARKER} b")

    run_jobs(Queue.QUICK)  # Forecasts and PDFs. Trainings would take most of a minute.
    # Only now, since an approved report may print them.
    Result.objects.filter(specimen__project=project).update(note=f"{TAG} {UNRIPE}")
    CreepEvent.objects.filter(pk=own["event"].pk).update(why=f"{TAG} {UNRIPE}")
    for made in (own, other):
        made["prediction"] = Prediction.objects.create(specimen=made["cylinder"], data_version=0)
        made["early_estimate"] = EarlyEstimate.objects.get(sample__project=made["sample"].project)
    shared["job"] = Job.objects.create(kind="failed", state=Job.State.FAILED, error=MARKER)
    return TwoProjects(people, shared, own, other)


def grow(lab):
    """Add a third project, and one more of the records that all projects share."""
    project = save(Project(code="MORE", name="More", deformation_limit_pct=1))
    project.members.add(lab.people["client"], colleague := User.objects.create_user("newcomer"))
    made = _fill(project, colleague, lab.shared, "more a", "more b")
    # Its data have changed, and the list of approvals reads each such report afresh.
    workflow.reject(user=lab.people["manager"], report=made["draft"], reason="Outdated")
    add_certificates(project, colleague)
    gauge, today = save(Instrument(code="More", kind="gauge")), timezone.localdate()
    save(Calibration(instrument=gauge, calibrated_on=today, outcome="passed", valid_until=today))
    save(Authorisation(person=colleague, test_method=lab.shared["authorisation"].test_method))
    save(Room(name="More"))


def add_certificates(project, user):
    """One awaits approval, and one sample is ready for its own."""
    certifying.draw_up_and_submit(user=user, sample=project.samples.latest("pk"))
    crush(user, cast(project, ages=[28])[0], 40)
    run_due_jobs([screen_sets])


def _shared(manager):
    gauge = save(Instrument(code=TAG, kind="gauge", description=FORMULA))
    today, now, room = timezone.localdate(), timezone.now(), save(Room(name=FORMULA))
    calibration = Calibration(instrument=gauge, calibrated_on=today, outcome="passed", valid_until=today)
    calibration.file = files.store(user=manager, project=None, file=ContentFile(PHOTO, f"{TAG}.png"))
    climate.log(
        user=manager, entries=[climate.ClimateEntry(room.name, now - timedelta(days=n), 30) for n in (1, 2)]
    )
    sand = save(Material(name="Sand", kind="ingredient", density_kg_m3=2650, cost_per_kg=COST))
    whole = [MixComponent(material=sand, amount=1)]
    return {
        "instrument": gauge,
        "bar": bar_instrument(impact.BAR),
        "barsetup": BarSetup.objects.get(),
        "calibration": save(calibration),
        "authorisation": save(Authorisation(person=manager, test_method=BreakingMethod.objects.last())),
        "room": room,
        "climate": room.climate_readings.first(),
        "sand": sand,
        "sharedmix": mixes.save(user=manager, mix=MixDesign(name="Plain"), components=whole),
        "creepmethod": CreepMethod.default(),
        "breakingmethod": BreakingMethod.objects.first(),
        "preset": Preset.objects.first(),
        "property": Property.objects.get(key="compressive_strength"),
        "lab": Lab.get(),
        "user": manager,
    }


def _fill(project, user, shared, one, two):
    """Every text is `one` or `two`."""
    made = {"project": project} | _creep(project, user, shared, one, two)
    made |= _castings(project, user, shared, one, two)
    made["note"] = notes.add(
        user=user, specimen=made["specimen"], text=one, photo=ContentFile(PHOTO, f"{one}.png"), shared=True
    )
    made["internal"] = notes.add(
        user=user, specimen=made["specimen"], text=UNRIPE, photo=ContentFile(PHOTO, "a.png")
    )
    withdrawn = notes.add(user=user, specimen=made["specimen"], text=UNRIPE, shared=True)
    notes.withdraw(user=user, note=withdrawn, reason=two)
    return made | _reports(user, [made["set"], made["casting"]], one, two) | _imports(user, made["test"], one)


def _creep(project, user, shared, one, two):
    material = save(Material(project=project, name=one, family=two, cost_per_kg=COST))
    size = {"length_mm": 100, "width_mm": 100, "thickness_mm": 30, "descriptors": {two: one}}
    running, waiting = Specimen(code=one, **size), Specimen(code=two, **size)
    made = SpecimenSet(code=two, project=project, material=material, source=one)
    sets.register(user=user, specimen_set=made, specimens=[running, waiting])
    load = LoadLevel(project=project, stress_kpa=10)
    sets.plan_creep(user=user, specimen_set=made, load=load, method=shared["creepmethod"])
    test, loaded_at = Specimen.objects.get(pk=running.pk).creep_test, timezone.now() - timedelta(days=200)
    test.rig, gauge = two, GaugeSegment(instrument=shared["instrument"])
    sets.start(user=user, test=test, loaded_at=loaded_at.replace(microsecond=0), gauge=gauge)
    log(test, MADE_UP_CURVE, user)
    knock = {"happened_at": test.moment_at(24 * 123), "gauge_before_mm": 0.37, "gauge_after_mm": 0}
    return {
        "material": material,
        "set": made,
        "specimen": running,
        "loadlevel": load,
        "test": test,
        "gauge": gauge,
        "reading": test.readings.last(),
        "event": events.record(user=user, event=CreepEvent(test=test, kind="rezero", why=one, **knock)),
    }


def _castings(project, user, shared, one, two):
    cement = save(
        Material(project=project, name=two, kind="ingredient", density_kg_m3=3100, cost_per_kg=COST)
    )
    components = [MixComponent(material=material, amount=1) for material in (cement, shared["sand"])]
    mix = mixes.save(
        user=user, mix=MixDesign(project=project, name=one, instructions=two), components=components
    )

    def cast(of, kind, days=28):
        like = SpecimenSet(project=project, mix=of, cast_at=timezone.now() - timedelta(days=days), curing=one)
        [made] = casting.cast(user=user, like=like, plans=[casting.Plan(kind, (days, days), CYLINDER)])
        return made, *made.specimens.all()

    made, crushed, cylinder = cast(mix, "compression")
    _, struck, _ = cast(shared["sharedmix"], "hopkinson")
    trace = ContentFile(impact.trace(0.45), f"{one}.html")
    shot = results.ResultEntry(struck, "hopkinson", timezone.now(), {}, shared["bar"], file=trace, note=two)
    result = crush(user, crushed, 40, note=one)
    crush(user, cast(mix, "compression", days=7)[1], 30)
    return {
        "mix": mix,
        "casting": made,
        "sample": made.sample,
        "limits": save(
            ProjectSpecification(project=project, mix=mix, property=shared["property"], max_mean=99)
        ),
        "cylinder": cylinder,
        "plan": cylinder.planned_tests.get(),
        "result": result,
        "measurement": result.measurements.first(),
        "shot": results.record(user=user, entries=[shot]).results[0],
        "specification": save(Specification(set=made, property=shared["property"], min_single=4)),
    }


def _reports(user, of_sets, one, two):
    def submitted(title):
        report = Report(title=title, deviations=two, with_opinion=False)
        return workflow.submit(user=user, report=workflow.draft(user=user, report=report, sets=of_sets))

    first, second = submitted(one), submitted(f"{two} {UNRIPE}")
    return {
        "report": workflow.approve(user=User.objects.get(username="manager"), report=first),
        "draft": second,
    }


def _imports(user, test, one):
    rows = f"specimen,observed_at,deformation_mm\n{one},{test.moment_at(24 * 130).isoformat()},0.38\n"
    record = imports.upload(user=user, kind="readings", file=ContentFile(rows.encode(), f"{one}.html"))
    record = settled(imports.confirm(user=user, record=settled(record)))
    return {"import": record, "mapping": imports.save_mapping(user=user, record=record, name=one)}
