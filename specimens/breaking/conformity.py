"""Whether a project's concretes conform. Its page, its conformity report and the API all ask here."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from specimens.breaking.sample_strengths import ByShape, Strength, strengths_of
from specimens.collation import sort_key
from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.models.projects import Project
from specimens.standards import strength_classes
from specimens.standards.conformity import RULES, Assessment, Run, Sampled, assess, firm_values
from specimens.standards.rounding import half_up
from specimens.standards.strength_classes import Shape, StrengthClass
from specimens.standards.verdicts import Outcome

EN_RULE, ACI_RULE = "en206-initial", "aci318"
USUAL_SAMPLES = 300
JUDGED_APART = "This concrete was tested on cubes and on cylinders, which are judged apart."


class Period(NamedTuple):
    """The first and last day of sampling. Either may be open."""

    since: date | None = None
    until: date | None = None


class SampleRow(NamedTuple):
    pk: int
    code: str
    reference: str
    taken_at: datetime | None
    strength_class: str
    mix_id: int | None
    mix__revision: int | None
    material_id: int | None
    simulated: bool


class Concrete(NamedTuple):
    """A material, or a mix with all its revisions. Simulated samples never count with real ones."""

    name: str
    mix_id: int | None
    material_id: int | None
    simulated: bool


@dataclass
class Conformity:
    """One concrete and class, on one shape of specimen."""

    concrete: Concrete
    strength_class: StrengthClass
    shape: Shape
    rule: str
    period: Period
    entries: list[tuple[SampleRow, Strength]] = field(default_factory=list)
    """The samples of the period that are judged, in the order of sampling."""
    to_come: list[SampleRow] = field(default_factory=list)
    """The newest samples, which are not tested yet and not overdue."""
    earlier: list[Strength] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    @property
    def key(self) -> str:
        """Names it in a URL."""
        of = self.concrete
        made_of = f"mix{of.mix_id}" if of.mix_id else f"material{of.material_id}"
        return f"{made_of}{'s' * of.simulated} {self.strength_class} {self.shape}"

    @property
    def title(self) -> str:
        simulated = " (simulated)" * self.concrete.simulated
        return f"{self.concrete.name}, {self.strength_class}, {self.shape}{simulated}"

    @property
    def fck_mpa(self) -> float | None:
        return self.strength_class.fck_on(self.shape)

    @cached_property
    def samples(self) -> list[Sampled]:
        return [Sampled(row.code, one.mpa, one.doubt, one.at_age_mpa) for row, one in self.entries]

    @cached_property
    def values_mpa(self) -> list[float]:
        return firm_values(self.samples)

    @property
    def count(self) -> int:
        return len(self.values_mpa)

    @property
    def mean_mpa(self) -> float | None:
        return half_up(fmean(self.values_mpa)) if self.values_mpa else None

    @property
    def lowest_mpa(self) -> float | None:
        return min(self.values_mpa, default=None)

    @property
    def has_past_results(self) -> bool:
        return any(strength.is_past for _, strength in self.entries)

    @cached_property
    def assessment(self) -> Assessment | None:
        if self.fck_mpa is None:
            return None
        earlier_mpa = (mpa for one in self.earlier if (mpa := one.mpa) is not None)
        return assess(self.rule, Run(self.fck_mpa, self.samples, earlier_mpa, bool(self.period.since)))

    @property
    def outcome(self) -> Outcome:
        return self.assessment.outcome if self.assessment else Outcome.NONE

    @property
    def criteria(self) -> str:
        return self.assessment.criteria if self.assessment else ""

    @property
    def reasons(self) -> list[str]:
        return self.assessment.reasons if self.assessment else ["An f′c holds for cylinders, not for cubes."]

    @property
    def workings(self) -> list[str]:
        """What a reader needs besides the results, in order to check the verdict."""
        if not (found := self.assessment):
            return []
        past = sum(one.is_past for one in self.earlier) if found.sigma_mpa is not None else 0
        return found.notes + [f"Past results among those that give σ: {past}."] * bool(past)

    @property
    def departures(self) -> list[str]:
        """What is amiss with the samples, whether or not it withholds the verdict."""
        doubts = [f"{one.name}: {one.doubt}" for one in self.samples if one.doubt]
        ranges = [f"{row.code}: {flag}" for row, strength in self.entries if (flag := strength.range_flag)]
        flagged = sum(strength.is_flagged for _, strength in self.entries)
        flags = [f"Samples with a result that is flagged on its own report: {flagged}."] * bool(flagged)
        off_age = [text for _, strength in self.entries for text in strength.off_age]
        return doubts + off_age + self.remarks + ranges + flags

    @property
    def notes(self) -> list[str]:
        said = set(self.reasons)
        return self.workings + [one for one in self.departures if one not in said]


def usual_rule(project: Project) -> str:
    """ACI 318 if all the project's classes are given as f′c."""
    texts = project.samples.exclude(strength_class="").order_by().values_list("strength_class", flat=True)
    return (
        ACI_RULE if {strength_classes.parse(text).is_aci for text in texts.distinct()} == {True} else EN_RULE
    )


