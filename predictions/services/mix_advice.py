"""Enqueuing what-ifs and proposals for a manager. A worker answers, and the page polls."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import ceil, floor
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction

from predictions import tasks
from predictions.conditions import Conditions
from specimens.access import Role, require_role
from specimens.collation import in_order
from specimens.models.jobs import Job
from specimens.models.materials import Material
from specimens.models.mixes import MixComponent, MixDesign
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.models.properties import Property
from specimens.models.text_keys import matching
from specimens.services import mixes
from specimens.services.mix_inputs import condition_inputs, recipe_inputs
from specimens.services.namesakes import distinct_names
from specimens.standards.mixes import Basis

RATES = {"cost": ("cost_per_kg", "Cost per kg"), "co2": ("co2_kg_per_kg", "CO₂ (kg per kg)")}

Bounds = Mapping[Material, tuple[float, float]]
Targets = Mapping[Property, tuple[float | None, float | None]]
MIN_USUAL_PCT = 25
MAX_RATIO = 10_000  # The whole, over the smallest share that a proposal can have.


class HeldRatio(NamedTuple):
    """The range of one ingredient's mass over that of others together, such as water to cement and slag."""

    material: Material
    to: Sequence[Material]
    low: float
    high: float


def what_if(
    *,
    user: User,
    components: Sequence[MixComponent],
    conditions: Conditions,
    mix_conditions: Mapping[str, float | str] | None = None,
) -> Job:
    require_role(user, Role.MANAGER)
    project_id = next((one.material.project_id for one in components if one.material.project_id), None)
    mix = MixDesign(project_id=project_id, conditions=mix_conditions or {})
    mixes.set_fractions(mix, components)
    recipe = recipe_inputs(components) | condition_inputs(mix.conditions)
    return tasks.what_if.enqueue(user=user, payload={"recipe": recipe, "conditions": conditions._asdict()})


def bounds_cast(project: Project) -> dict[Material, tuple[float, float]]:
    """Return each ingredient's minimum and maximum share, in per cent, among the project's cast mixes.

    Mixes that are mostly of other ingredients than its usual one do not count, or concretes would get resin.
    """
    cast = MixDesign.objects.with_recipes().filter(pk__in=project.sets.values("mix"))
    recipes = [{one.material: one.share_pct for one in mix.used} for mix in cast]
    uses = Counter(one for recipe in recipes for one in recipe)
    usual = max(recipes, key=lambda recipe: sum(uses[one] for one in recipe), default={})
    alike = [recipe for recipe in recipes if sum(recipe.get(one, 0) for one in usual) >= MIN_USUAL_PCT]
    bounds = {}
    for material in in_order(uses):
        shares = [recipe.get(material, 0) for recipe in alike]
        per_pct = 10 if max(shares) >= 1 else 100
        # Rounded inwards, to stay within what was seen. A share that never varied lies between the two.
        ends = ceil(round(min(shares) * per_pct, 6)), floor(round(max(shares) * per_pct, 6))
        bounds[material] = (min(ends) / per_pct, max(ends) / per_pct)
    return bounds


def objectives(properties: Sequence[Property], materials: Sequence[Material]) -> dict[str, str]:
    """Return the objectives that can be minimised or maximised, with their labels."""
    names = distinct_names(materials)
    return (
        {name: label for name, (_, label) in RATES.items()}
        | {f"property:{one.key}": str(one) for one in properties}
        | {f"ingredient:{one.pk}": f"{names[one.pk]} (%)" for one in materials}
    )


def propose(
    *,
    user: User,
    project: Project,
    bounds: Bounds,
    targets: Targets,
    conditions: Conditions,
    ratios: Sequence[HeldRatio] = (),
    objective: str = "",
    most: bool = False,
) -> Job:
    """`bounds` are in per cent of the whole, and `objective` is one of `objectives`."""
    require_role(user, Role.MANAGER)
    bounds = {material: ends for material, ends in bounds.items() if any(ends)}
    targets = {measured: limits for measured, limits in targets.items() if limits != (None, None)}
    _check_bounds(project, bounds)
    for ratio in ratios:
        _check_ratio(ratio, bounds)
    for measured, (at_least, at_most) in targets.items():
        if at_least is not None and at_most is not None and at_least > at_most:
            raise ValidationError(f"The lower limit of {measured} is above its upper one.")
    if not targets and not objective.startswith("property:"):
        raise ValidationError("Give a target for at least one property, or ask for least or most of one.")
    payload = {
        "project": project.pk,
        "bounds": [(material.pk, *ends) for material, ends in bounds.items()],
        "ratios": [(of.pk, [one.pk for one in to], low, high) for of, to, low, high in ratios],
        "targets": [(measured.key, *limits) for measured, limits in targets.items()],
        "objective": _objective(objective, most, [*bounds]) if objective else None,
        "conditions": conditions._asdict(),
    }
    return tasks.propose.enqueue(user=user, payload=payload)


