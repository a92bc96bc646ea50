"""Two people at the same specimen. SQLite lets only one write at a time."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.db.models import Q

from specimens.breaking.registry import calculated_kinds, install
from specimens.models.creep_methods import CreepMethod
from specimens.models.results import Result
from specimens.services import casting, records
from tests.making import log, make_test
from tests.specimens.breaking.cases import cast, crush, save

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "postgresql", reason="needs row locks"),
]


def overlap(first, second, rest=lambda: None):
    """`second` begins after `first`, and waits for a lock while the `rest` of that transaction runs."""

    def run():
        try:
            second()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        with transaction.atomic(), connection.cursor() as cursor:
            first()
            other = pool.submit(run)
            while not (other.done() or cursor.execute("SELECT 1 FROM pg_locks WHERE NOT granted").fetchone()):
                time.sleep(0.01)
            rest()
        other.result()


@pytest.fixture
def specimen(project):
    install(calculated_kinds()["compression"])
    return cast(project, ages=[28])[0]


@pytest.mark.parametrize("order", [1, -1])
def test_a_result_gets_its_age_from_a_time_of_casting_that_is_corrected_just_then(manager, specimen, order):
    specimen.set.cast_at -= timedelta(days=1)

    overlap(*[lambda: save(specimen.set), lambda: crush(manager, specimen, 11.4)][::order])

    assert Result.objects.get().age_days == pytest.approx(29, abs=0.01)


def test_a_plan_that_is_cancelled_while_its_result_is_entered_stays(manager, specimen):
    planned = specimen.planned_tests.get()

    with pytest.raises(records.Conflict, match="tested already"):
        overlap(
            lambda: records.lock_specimens(Q(pk=specimen.pk)),
            lambda: casting.cancel(user=manager, planned=planned),
            lambda: crush(manager, specimen, 11.4),
        )


def test_saving_a_method_keeps_the_reading_that_is_logged_just_then(project):
    test = make_test(project, curve={7: 3})

    overlap(lambda: log(test, {9: 3.1}), lambda: save(CreepMethod.default()))

    test.refresh_from_db()
    assert test.last_deformation_mm == 3.1
