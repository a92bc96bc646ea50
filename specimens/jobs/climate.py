"""Judging all of the logged climate afresh, once a method's limits have changed."""

from specimens.models.climate import Room
from specimens.models.creep import CreepMethod
from specimens.models.jobs import Queue
from specimens.work.kinds import JobKind, Owed
from specimens.work.leases import Lease


def owed() -> list[Owed]:
    methods = CreepMethod.objects.filter(excursions_owed=True).values_list("pk", "version")
    return [Owed(pk, str(version)) for pk, version in methods]


TRACE = JobKind("trace_excursions", "Judge the climate by new limits", Queue.QUICK, f"{__name__}.trace", owed)


def trace(lease: Lease) -> None:
    for method in CreepMethod.objects.filter(pk__in=lease.subjects):
        for pk in Room.objects.values_list("pk", flat=True):
            with lease.holding():
                for room in Room.objects.filter(pk=pk).select_for_update(no_key=True):
                    room.trace(method)
        with lease.finishing():
            CreepMethod.objects.filter(pk=method.pk, version=method.version).update(excursions_owed=False)
