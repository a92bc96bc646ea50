"""What the list of specimens says of each one, for its page and its export alike.

The rows are read as plain values, which is much quicker than a specimen with its five related models.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from operator import itemgetter
from statistics import fmean
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from predictions.models.forecasts import forecast_is_current
from specimens.breaking.set_verdicts import SetVerdict
from specimens.models.creep import CreepTest, LoadLevel
from specimens.models.mixes import MixDesign
from specimens.models.planning import PlannedTest
from specimens.models.results import Measurement
from specimens.models.specimens import Specimen
from specimens.standards.reporting import reported_mean


class TestValues(NamedTuple):
    state: str
    is_past: bool
    last_read_at: datetime | None
    last_deformation_mm: float | None
    last_strain_pct: float | None
    due_from: datetime | None
    next_due_at: datetime | None
    overdue_at: datetime | None


class ForecastValues(NamedTuple):
    learned: bool
    iso_mm: float | None
    iso_valid: bool
    ml_mm: float | None
    ml_lower_mm: float | None
    ml_upper_mm: float | None
    warnings: list[dict[str, Any]]
    within_limit: bool | None
    limit_outcome: str


class NextDue(NamedTuple):
    at: datetime
    status: str
    """It is "Overdue", "Due", or empty if its window has not opened."""


class MainResult(NamedTuple):
    name: str
    unit: str
    mean: float
    reported: str
    averaged: int
    flagged: bool


@dataclass
class ListedSpecimen:
    pk: int
    code: str
    set_id: int
    simulated: bool
    made_of: str
    load: str
    test: TestValues | None
    forecast: ForecastValues | None
    forecast_is_current: bool
    status: str
    due: NextDue | None
    main: MainResult | None
    # The list adds these where it shows them.
    verdict: SetVerdict | None = None
    project: str = ""
    limit: str = ""

    def __str__(self) -> str:
        return self.code


MIX, LOAD = ("name", "revision", "is_batch"), ("stress_kpa", "force_n", "weights_kg", "plate_kg")
OF_MIX = [f"set__mix__{name}" for name in MIX]
OF_LOAD = [f"creep_test__load_level__{name}" for name in LOAD]
OF_TEST = [f"creep_test__{name}" for name in TestValues._fields]
OF_FORECAST = [f"forecast__{name}" for name in ForecastValues._fields]
SPECIMENS = (
    Specimen.objects.order_by()
    .annotate(is_current=forecast_is_current())
    .values(
        *("pk", "code", "set_id", "is_current", "set__simulated", "set__material__name"),
        *(*OF_MIX, *OF_LOAD, *OF_TEST, *OF_FORECAST),
    )
)
PLANS = PlannedTest.objects.values_list("specimen_id", "done", "opens_at", "due_at", "closes_at", named=True)
MEASURED = Measurement.objects.order_by("property_id").values_list(
    *("specimen_id", "property_id", "property__name", "property__unit"),
    *("value", "step", "lower_bound", "flagged", "past"),
    named=True,
)


def rows_of(ids: Sequence[int], property_key: str = "") -> list[ListedSpecimen]:
    """Return the rows in the order of the ids. The main result is of that property, or of the first."""
    plans = _by_specimen(PLANS, ids)
    measured = _by_specimen(MEASURED.filter(property__key=property_key) if property_key else MEASURED, ids)
    rows, now = {}, timezone.now()
    for one in SPECIMENS.filter(pk__in=ids):
        pk, load = one["pk"], _pick(one, OF_LOAD)
        test = TestValues(*_pick(one, OF_TEST)) if one["creep_test__state"] else None
        has_forecast = one["forecast__learned"] is not None
        rows[pk] = ListedSpecimen(
            pk=pk,
            code=one["code"],
            set_id=one["set_id"],
            simulated=one["set__simulated"],
            made_of=one["set__material__name"] or _text_of(MixDesign, MIX, _pick(one, OF_MIX)),
            load=_text_of(LoadLevel, LOAD, load) if any(load) else "",
            test=test,
            forecast=ForecastValues(*_pick(one, OF_FORECAST)) if has_forecast else None,
            forecast_is_current=one["is_current"],
            status=_status(test, plans[pk], measured[pk]),
            due=_next_due(test, plans[pk], now),
            main=_main_result(measured[pk]),
        )
    return [rows[pk] for pk in ids if pk in rows]


def _pick(values: dict[str, Any], names: list[str]) -> tuple[Any, ...]:
    return itemgetter(*names)(values)


def _by_specimen(rows: QuerySet[Any], ids: Sequence[int]) -> dict[int, list[Any]]:
    found = defaultdict(list)
    for row in rows.filter(specimen__in=ids):
        found[row.specimen_id].append(row)
    return found


@lru_cache(maxsize=1000)
def _text_of(model: Any, names: tuple[str, ...], values: tuple[Any, ...]) -> str:
    """Name a record with these values as its model does."""
    return str(model(**dict(zip(names, values, strict=True))))


@lru_cache
def _creep_status(state: str, is_past: bool) -> str:
    return CreepTest(state=state, is_past=is_past).status


def _status(test: TestValues | None, plans: list[Any], measured: list[Any]) -> str:
    if test:
        return _creep_status(test.state, test.is_past)
    if any(not planned.done for planned in plans):
        return "To be tested"
    if any(one.past for one in measured):
        return "Past result"
    return "Tested" if plans or measured else "Registered"


def _next_due(test: TestValues | None, plans: list[Any], now: datetime) -> NextDue | None:
    windows: list[Any] = [
        (one.opens_at, one.due_at, one.closes_at) for one in plans if one.due_at and not one.done
    ]
    if test and test.next_due_at:
        windows.insert(0, (test.due_from, test.next_due_at, test.overdue_at))
    if not windows:
        return None
    opens_at, due_at, closes_at = windows[0]
    return NextDue(due_at, "Overdue" if closes_at < now else "Due" if opens_at <= now else "")


def _main_result(measured: list[Any]) -> MainResult | None:
    if not measured:
        return None
    first = measured[0]
    own = [one for one in measured if one.property_id == first.property_id]
    values, is_flagged = [one.value for one in own], any(one.flagged for one in own)
    reported = reported_mean(values, first.step, any(one.lower_bound for one in own))
    return MainResult(
        first.property__name, first.property__unit, fmean(values), reported, len(own), is_flagged
    )
