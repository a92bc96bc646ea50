"""Feature vectors of mixes, for the models to learn from."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from specimens.collation import fold
from specimens.models.materials import Material
from specimens.models.mixes import MixComponent, MixDesign

Inputs = dict[str, float | str | None]

SHARE, FAMILY_SHARE, PARTICLE_SIZE = " (share)", ", all kinds (share)", " particle size (mm)"
CONDITION = " (condition)"


def inputs_of(mixes: Collection[int]) -> dict[int, Inputs]:
    """The inputs of each mix, by its id and in two queries.

    All rows have the same keys; see `filled`.
    """
    components = list(MixComponent.objects.filter(mix__in=mixes).select_related("material"))
    names, recipes = input_names({one.material for one in components}), defaultdict(list)
    for one in components:
        recipes[one.mix_id].append(one)
    conditions = MixDesign.objects.filter(pk__in=mixes).values_list("pk", "conditions")
    rows = {pk: recipe_inputs(recipes[pk], names) | condition_inputs(own) for pk, own in conditions}
    keys = sorted({key for row in rows.values() for key in row})
    return {pk: filled(row, keys) for pk, row in rows.items()}


def input_names(materials: Collection[Material]) -> dict[int, str]:
    """Each ingredient's name by its id. Names that differ only in capitals take the oldest's spelling."""
    spellings = {fold(one.name): one.name for one in sorted(materials, key=lambda one: -one.pk)}
    return {one.pk: spellings[fold(one.name)] for one in materials}


def recipe_inputs(components: Iterable[MixComponent], names: Mapping[int, str] | None = None) -> Inputs:
    """The mass fraction of each ingredient and family, and each family's mean particle size by mass.

    Families let a model see four grades of rubber as one ingredient in four sizes.
    """
    shares: dict[str, float] = defaultdict(float)
    sized = defaultdict(list)
    for one in components:
        material, family = one.material, family_of(one.material)
        name = names[material.pk] if names else material.name
        shares[name + SHARE] += one.fraction
        if family:
            shares[family + FAMILY_SHARE] += one.fraction
        if one.fraction and material.particle_max_mm:
            middle_mm = ((material.particle_min_mm or 0) + material.particle_max_mm) / 2
            sized[(family or name) + PARTICLE_SIZE].append((one.fraction, middle_mm))
    sizes = {
        key: sum(share * mm for share, mm in grades) / sum(share for share, _ in grades)
        for key, grades in sized.items()
    }
    return {**shares, **sizes}


def family_of(material: Material) -> str:
    return material.family.strip().lower()


def plain_name(share: str) -> str:
    """The ingredient or family that an input is the share of."""
    return share.removesuffix(FAMILY_SHARE).removesuffix(SHARE)


def condition_inputs(conditions: Mapping[str, float | str]) -> Inputs:
    return {name + CONDITION: value for name, value in conditions.items()}


def filled(row: Inputs, keys: Iterable[str]) -> Inputs:
    """Return the row with exactly these keys. An absent ingredient has a share of 0; all else is missing."""
    return {key: row.get(key, 0.0 if key.endswith(SHARE) else None) for key in keys}
