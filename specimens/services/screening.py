"""Which sets may be out of limit, so that the board need not judge every set of the month.

A worker notes on each specimen whether its set misses a limit, and at which data version. The note
only spares the sets that were sound and have not changed since. No verdict is ever shown from it.
"""

from collections import defaultdict
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Sum

from specimens.breaking.set_verdicts import verdicts_of
from specimens.jobqueue.kinds import Owed
from specimens.jobqueue.leases import Lease
from specimens.models.planning import PlannedTest
from specimens.models.results import Result
from specimens.models.specimens import SUSPECT, UNSCREENED, Specimen
from specimens.services import records


def suspects() -> QuerySet[Any]:
    """Return the ids of the sets that missed a limit, or may have changed since."""
    return _specimens(SUSPECT).values("set")


def unscreened() -> list[Owed]:
    rows = _specimens(UNSCREENED).values_list("set").annotate(Sum("data_version"))
    return [Owed(pk, str(version)) for pk, version in rows]


def screen(lease: Lease) -> None:
    set_ids = lease.subjects
    # Read before the verdicts, so that a change in between leaves its set a suspect.
    versions = list(Specimen.objects.filter(set__in=set_ids).values_list("pk", "set", "data_version"))
    alarming = {pk for pk, verdict in verdicts_of(set_ids).items() if verdict.outcome.misses_limit}
    alike = defaultdict(list)
    for pk, set_id, version in versions:
        alike[version, set_id in alarming].append(pk)
    with lease.finishing():
        records.lock_specimens(Q(set__in=set_ids))
        for (version, is_alarming), pks in alike.items():
            Specimen.objects.filter(pk__in=pks).update(screened_version=version, set_was_alarming=is_alarming)


def _specimens(condition: Q) -> QuerySet[Specimen]:
    """A set with no breaking test has no such verdict, so a creep logger's readings make no work here."""
    has_results = Exists(Result.objects.filter(specimen__set=OuterRef("set")))
    is_planned = Exists(PlannedTest.objects.filter(specimen=OuterRef("pk")))
    return Specimen.objects.filter(condition).filter(is_planned | has_results).order_by()