def usual_start(project: Project) -> date | None:
    """Return the day from which a long project's page starts, so that its cost does not grow."""
    times = _by_time(project).exclude(strength_class="").exclude(taken_at=None).values_list("taken_at")
    oldest = times.reverse()[USUAL_SAMPLES - 1 : USUAL_SAMPLES + 1]
    return timezone.localdate(oldest[0][0]) if len(oldest) > 1 else None


def conformity_of(project: Project, rule: str, period: Period) -> list[Conformity]:
    """Assess each concrete and class that was sampled in the period. Cubes and cylinders are judged apart."""
    samples, begins = _by_time(project), period.since and _midnight(period.since)
    if period.until:
        samples = samples.filter(
            Q(taken_at__lt=_midnight(period.until + timedelta(days=1))) | Q(taken_at=None)
        )
    if begins and not RULES[rule].needs_history:
        samples = samples.filter(taken_at__gte=begins)
    groups = _grouped([*map(SampleRow._make, samples.values_list(*SampleRow._fields))])
    classes = {text: strength_classes.parse(text) for _, text in groups if text}
    by_age = {age: strengths_of(samples, age) for age in {one.age_days for one in classes.values()}}
    found = []
    for concrete, text in (key for key in groups if key[1]):
        strengths = by_age[classes[text].age_days]
        inside: list[tuple[SampleRow, ByShape]] = []
        before: list[tuple[SampleRow, ByShape]] = []
        for row in groups[concrete, text]:
            is_inside = not begins or (row.taken_at and row.taken_at >= begins)
            (inside if is_inside else before).append((row, strengths.get(row.pk, {})))
        # An imported table gives no class, so its past results serve every class of their concrete.
        unclassed = [(row, strengths.get(row.pk, {})) for row in groups.get((concrete, ""), ())]
        before += [(row, by) for row, by in unclassed if any(one.is_past for one in by.values())]
        shapes = sorted({shape for _, by_shape in inside for shape in by_shape if shape})
        for shape in shapes or [Shape.CYLINDER if classes[text].is_aci else Shape.CUBE] * bool(inside):
            one = Conformity(concrete, classes[text], shape, rule, period)
            one.earlier = [strength for _, by_shape in before if (strength := _of_shape(by_shape, shape))]
            one.remarks = [JUDGED_APART] * (len(shapes) > 1) + _revisions([row for row, _ in inside])
            _enter(one, inside)
            found.append(one)
    return sorted(found, key=lambda one: (sort_key(one.title), one.key))


def _enter(found: Conformity, samples: list[tuple[SampleRow, ByShape]]) -> None:
    """Sort the period's samples into those that are judged, still to come, or left out."""
    age = f"{found.strength_class.age_days:g} d"
    for row, by_shape in samples:
        strength = _of_shape(by_shape, found.shape)
        if by_shape and not strength:
            continue  # It is judged with those of its own shape.
        found.remarks += strength.voids if strength else ()
        if not strength or strength.is_left_out:
            found.remarks.append(f"{row.code} is left out: it has no specimen to test at {age}.")
        elif strength.is_past and not (row.taken_at and found.shape in by_shape):
            found.remarks.append(f"{row.code} is left out: its past result has no date or no size.")
            found.earlier.append(strength)
        else:
            found.entries.append((row, strength))
    # A period with an end is judged whole. An open one is judged as far as its results go.
    now = timezone.now()
    while not found.period.until and found.entries and _is_to_come(found.entries[-1][1], now):
        found.to_come.append(found.entries.pop()[0])


def _of_shape(by_shape: ByShape, shape: Shape) -> Strength | None:
    """A specimen whose size does not show its shape may be of either, so both wait for it."""
    known, unknown = by_shape.get(shape), by_shape.get(None)
    if known and unknown:
        untested, lacking = known.untested + unknown.untested, known.lacking + unknown.lacking
        return replace(known, untested=untested, lacking=lacking)
    return known or unknown


def _is_to_come(strength: Strength, now: datetime) -> bool:
    return strength.is_untouched and bool(strength.overdue_at and strength.overdue_at >= now)


def _grouped(rows: list[SampleRow]) -> dict[tuple[Concrete, str], list[SampleRow]]:
    """Group the samples by concrete and class, and keep their order."""
    mixes = MixDesign.objects.only("name", "original").in_bulk({row.mix_id for row in rows} - {None})
    materials = Material.objects.only("name").in_bulk({row.material_id for row in rows} - {None})
    groups = defaultdict(list)
    for row in rows:
        if row.mix_id:
            concrete = Concrete(mixes[row.mix_id].name, mixes[row.mix_id].lineage, None, row.simulated)
        else:
            concrete = Concrete(materials[row.material_id].name, None, row.material_id, row.simulated)
        groups[concrete, row.strength_class].append(row)
    return groups


def _revisions(rows: list[SampleRow]) -> list[str]:
    """Return a note if several revisions of the mix are pooled. Adjusting a recipe starts no new record."""
    numbers = sorted({row.mix__revision for row in rows if row.mix__revision})
    return [f"Revisions {', '.join(map(str, numbers))} of the mix count as one concrete."] * (
        len(numbers) > 1
    )


def _by_time(project: Project) -> QuerySet[Any]:
    samples: QuerySet[Any] = project.samples.all()
    return samples.annotate(taken_at=Coalesce("sampled_at", "cast_at")).order_by("taken_at", "pk")


def _midnight(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.min))
