from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from specimens import bulk
from specimens.models.climate import ClimateReading, Room
from specimens.models.jobs import Job

START = datetime(2026, 10, 25, 0, 30, tzinfo=UTC)  # Berlin's clocks go back within the hour.


@pytest.mark.parametrize("count", [0, 1, 700])
def test_rows_get_their_own_values_the_shared_ones_and_the_defaults(manager, count):
    room = Room.objects.create(name="Creep room")
    times = [START + timedelta(seconds=7.25 * number) for number in range(count)]
    rows = [
        (bulk.timestamp(when.astimezone(ZoneInfo("Europe/Berlin"))), 20 + n) for n, when in enumerate(times)
    ]

    bulk.insert(ClimateReading, ["observed_at", "temperature_c"], rows, room=room, entered_by=manager)

    alike = {"room": room, "entered_by": manager, "humidity_pct": None, "void_reason": ""}
    stored = ClimateReading.objects.filter(**alike).order_by("pk").values_list("observed_at", "temperature_c")
    assert list(stored) == [(when, 20 + n) for n, when in enumerate(times)]
    assert all(ClimateReading.objects.filter(observed_at=when).exists() for when in times[:5])


def test_a_row_equals_one_that_django_makes(db):
    same = {"state": Job.State.DONE, "created_at": START, "run_after": START}
    Job.objects.create(kind="a", **same)
    bulk.insert(Job, ["kind"], [["a"]], **same)
    made, inserted = (row | {"id": 0} for row in Job.objects.values())
    assert made == inserted
