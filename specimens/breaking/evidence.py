"""The results that a set has, those that it still awaits, and the specimens that were left out."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from django.db.models import F, TextField
from django.db.models.functions import Cast

from specimens.breaking.kind import BreakingKind, Values
from specimens.collation import sort_key
from specimens.models.planning import PlannedTest
from specimens.models.results import Result, age_between
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.standards import ages

_parsed = lru_cache(json.loads)  # All the results of a method have the same limits.
PLANS = PlannedTest.objects.order_by().values_list("specimen__set", "kind", "specimen", "age_days")
RESULTS = (
    Result.objects.listed()
    .order_by("specimen_id", "number", "pk")
    .annotate(set_id=F("specimen__set"), cast_at=F("specimen__set__cast_at"), code=F("specimen__code"))
    .annotate(limits_json=Cast("limits", TextField()))
    .values_list(
        *("set_id", "cast_at", "code", "specimen_id", "kind", "state", "outcome", "reported_property"),
        *("tested_at", "age_days", "nominal_age_days", "method_name", "limits_json"),
        named=True,
    )
)


class TestedResult(NamedTuple):
    """A live result, with as much of it as a verdict needs."""

    code: str
    age_days: float | None
    method_name: str
    limits: Values
    planned_days: float | None
    values: dict[str, float]
    """The values by property. This is empty if the result does not count."""
    lower_bound: bool
    excluded: str
    problem: str
    is_past: bool
    age: ages.Age | None
    """By its dates, which a past result may lack."""

    @property
    def unplanned_age_days(self) -> float | None:
        return None if self.planned_days else self.age_days

    @property
    def is_awaited(self) -> bool:
        """Whether its file has yet to be read."""
        return not (self.values or self.excluded or self.problem)


@dataclass
class Evidence:
    """The results and the untested specimens of one kind of test on one set."""

    results: list[TestedResult] = field(default_factory=list)
    untested: list[float | None] = field(default_factory=list)
    """The planned age of each specimen with no result. A specimen with a void result is not among them."""
    planned_days: set[float | None] = field(default_factory=set)
    """The ages at which the test is planned, whatever became of the specimens."""

    def by_age(self, specified_days: set[float], pooled: bool) -> dict[float | None, list[TestedResult]]:
        """Group the results by the age at which they count together."""
        planned = {age for age in [*self.untested, *(one.planned_days for one in self.results)] if age}
        tested = [age for one in self.results if (age := one.planned_days or one.age_days) is not None]
        grouped = ages.grouped(tested, specified_days | planned, pooled)
        groups = defaultdict(list)
        for one in self.results:
            age = one.unplanned_age_days
            groups[one.planned_days if age is None else grouped[age]].append(one)
        return dict(groups)


def evidence_of(
    sets: Sequence[SpecimenSet], kinds: Mapping[str, BreakingKind]
) -> dict[tuple[int, str], Evidence]:
    """Return the evidence by set id and kind of test, in two queries."""
    set_ids = [one.pk for one in sets]
    planned = {
        (pk, test, specimen): age for pk, test, specimen, age in PLANS.filter(specimen__set__in=set_ids)
    }
    rows = RESULTS.filter(specimen__set__in=set_ids)
    found: dict[tuple[int, str], Evidence] = defaultdict(Evidence)
    untested = dict(planned)
    for row in rows:
        planned_test = row.set_id, row.kind, row.specimen_id
        if row.state == Result.State.LIVE or not kinds[row.kind].repeat:
            untested.pop(planned_test, None)
        if row.state == Result.State.LIVE:
            found[row.set_id, row.kind].results.append(_tested(row, planned.get(planned_test)))
    for (set_id, test, _), age in untested.items():
        found[set_id, test].untested.append(age)
    for (set_id, test, _), age in planned.items():
        found[set_id, test].planned_days.add(age)
    return found


def _tested(row: Any, planned_days: float | None) -> TestedResult:
    outcome, is_past = row.outcome, bool(row.reported_property)
    return TestedResult(
        code=row.code,
        age_days=row.age_days,
        method_name=row.method_name,
        limits=_parsed(row.limits_json),
        # A reported age is as firm as a planned one: 91 and 100 days do not count together.
        planned_days=row.nominal_age_days if is_past else planned_days,
        values={} if outcome["excluded"] else outcome["values"],
        lower_bound=outcome["lower_bound"],
        excluded=outcome["excluded"],
        problem=outcome["problem"],
        is_past=is_past,
        age=age_between(row.cast_at, row.tested_at),
    )


def left_out_of(specimen_set: SpecimenSet) -> dict[str, list[str]]:
    """Return, by kind of test, a sentence on each specimen that was planned for it and has no result."""
    members = Specimen.history.filter(set=specimen_set).order_by("history_id")
    latest = {one.id: one for one in members}  # Also those that have been deleted.
    sentences = {}
    removed = PlannedTest.history.filter(specimen__in=latest, history_type="-").order_by("history_id")
    for plan in removed:
        specimen = latest[plan.specimen_id]
        why_deleted = specimen.history_change_reason if specimen.history_type == "-" else ""
        reason = plan.history_change_reason or why_deleted or "No reason was given."
        sentences[plan.specimen_id, plan.kind] = f"Taken off the plan: {reason}"
    results = Result.objects.filter(specimen__set=specimen_set).values_list("specimen", "kind")
    planned = set(PlannedTest.objects.filter(specimen__set=specimen_set).values_list("specimen", "kind"))
    sentences |= dict.fromkeys(planned, "Not tested yet.")
    # A void speaks for itself, unless its specimen was then taken off the plan.
    tested = {*results.filter(state=Result.State.LIVE), *planned.intersection(results)}
    found = defaultdict(list)
    for pk, test in sorted(sentences.keys() - tested, key=lambda pair: sort_key(latest[pair[0]].code)):
        found[test].append(f"{latest[pk].code}: {sentences[pk, test]}")
    return found
