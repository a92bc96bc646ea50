"""Specimens, with their materials, sets and creep tests."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils.text import slugify

from specimens.access import visible
from specimens.models.creep import CreepMethod, CreepTest, LoadLevel
from specimens.models.materials import Material
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import records, sets
from specimens.tables.creep import SpecimenRow
from specimens.tables.errors import Problems

SIZES = ("length_mm", "width_mm", "diameter_mm", "thickness_mm", "mass_g")
PROPERTIES = ("family", "surface", "density_kg_m3", "elastic_modulus_mpa")


class Counts(NamedTuple):
    new: int
    already_there: int


@transaction.atomic
def import_specimens(
    *, user: User, rows: Sequence[SpecimenRow], project: str = "", loaded_at: datetime | None = None
) -> Counts:
    """All rows or none. `project` and `loaded_at` serve the rows that name none."""
    problems, new = Problems(), 0
    for row in rows:
        try:
            with transaction.atomic():
                new += _import(user, row, _project(user, row.project or project), row.loaded_at or loaded_at)
        except ValidationError as error:
            problems.add(" ".join(error.messages), row.row)
    problems.raise_any()
    return Counts(new, len(rows) - new)


def _project(user: User, name: str) -> Project:
    if not name:
        raise ValidationError("No project is named. Add a project column, or choose one (--project).")
    if found := visible(user, Project).filter(Q(code=name) | Q(name=name)).first():
        return found
    if not user.is_manager:
        raise ValidationError(f"“{name}” is not one of your projects.")
    code = slugify(name, allow_unicode=True)[:20].upper()
    return records.save(user=user, record=Project(code=code, name=name))


def _import(user: User, row: SpecimenRow, project: Project, loaded_at: datetime | None) -> bool:
    sizes = {name: getattr(row, name) for name in SIZES}
    if stored := visible(user, Specimen).filter(code=row.code, project=project).first():
        if differing := [name for name in SIZES if getattr(stored, name) != sizes[name]]:
            raise ValidationError(f"{row.code} exists with another {differing[0]}.")
        return False
    material = _material(user, row, project)
    load = None
    if row.stress_kpa or row.load_n:
        stated = {"force_n": row.load_n} if row.load_n else {"stress_kpa": row.stress_kpa}
        load = sets.known_load(user=user, load=LoadLevel(project=project, **stated))
    # What differs from the material's own value stays with the specimen.
    own = {
        name: value
        for name in PROPERTIES
        if (value := getattr(row, name)) and value != getattr(material, name)
    }
    specimen = Specimen(
        code=row.code,
        project=project,
        set=_set(user, row.set, project, material, load),
        descriptors=row.descriptors | own,
        **sizes,
    )
    test = CreepTest(
        specimen=records.save(user=user, record=specimen),
        load_level=load,
        method=CreepMethod.default(),
        rig=row.rig,
        x0_mm=row.x0_mm,
        limit_mm=row.limit_mm,
    )
    records.save(user=user, record=test)
    if loaded_at:
        sets.start(user=user, test=test, loaded_at=loaded_at)
    return True


def _material(user: User, row: SpecimenRow, project: Project) -> Material:
    name = row.product or row.family
    if not name:
        raise ValidationError("No product is named. Add a product column.")
    properties = {field: getattr(row, field) for field in PROPERTIES}
    known = visible(user, Material).filter(Q(project=project) | Q(project=None), name=name).first()
    return known or records.save(user=user, record=Material(name=name, project=project, **properties))


def _set(user: User, code: str, project: Project, material: Material, load: LoadLevel | None) -> SpecimenSet:
    """Unless the file names sets, specimens of one product under one load are replicates."""
    code = code or " ".join(str(part) for part in (project.code, material, load) if part)[:100]
    known = SpecimenSet.objects.filter(code=code, project=project, material=material).first()
    return known or records.save(user=user, record=SpecimenSet(code=code, project=project, material=material))
