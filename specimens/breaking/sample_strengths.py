"""Each sample's one result for conformity: the mean of its specimens at the age of its class.

It counts results as `Figures` does, but reads a whole project in three flat queries, since that may have
thousands of samples.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from math import fsum
from typing import Any

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, When

from specimens.formatting import first_sentence
from specimens.models.planning import PlannedTest
from specimens.models.results import Result, ResultQuerySet, age_between
from specimens.models.samples import Sample
from specimens.models.specimens import SIZE
from specimens.standards import ages, compression, strength_gain
from specimens.standards.rounding import half_up
from specimens.standards.strength_classes import Shape, shape_of
from specimens.standards.verdicts import MAX_RANGE_PCT, summarise

KIND, STRENGTH = "compression", "compressive_strength"
NEAR = 1 + ages.SAME_AGE_SHARE
_PLACE = "specimen__set__sample", *(f"specimen__{name}" for name in SIZE)


@dataclass(slots=True)
class Strength:
    """What a sample's specimens of one shape have given."""

    values_mpa: list[float] = field(default_factory=list)
    step: float = 0.1
    is_past: bool = False
    is_flagged: bool = False
    untested: int = 0
    overdue_at: datetime | None = None
    lacking: tuple[str, ...] = ()
    """Sentences on specimens that were tested, and have no value that counts."""
    off_age: tuple[str, ...] = ()
    """Sentences on specimens that were tested outside their age window."""
    shifts_mpa: tuple[tuple[float, float], ...] = ()
    """For each of those, the least and the most by which it would have differed at the class's age."""
    voids: tuple[str, ...] = ()
    has_planned_void: bool = False

    @property
    def is_untouched(self) -> bool:
        return not (self.values_mpa or self.lacking or self.voids)

    @property
    def is_left_out(self) -> bool:
        """Whether all its results were voided, and their specimens taken off the plan."""
        return not (self.values_mpa or self.lacking or self.untested or self.has_planned_void)

    @property
    def mpa(self) -> float | None:
        if self.untested or self.lacking or not self.values_mpa:
            return None
        return half_up(fsum(self.values_mpa) / len(self.values_mpa), self.step)

    @property
    def at_age_mpa(self) -> tuple[float, float] | None:
        if not self.shifts_mpa or self.mpa is None:
            return None
        least, most = (
            half_up(fsum([*self.values_mpa, *shifts]) / len(self.values_mpa), self.step)
            for shifts in zip(*self.shifts_mpa, strict=True)
        )
        return least, most

    @property
    def range_flag(self) -> str:
        values = self.values_mpa
        may_be_wide = len(values) > 1 and max(values) > min(values) * (1 + MAX_RANGE_PCT / 100)
        return " ".join(summary.flags) if may_be_wide and (summary := summarise(values)) else ""

    @property
    def doubt(self) -> str:
        if self.untested:
            return " ".join([f"Results still to come: {self.untested}.", *self.lacking])
        return " ".join(self.lacking) if self.lacking or self.values_mpa else "Its results are void."


ByShape = dict[Shape | None, Strength]
"""Under None are the specimens whose size shows no shape that a class is defined on."""
Strengths = dict[int, ByShape]
"""By sample id."""


def results_near(sample_ids: Iterable[Any], age_days: float) -> ResultQuerySet:
    """Return the samples' results that may be of this age, void ones included."""
    results = Result.objects.listed().filter(specimen__set__sample__in=sample_ids, kind=KIND)
    return results.filter(nominal_age_days__range=(age_days / NEAR, age_days * NEAR))


def strengths_of(samples: QuerySet[Sample], age_days: float) -> Strengths:
    found: Strengths = defaultdict(lambda: defaultdict(Strength))
    results = results_near(samples.values("pk"), age_days)
    off_age = Q(measurements__flagged=True, outcome__flags__icontains=compression.OUTSIDE_WINDOW)
    rows = results.annotate(mpa=Case(When(Q(nominal_age_days=age_days) & ~off_age, "measurements__value")))
    irregular = []
    for pk, sample, *size, mpa, step, flagged, past in rows.values_list(
        "pk", *_PLACE, "mpa", "measurements__step", "measurements__flagged", "reported_property"
    ):
        shape = shape_of(*size)
        if mpa is None or not (shape or past):
            irregular.append(pk)
            continue
        strength = found[sample][shape]
        strength.step = min(step, strength.step) if strength.values_mpa else step
        strength.values_mpa.append(mpa)
        strength.is_past |= bool(past)
        strength.is_flagged |= flagged
    _add_irregular(found, irregular, age_days)
    waiting = PlannedTest.objects.waiting().filter(
        specimen__set__sample__in=samples.values("pk"), kind=KIND, age_days=age_days
    )
    untested = waiting.filter(~Exists(Result.objects.filter(specimen=OuterRef("specimen"), kind=KIND)))
    for sample, *size, closes_at in untested.order_by().values_list(*_PLACE, "closes_at"):
        strength = found[sample][shape_of(*size)]
        strength.untested, strength.overdue_at = strength.untested + 1, closes_at
    return found


def _add_irregular(found: Strengths, result_ids: list[int], age_days: float) -> None:
    """Add the results that are void, have no value, missed the age, or are of another shape."""
    same_test = {"specimen": OuterRef("specimen"), "kind": KIND}
    plans = PlannedTest.objects.filter(**same_test).order_by()
    results = Result.objects.filter(pk__in=result_ids).annotate(
        planned_days=plans.values("age_days"),
        is_planned=Exists(plans),
        is_retested=Exists(Result.objects.live().filter(**same_test)),
    )
    columns = "specimen__code", "state", "retired_for", "outcome", "limits", "reported_property"
    rows = results.order_by("specimen", "pk").values(
        *_PLACE, *columns, "specimen__set__cast_at", "tested_at", "planned_days", "is_planned", "is_retested"
    )
    for row in rows:
        is_void, code = row["state"] == Result.State.VOID, row["specimen__code"]
        is_of_age = row["planned_days"] in (age_days, None) and not row["reported_property"]
        if not is_of_age or (is_void and row["is_retested"]):
            continue
        sample, *size = (row[name] for name in _PLACE)
        strength = found[sample][shape := shape_of(*size)]
        if is_void:
            strength.voids += (f"{code} is void: {row['retired_for']}",)
            strength.has_planned_void |= row["is_planned"]
        elif STRENGTH not in row["outcome"]["values"]:
            strength.lacking += (
                f"{code} has no value. {first_sentence(row['outcome']['problem'])}".rstrip(),
            )
        elif not shape:
            strength.lacking += (f"{code} is neither a cube nor a cylinder twice as high as wide.",)
        else:
            _add_value(strength, row, age_days)


def _add_value(strength: Strength, row: dict[str, Any], age_days: float) -> None:
    mpa, age = (
        row["outcome"]["values"][STRENGTH],
        age_between(row["specimen__set__cast_at"], row["tested_at"]),
    )
    least, most = strength_gain.bounds_at(age_days, mpa, age, row["limits"]["age_windows"])
    strength.values_mpa.append(mpa)
    if age and least != most:
        strength.shifts_mpa += ((least - mpa, most - mpa),)
        strength.off_age += (
            f"{row['specimen__code']} was tested at {age.days:.1f} d, outside its age window. Its "
            f"{half_up(mpa):.1f} MPa count as {half_up(least):.1f} to {half_up(most):.1f} at {age_days:g} d.",
        )
