"""Answering a what-if, and proposing mixes to cast."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Any

import pandas as pd

from predictions import wording
from predictions.conditions import Conditions
from predictions.jobs.property_models import TOO_FEW, PropertyModel
from predictions.science.mixes import proposals
from predictions.science.mixes.mix_space import Ratio
from predictions.staleness.properties import to_learn_from, versions_in_use
from specimens.jobqueue.leases import Lease
from specimens.models.materials import Material
from specimens.models.mixes import MixComponent, MixDesign
from specimens.models.properties import Property
from specimens.services.mix_inputs import recipe_inputs

Models = dict[str, PropertyModel]


def what_if(lease: Lease) -> dict[str, Any]:
    recipe, asked = lease.job.payload["recipe"], Conditions(**lease.job.payload["conditions"])
    lines = []
    for measured in versions_in_use():
        if model := PropertyModel.load(measured, lease, asked):
            model = model.for_mix(recipe)
            refusal = model.refusal(recipe, for_manager=True)
            answer = {} if refusal else model.answers(pd.DataFrame([recipe]))[0]
            lines.append(_line(model, answer, refusal))
    return {"properties": lines}


def propose(lease: Lease) -> dict[str, Any]:
    """Propose mixes. An infeasible request is stored as the answer, and does not fail the job."""
    try:
        return {"problem": "", "proposals": _proposals(lease, **lease.job.payload)}
    except ValueError as error:
        return {"problem": str(error), "proposals": []}


def _proposals(
    lease: Lease,
    project: int,
    bounds: list[tuple[int, float, float]],
    targets: list[tuple[str, float | None, float | None]],
    objective: dict[str, Any] | None,
    conditions: dict[str, Any],
    ratios: Sequence[tuple[int, list[int], float, float]] = (),
) -> list[dict[str, Any]]:
    """Amounts are in per cent of the whole, under the ids of their ingredients."""
    constraints = [proposals.Target(*target) for target in targets]
    keys = {one.name for one in constraints}
    if objective and isinstance(objective["of"], str):
        keys.add(objective["of"])
    materials = Material.objects.in_bulk([pk for pk, _, _ in bounds])
    ranges = {str(pk): (low, high) for pk, low, high in bounds}
    to_inputs = partial(_with_inputs, [MixComponent(material=materials[pk]) for pk, _, _ in bounds])
    middle: Any = to_inputs(pd.DataFrame(ranges).mean().to_frame().T).to_dict("records")[0]
    models = {
        measured.key: _model(measured, lease, Conditions(**conditions)).for_mix(middle)
        for measured in Property.objects.filter(key__in=keys)
    }
    goal = proposals.Objective(objective["of"], objective["most"]) if objective else None
    if goal:
        goal = replace(goal, incumbent=_incumbent_value(project, models, constraints, goal, {*materials}))
    is_fine = any(0 < high < 1 or (round(low, 1), round(high, 1)) != (low, high) for _, low, high in bounds)
    found = proposals.propose(
        models,
        ranges,
        constraints,
        goal,
        ratios=[Ratio(str(of), [*map(str, to)], low, high) for of, to, low, high in ratios],
        step=0.01 if is_fine or ratios else 0.1,
        to_inputs=to_inputs,
    )
    recipes = to_inputs(pd.DataFrame([one["mix"] for one in found])).to_dict("records")
    refusals = [_first_refusal(models, recipe) for recipe in recipes]
    if all(refusals):
        raise ValueError(refusals[0])
    found = [one for one, refusal in zip(found, refusals, strict=True) if not refusal]
    for proposal in found:
        shares_pct = {int(pk): pct for pk, pct in proposal.pop("mix").items()}
        proposal["properties"] = [_line(models[key], one) for key, one in proposal["properties"].items()]
        proposal["components"] = [
            {"material": pk, "name": materials[pk].name, "share_pct": pct} for pk, pct in shares_pct.items()
        ]
        proposal["ratios"] = [
            {
                "name": f"{materials[of]} to {' + '.join(materials[pk].name for pk in to)}",
                "value": shares_pct[of] / base_pct
                if (base_pct := sum(shares_pct[pk] for pk in to))
                else None,
            }
            for of, to, *_ in ratios
        ]
    if worth_casting := [one for one in found if one["chance"] >= proposals.MIN_CHANCE]:
        return worth_casting
    raise ValueError(_out_of_reach(found[0], constraints))


def _first_refusal(models: Models, recipe: Any) -> str:
    refusals = ((model.measured.name, model.refusal(recipe, for_manager=True)) for model in models.values())
    return next((f"{name}: {refusal}" for name, refusal in refusals if refusal), "")


def _out_of_reach(likeliest: dict[str, Any], constraints: list[proposals.Target]) -> str:
    lines = {line["property"]: line for line in likeliest["properties"]}
    sentences = [
        f"{'These targets are' if len(constraints) > 1 else 'The target is'} out of reach within these "
        f"bounds. The likeliest mix has a chance of {wording.chance(likeliest['chance'])}."
    ]
    for target in constraints:
        line = wording.worded(lines[target.name] | {"at_least": target.at_least, "at_most": target.at_most})
        figures = "{prediction} ({lower} to {upper})".format(**line["text"])
        sentences.append(f"{line['title']} should be {figures}, and the target is {line['limits']}.")
    return " ".join(sentences)


def _model(measured: Property, lease: Lease, asked: Conditions) -> PropertyModel:
    model = PropertyModel.load(measured, lease, asked)
    if model is None:
        raise ValueError(f"{measured.name} has no model yet: it lacks results, or is still being trained.")
    if not model.version.scores:
        raise ValueError(f"{measured.name}: {TOO_FEW}")
    return model


def _line(model: PropertyModel, answer: dict[str, Any], refusal: str = "") -> dict[str, Any]:
    return model.heading() | {"conditions": model.conditions._asdict(), "refusal": refusal} | answer


def _with_inputs(components: list[MixComponent], amounts: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for shares_pct in amounts.to_numpy().tolist():
        for one, pct in zip(components, shares_pct, strict=True):
            one.fraction = pct / 100
        rows.append(recipe_inputs(components))
    return amounts.join(pd.DataFrame(rows, index=amounts.index))


def _incumbent_value(
    project: int,
    models: Models,
    constraints: list[proposals.Target],
    goal: proposals.Objective,
    allowed: set[int],
) -> float | None:
    """Return the best objective among the project's mixes of these ingredients that met every target."""
    results: dict[int, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for key, model in models.items():
        measured = to_learn_from().filter(
            specimen__project=project, property=model.measured, nominal_age_days=model.conditions.age_days
        )
        for mix_id, value in measured.values_list("specimen__set__mix", "value"):
            results[mix_id][key].append(value)
    values = []
    for mix in MixDesign.objects.with_recipes().filter(pk__in=results):
        means = {key: fmean(own) for key, own in results[mix.pk].items()}
        if (
            means.keys() == models.keys()
            and {one.material_id for one in mix.used} <= allowed
            and all(one.is_met_by(means[one.name]) for one in constraints)
        ):
            values.append(
                means[goal.of]
                if isinstance(goal.of, str)
                else sum(one.share_pct * goal.of.get(str(one.material_id), 0) for one in mix.used)
            )
    return (max if goal.most else min)(values, default=None)
