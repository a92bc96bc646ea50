"""Converting a creep test's records to the `Curve` that the models take."""

from django.db.models import QuerySet

from predictions.science.creep.curves import MATERIAL_DESCRIPTORS, Curve, Floats
from specimens.models.creep import CreepTest
from specimens.models.specimens import Specimen
from specimens.services.curves import under_constant_load, x0_of

CURVE_RELATED = ("specimen__project", "specimen__set__material", "specimen__set__mix", "load_level", "method")


def tests_of(specimens: QuerySet[Specimen]) -> QuerySet[CreepTest]:
    return CreepTest.objects.filter(specimen__in=specimens).select_related(*CURVE_RELATED)


def product_of(specimen: Specimen) -> str:
    """Return the group for cross-validation: all curves of one product are held out together."""
    mix = specimen.set.mix
    return f"mix {mix.lineage}" if mix else f"material {specimen.set.material_id}"


def as_curve(test: CreepTest, days: Floats, deformation_mm: Floats) -> Curve:
    specimen, material, descriptors = test.specimen, test.specimen.set.material, {}
    if material:
        known = {name: value for name in MATERIAL_DESCRIPTORS if (value := getattr(material, name))}
        descriptors = known | material.descriptors
    constant = under_constant_load(test, days)
    return Curve(
        code=specimen.code,
        product=product_of(specimen),
        days=days[constant],
        values=deformation_mm[constant],
        limit=test.in_unit(test.declared_limit_mm),
        thickness=test.in_unit(specimen.thickness_mm),
        x0=x0_of(test, days, deformation_mm),
        load=test.stress_kpa,
        descriptors=descriptors | specimen.descriptors,
    )