@transaction.atomic
def make_mix(*, user: User, job: Job, number: int) -> MixDesign:
    """Make a mix design of a proposal, counted from 1. A second click finds the first one's."""
    require_role(user, Role.MANAGER)
    found = job.result["proposals"] if job.kind == tasks.propose.name and job.result else []
    if not 1 <= number <= len(found):
        raise ValidationError({"number": "There is no such proposal."})
    mix = MixDesign(name=f"Proposal {job.pk}-{number}", project_id=job.payload["project"])
    if made := MixDesign.objects.filter(matching("name", mix.name), project=mix.project_id).first():
        return made
    shares_pct = {
        one["material"]: one["share_pct"] for one in found[number - 1]["components"] if one["share_pct"]
    }
    components = [
        MixComponent(material=material, amount=shares_pct[material.pk], basis=Basis.PCT_WHOLE.value)
        for material in Material.objects.filter(pk__in=shares_pct)
    ]
    return mixes.save(user=user, mix=mix, components=components, reason="Proposed by the models")


def _check_bounds(project: Project, bounds: Bounds) -> None:
    if not 0 < len(bounds) <= mixes.MAX_COMPONENTS:
        raise ValidationError(f"Allow 1 to {mixes.MAX_COMPONENTS} ingredients.")
    for material, (low, high) in bounds.items():
        if material.project_id not in (None, project.pk):
            raise ValidationError(f"{material} belongs to another project.")
        if not 0 <= low <= high <= 100:
            raise ValidationError(f"The bounds of {material} must run upwards, within 0 to 100 %.")


def _check_ratio(ratio: HeldRatio, bounds: Bounds) -> None:
    name = f"The ratio of {ratio.material} to {' + '.join(map(str, ratio.to))}"
    if ratio.material in ratio.to or len({*ratio.to}) < len(ratio.to):
        raise ValidationError(f"{name} names an ingredient twice.")
    if not 0 <= ratio.low <= ratio.high:
        raise ValidationError(f"{name} must run upwards from zero or more.")
    if lacking := [one for one in (ratio.material, *ratio.to) if one not in bounds]:
        raise ValidationError(f"{name} needs {lacking[0]}, which the bounds leave out.")
    low_pct, high_pct = bounds[ratio.material]
    base_low_pct, base_high_pct = (sum(bounds[one][end] for one in ratio.to) for end in (0, 1))
    if ratio.high < (least := round(low_pct / base_high_pct, 9)):
        raise ValidationError(f"{name} is at least {least:.3g} within these bounds.")
    if base_low_pct and ratio.low > (most := round(high_pct / base_low_pct, 9)):
        raise ValidationError(f"{name} is at most {most:.3g} within these bounds.")


def _objective(objective: str, most: bool, materials: Sequence[Material]) -> dict[str, Any]:
    labels = objectives([*Property.objects.all()], materials)
    if objective not in labels:
        raise ValidationError({"objective": "Choose cost, CO₂, a property or an ingredient that is allowed."})
    weights = _objective_weights(objective, materials)
    return {"key": objective, "label": labels[objective], "of": weights, "most": most}


def _objective_weights(objective: str, materials: Sequence[Material]) -> str | dict[str, float]:
    """Return a property's key, or the weight of one per cent of each ingredient in a linear objective."""
    kind, _, which = objective.partition(":")
    if kind == "property":
        return which
    if kind == "ingredient":
        return {which: 1}
    field, label = RATES[kind]
    if lacking := [str(one) for one in materials if getattr(one, field) is None]:
        raise ValidationError({"objective": f"{label} is not given for {', '.join(lacking)}."})
    return {str(one.pk): getattr(one, field) / 100 for one in materials}
