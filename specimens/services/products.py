"""A product's creep sets taken together: its isochronous curves, and the stress that it can carry."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from django.db.models import QuerySet

from specimens.access import visible
from specimens.models.creep import CONDITION_DESCRIPTORS, CreepTest, started
from specimens.models.materials import Material
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.models.specimens import SpecimenSet
from specimens.services.creep_results import CreepResult, results_of
from specimens.standards import allowable_stress
from specimens.standards.allowable_stress import Allowable, Point, meets
from specimens.standards.findley import HOURS_PER_YEAR

DEFAULT_YEARS = 10
CLIMATE_UNITS = {"temperature_c": "°C", "humidity_pct": "% RH"}


@dataclass(frozen=True, order=True)
class Conditions:
    """What sets must share, apart from the stress, to lie on one curve or to be compared."""

    simulated: bool
    method_id: int
    climate: tuple[str, ...]
    method_name: str = field(compare=False)

    @classmethod
    def of(cls, result: CreepResult, material: Material) -> "Conditions":
        """The climate is the method's, unless descriptors state one, as those of past tests may."""
        method = result.method
        stated = {
            (name, value)
            for test in result.averaged or result.tests
            for name, value in (material.descriptors | test.specimen.descriptors).items()
            if name.startswith(CONDITION_DESCRIPTORS)
        }
        for name in CLIMATE_UNITS:
            if not any(other.startswith(name.partition("_")[0]) for other, _ in stated):
                stated.add((name, getattr(method, name)))
        climate = tuple(_worded(*one) for one in sorted(stated, key=str, reverse=True))
        return cls(result.specimen_set.simulated, method.pk, climate, method.name)

    def __str__(self) -> str:
        return ", ".join([self.method_name, *self.climate] + ["simulated"] * self.simulated)


def _worded(name: str, value: str | float) -> str:
    text = value if isinstance(value, str) else f"{value:g}"
    return f"{text} {CLIMATE_UNITS[name]}" if name in CLIMATE_UNITS else f"{name} {text}"


@dataclass(frozen=True)
class Series:
    """The sets of one product that were tested under the same conditions, by rising stress."""

    material: Material
    conditions: Conditions
    results: list[CreepResult]

    @property
    def sets(self) -> list[SpecimenSet]:
        return [result.specimen_set for result in self.results]

    def points(self, years: int) -> list[Point]:
        return [
            Point(result.stress_kpa, strain_pct)
            for result in self.results
            if not why_left_out(result, years)
            and result.stress_kpa
            and (strain_pct := result.horizon(years).total_pct) is not None
        ]

    @property
    def collapsed_kpa(self) -> list[float]:
        tests = (test for result in self.results for test in result.tests)
        return [
            test.stress_kpa for test in tests if test.state == CreepTest.State.COLLAPSED and test.stress_kpa
        ]

    def allowable(self, limit_pct: float, years: int) -> Allowable:
        """A set that gives no point can still show that its stress is too high."""
        failed_kpa = self.collapsed_kpa + [
            result.stress_kpa
            for result in self.results
            if result.stress_kpa and why_left_out(result, years) and _exceeds(result, limit_pct, years)
        ]
        found = allowable_stress.allowable(self.points(years), limit_pct, min(failed_kpa, default=None))
        return found.noting(*self.left_out(years))

    def left_out(self, years: int) -> list[str]:
        reasons = ((result.specimen_set, why_left_out(result, years)) for result in self.results)
        return [f"Set {one} is left out. {why}" for one, why in reasons if why]


def why_left_out(result: CreepResult, years: int) -> str:
    """Return why a set gives no figure of its product for this horizon, or an empty string."""
    if not result.averaged:
        return " ".join(result.mean.notes)
    if reasons := result.horizon(years).reasons:
        return " ".join(reasons)
    if result.lacking:
        return f"Its mean lacks {', '.join(result.lacking)}, which may have deformed the most."
    return "" if result.stress_kpa else "Its stress is not known."


def _exceeds(result: CreepResult, limit_pct: float, years: int) -> bool:
    """By a valid figure, or by its last readings: creep that runs away spoils the fit that would tell."""
    if result.judge(limit_pct, years).within is False:
        return True
    read_mm = result.mean.deformation_mm[result.mean.hours <= years * HOURS_PER_YEAR]
    thickness_mm = result.fit.thickness_mm
    return bool(len(read_mm) and thickness_mm and not meets(100 * read_mm[-1] / thickness_mm, limit_pct))


def series_from(material: Material, sets: Iterable[SpecimenSet]) -> list[Series]:
    """Group these sets of a product. Measured series come first, and of those the one with the most sets."""
    groups = defaultdict(list)
    for result in sorted(results_of(list(sets)), key=lambda one: one.nominal_stress_kpa or 0):
        groups[Conditions.of(result, material)].append(result)
    found = [Series(material, conditions, results) for conditions, results in groups.items()]
    return sorted(found, key=lambda one: (one.conditions.simulated, -len(one.results), one.conditions))


def series_of(user: User, material: Material, project: Project | None = None) -> list[Series]:
    """A shared product's sets count only where this user may see them."""
    sets = visible(user, SpecimenSet).filter(material=material).select_related("project", "material")
    return series_from(material, sets.filter(project=project) if project else sets)


def series_like(found: list[Series], specimen_set: SpecimenSet | None) -> Series | None:
    """Return the series that holds this set, or without a set the first."""
    return next((one for one in found if specimen_set is None or specimen_set in one.sets), None)


def tested_products(user: User) -> QuerySet[Material]:
    tests = visible(user, CreepTest).filter(started())
    return visible(user, Material).filter(pk__in=tests.values("specimen__set__material"))


def shared_limit_pct(sets: Iterable[SpecimenSet]) -> float | None:
    """The deformation limit of these sets' projects, if all that state one agree."""
    stated = {one.project.deformation_limit_pct for one in sets} - {None}
    return stated.pop() if len(stated) == 1 else None


def shared_years(sets: Iterable[SpecimenSet]) -> int:
    """The longest design life of these sets' projects."""
    return max(filter(None, (one.project.design_life_years for one in sets)), default=DEFAULT_YEARS)
