"""What the list of specimens says of each one, for its page and its export alike.

The list's query gives each specimen its `plans` and what was `measured`.
"""

from datetime import datetime
from statistics import fmean
from typing import Any, NamedTuple

from django.utils import timezone

from specimens.models.properties import Property
from specimens.standards.reporting import reported_mean


class NextDue(NamedTuple):
    at: datetime
    status: str
    """It is "Overdue", "Due", or empty if its window has not opened."""


class MainResult(NamedTuple):
    property: Property
    mean: float
    reported: str
    averaged: int
    flagged: bool


def status_of(specimen: Any) -> str:
    if test := getattr(specimen, "creep_test", None):
        return test.status
    plans, measured = specimen.plans, specimen.measured
    if any(not planned.done for planned in plans):
        return "To be tested"
    if any(one.past for one in measured):
        return "Past result"
    return "Tested" if plans or measured else "Registered"


def next_due_of(specimen: Any) -> NextDue | None:
    test = getattr(specimen, "creep_test", None)
    windows: list[Any] = [
        (one.opens_at, one.due_at, one.closes_at) for one in specimen.plans if one.due_at and not one.done
    ]
    if test and test.next_due_at:
        windows.insert(0, (test.due_from, test.next_due_at, test.overdue_at))
    if not windows:
        return None
    (opens_at, due_at, closes_at), now = windows[0], timezone.now()
    return NextDue(due_at, "Overdue" if closes_at < now else "Due" if opens_at <= now else "")


def main_result_of(specimen: Any) -> MainResult | None:
    """Return the mean of the first property among the prefetched measurements."""
    if not (measured := specimen.measured):
        return None
    own = [one for one in measured if one.property_id == measured[0].property_id]
    values = [one.value for one in own]
    reported = reported_mean(values, own[0].step, any(one.lower_bound for one in own))
    return MainResult(own[0].property, fmean(values), reported, len(own), any(one.flagged for one in own))
