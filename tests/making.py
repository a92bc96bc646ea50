"""Records for tests, made through the services."""

from datetime import timedelta

from django.utils import timezone

from specimens.jobqueue import runner, scheduling
from specimens.jobqueue.kinds import KINDS, kinds_of
from specimens.models.creep import LoadLevel
from specimens.models.creep_methods import CreepMethod
from specimens.models.jobs import Job, Queue
from specimens.models.materials import Material
from specimens.models.people import User
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import readings, records, sets

PASSWORD = "that of the manager and the administrator"
DAYS = (7, 9, 11, 14, 18, 24, 32, 42, 53, 65, 80, 100, 122)
DEFORMATIONS = (0.31, 0.31, 0.32, 0.32, 0.32, 0.33, 0.34, 0.34, 0.35, 0.35, 0.36, 0.36, 0.37)
MADE_UP_CURVE = {60 / 86400: 0.22, **dict(zip(DAYS, DEFORMATIONS, strict=True))}


def _manager():
    return User.objects.get(username="manager")


def make_set(project, codes=("A",), material="EPS 12", stress_kpa=10, thickness_mm=29.8):
    """A set whose creep tests are planned."""
    user = _manager()
    product = Material.objects.filter(project=project, name=material).first()
    product = product or records.save(
        user=user, record=Material(project=project, name=material, family="EPS")
    )
    specimens = [
        Specimen(code=code, length_mm=150, width_mm=150, thickness_mm=thickness_mm) for code in codes
    ]
    made = sets.register(
        user=user, specimen_set=SpecimenSet(project=project, material=product), specimens=specimens
    )
    load = LoadLevel(project=project, stress_kpa=stress_kpa)
    sets.plan_creep(user=user, specimen_set=made, load=load, method=CreepMethod.default())
    return made


def make_test(project, code="A", curve=None, days_ago=130, loaded_at=None, gauge=None, **of_set):
    """A running creep test, with readings given as {day: mm}."""
    test = make_set(project, [code], **of_set).specimens.get().creep_test
    loaded_at = loaded_at or timezone.now().replace(microsecond=0) - timedelta(days=days_ago)
    sets.start(user=_manager(), test=test, loaded_at=loaded_at, gauge=gauge)
    log(test, curve or {})
    return test


def log(test, curve, user=None):
    entries = [
        readings.ReadingEntry(test.specimen.code, test.moment_at(24 * day), mm) for day, mm in curve.items()
    ]
    outcome = readings.log(user=user or _manager(), entries=entries)
    test.refresh_from_db()
    return outcome


def run_jobs(queue):
    """Do in this process what a worker of this queue would do now, going by the outbox alone."""
    run_due_jobs(kinds_of(queue))


def work():
    """Do all that the workers would do now. No job may fail, and the writes must have announced them all."""
    for queue in (Queue.QUICK, Queue.LONG, Queue.QUICK):
        run_jobs(queue)
    assert not list(Job.objects.exclude(error="").values_list("kind", "error"))
    known = set(Job.objects.values_list("pk", flat=True))
    for kind in KINDS.values():
        if kind.follows and not Job.outbox.filter(kind=kind.name).exists():
            scheduling.enqueue_owed(kind)
    assert not list(Job.objects.exclude(pk__in=known).values_list("kind", "subject"))


def run_due_jobs(kinds):
    while kind := scheduling.most_urgent(kinds):
        runner.run(kind)
