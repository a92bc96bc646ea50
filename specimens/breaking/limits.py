"""Which limits hold for a set: its own, else those of its class, its mix or material, or its project."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from specimens.models.mixes import MixDesign
from specimens.models.project_limits import ProjectSpecification
from specimens.models.properties import Specification
from specimens.models.specimens import SIZE, Specimen, SpecimenSet
from specimens.standards import strength_classes
from specimens.standards.conformity import single_limit_mpa
from specimens.standards.strength_classes import Shape, StrengthClass

STRENGTH = "compressive_strength"
# Built once, since every list of verdicts runs them.
OF_SETS = Specification.objects.select_related("property").only(
    "set", "age_days", *Specification.LIMITS, "property__key"
)
OF_CLASSES = (
    Specimen.objects.exclude(set__sample__strength_class="")
    .order_by()
    .values_list("set", "set__sample__strength_class", *SIZE)
)
OF_PROJECTS = ProjectSpecification.objects.select_related("project", "mix", "material", "property").only(
    *("age_days", *Specification.LIMITS, "property__key", "project__code", "material__name"),
    *("mix__name", "mix__revision", "mix__is_batch", "mix__original"),
)


@dataclass(frozen=True)
class Limits:
    property_key: str
    age_days: float | None
    """None for any age."""
    bounds: dict[str, float] = field(default_factory=dict)
    origin: str = ""
    """What they are inherited from, such as "project P1". Empty if they are the set's own."""
    record: Specification | ProjectSpecification | None = None
    """Where they are edited. A class has none."""
    fails_below_mpa: float | None = None
    """Under a class, a single sample may fall short by this far before it fails on its own."""
    obstacle: str = ""
    """Why the class cannot be checked on this set."""

    def limits(self) -> dict[str, float]:
        """Return what a pass needs, by the names in `Specification.LIMITS`."""
        return self.bounds

    @property
    def is_of_class(self) -> bool:
        return self.record is None


def limits_of(sets: Sequence[SpecimenSet]) -> dict[int, list[Limits]]:
    """Return all the limits that reach each set, by its id, with the nearest first."""
    found: dict[int, list[Limits]] = defaultdict(list)
    set_ids = [one.pk for one in sets]
    for pk, limits in (*_own(set_ids), *_of_classes(set_ids), *_of_projects(sets)):
        found[pk].append(limits)
    return found


def nearest(candidates: Sequence[Limits], property_key: str, age_days: float | None) -> Limits | None:
    """Return the limits that hold for a property at an age. They replace all the others; none are merged.

    A class gives way to the project's limits if they ask as much or more, as a contract may.
    """
    fitting = (
        one for one in candidates if one.property_key == property_key and one.age_days in (age_days, None)
    )
    first, second = next(fitting, None), next(fitting, None)
    if first and second and first.is_of_class and not first.obstacle:
        asked_mpa = max(second.bounds.get(name, 0) for name in ("min_mean", "min_single"))
        if asked_mpa >= first.bounds["min_mean"]:
            return replace(second, age_days=first.age_days)
    return first


def _stated(record: Specification | ProjectSpecification, origin: str = "") -> Limits:
    return Limits(record.property.key, record.age_days, record.limits(), origin, record)


def _own(set_ids: list[int]) -> Iterator[tuple[int, Limits]]:
    stated = OF_SETS.filter(set__in=set_ids)
    return ((one.set_id, _stated(one)) for one in sorted(stated, key=lambda one: one.age_days is None))


def _of_classes(set_ids: list[int]) -> Iterator[tuple[int, Limits]]:
    shapes: dict[tuple[int, str], set[Shape | None]] = defaultdict(set)
    for pk, text, *size in OF_CLASSES.filter(set__in=set_ids):
        shapes[pk, text].update([strength_classes.shape_of(*size)] if any(size) else [])
    return ((pk, _of_class(strength_classes.parse(text), found)) for (pk, text), found in shapes.items())


def _of_class(wanted: StrengthClass, shapes: set[Shape | None]) -> Limits:
    shape = next(iter(shapes)) if len(shapes) == 1 else None
    if (fck_mpa := wanted.fck_on(shape)) is None:
        needed = (
            "cylinders twice as high as wide"
            if wanted.is_aci
            else "cubes, or cylinders twice as high as wide"
        )
        obstacle = f"The class holds for {needed}. The sizes of this set's specimens show no such shape."
        return Limits(STRENGTH, wanted.age_days, origin=f"class {wanted.name}", obstacle=obstacle)
    return Limits(
        STRENGTH,
        wanted.age_days,
        {"min_mean": fck_mpa},
        f"class {wanted.name} on {shape}",
        fails_below_mpa=single_limit_mpa(fck_mpa, is_aci=wanted.is_aci),
    )


def _of_projects(sets: Sequence[SpecimenSet]) -> Iterator[tuple[int, Limits]]:
    stated = OF_PROJECTS.filter(project__in={one.project_id for one in sets})
    by_project = defaultdict(list)
    for record in sorted(stated, key=_distance):
        kind = "mix" if record.mix else "material" if record.material else "project"
        origin = f"{kind} {record.mix or record.material or record.project.code}"
        by_project[record.project_id].append((record, _stated(record, origin)))
    needs_mixes = any(record.mix for rows in by_project.values() for record, _ in rows)
    mixes = MixDesign.objects.in_bulk({one.mix_id for one in sets if one.mix_id and needs_mixes})
    for one in sets:
        for record, limits in by_project[one.project_id]:
            if _reaches(record, one, mixes.get(one.mix_id)):
                yield one.pk, limits


def _distance(record: ProjectSpecification) -> tuple[bool, int, bool]:
    """A mix or material goes before the project, a later revision before an earlier, one age before any."""
    return not (record.mix or record.material), -record.mix.revision if record.mix else 0, not record.age_days


def _reaches(record: ProjectSpecification, specimen_set: SpecimenSet, mix: MixDesign | None) -> bool:
    if record.mix:
        return mix is not None and mix.lineage == record.mix.lineage and mix.revision >= record.mix.revision
    return record.material_id in (None, specimen_set.material_id)
