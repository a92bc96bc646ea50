"""Which mixes are worth casting next: Bayesian optimisation by constrained expected improvement.

    acquisition(x) = P(x meets every target) * E[max(best so far - cost(x), 0)]

Without an objective it is the probability alone. A random search over valid mixes maximises it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from predictions.science.mixes.mix_space import Bounds, MixSpace, Ratio

# The sizes of the random search are empirical.
N_CANDIDATES = 1500
N_PARENTS = 30  # the best so far, each of which gets as many neighbours in a round of refinement
# Each further round searches around the best so far, within this share of the space's width.
RADII = (0.3, 0.15, 0.05)
MIN_CHANCE = 0.05  # below this a mix is not worth casting: the targets lie beyond its 90 % band
LEVELS = (np.arange(100) + 0.5) / 100  # the midpoint rule: a mean over these quantiles is an expectation
NO_INCUMBENT_MARGIN = 0.1  # of the range of costs, so that the dearest candidate still counts as a gain


class Model(Protocol):
    """What proposals ask of a `MixPredictor`."""

    def chance(self, X: Any, at_least: float | None, at_most: float | None) -> NDArray: ...
    def quantiles(self, X: Any, levels: ArrayLike) -> NDArray: ...
    def answers(self, X: Any) -> list[dict[str, Any]]: ...
    def answered(self, X: Any) -> NDArray: ...


Models = Mapping[str, Model]


@dataclass(frozen=True)
class Target:
    """A constraint: limits on a property, named as in the models."""

    name: str
    at_least: float | None = None
    at_most: float | None = None

    def is_met_by(self, value: float) -> bool:
        too_low = self.at_least is not None and value < self.at_least
        return not too_low and (self.at_most is None or value <= self.at_most)


@dataclass(frozen=True)
class Objective:
    """What to minimise, or with `most` to maximise.

    `of` is a predicted property's name, or a rate for each column: prices, CO₂ factors, or {"cement": 1}.
    `incumbent` is the best value among the mixes already cast that met the targets, if there is one.
    """

    of: str | Mapping[str, float]
    most: bool = False
    incumbent: float | None = None


def rank(
    models: Models,
    candidates: pd.DataFrame,
    targets: Sequence[Target],
    objective: Objective | None = None,
    count: int = 5,
) -> list[dict[str, Any]]:
    """The best `count` rows of the candidates, best first, ready for JSON. `row` is a row's position."""
    chances, chance, acquisition = _acquisition(models, candidates, targets, objective)
    rows = np.lexsort((-chance, -acquisition))[:count]
    best = candidates.iloc[rows]
    answers = {name: model.answers(best) for name, model in models.items()}
    values = None if objective is None else _quantiles(models, best, objective, np.array([0.5]))[:, 0]
    return [
        {
            "row": int(row),
            "chance": float(chance[row]),
            "objective": None if values is None else float(values[place]),
            "properties": {
                name: answers[name][place]
                | {"chance": float(chances[name][row]) if name in chances else None}
                for name in models
            },
        }
        for place, row in enumerate(rows)
    ]


def propose(
    models: Models,
    bounds: Bounds,
    targets: Sequence[Target],
    objective: Objective | None = None,
    *,
    ratios: Sequence[Ratio] = (),
    total: float | None = 100,
    step: float = 0.1,
    to_inputs: Callable[[pd.DataFrame], pd.DataFrame] = pd.DataFrame,
    count: int = 5,
) -> list[dict[str, Any]]:
    """Distinct new mixes, as `rank` describes them, each with its amounts under `mix`.

    Amounts are whole `step`s within `bounds` and add up to `total`, unless that is None. `to_inputs` turns
    a table of amounts into the models' inputs, by adding the age, say. Mixes whose chance is under
    MIN_CHANCE come last, the likeliest first.
    """
    space = MixSpace(bounds, total, step, ratios)
    steps = space.sample(N_CANDIDATES)
    for radius in (*RADII, None):
        steps = steps[space.keeps_ratios(steps) & ~space.amounts(steps).duplicated().to_numpy()]
        if not len(steps):
            raise ValueError(f"No mix in steps of {step:g} holds the ratios. Widen them.")
        _, chance, acquisition = _acquisition(models, to_inputs(space.amounts(steps)), targets, objective)
        steps = steps[np.lexsort((-chance, -acquisition))]
        if radius:
            parents = steps[:N_PARENTS].repeat(N_PARENTS, axis=0)
            steps = np.vstack([steps, space.neighbours(parents, radius)])
    mixes = space.amounts(space.distinct(steps, count))
    ranked = rank(models, to_inputs(mixes.copy()), targets, objective, count)
    return [{"mix": mixes.iloc[found.pop("row")].to_dict(), **found} for found in ranked]


def _acquisition(
    models: Models, candidates: pd.DataFrame, targets: Sequence[Target], objective: Objective | None
) -> tuple[dict[str, NDArray], NDArray, NDArray]:
    """The probability of each target, that of all, and the acquisition value; each (n_candidates,).

    The targets are taken as independent. A mix that a model refuses has no chance, unless all are refused.
    """
    if not targets and objective is None:
        raise ValueError("Give a target or something to have least or most of.")
    if not len(candidates):
        raise ValueError("There are no candidate mixes.")
    chances = {t.name: _model(models, t.name).chance(candidates, t.at_least, t.at_most) for t in targets}
    if len(chances) < len(targets):
        raise ValueError("Give each property one target; it may have both limits.")
    answered = np.all([model.answered(candidates) for model in models.values()], axis=0)
    chance = np.prod([answered | ~answered.any(), *chances.values()], axis=0, dtype=float)
    if objective is None:
        return chances, chance, chance
    sign = -1 if objective.most else 1
    costs = sign * _quantiles(models, candidates, objective, LEVELS)
    worth_casting = chance >= MIN_CHANCE
    # If none can beat the best so far, as under a new ratio, they are still ranked by the objective.
    if objective.incumbent is not None and (costs[worth_casting] < sign * objective.incumbent).any():
        incumbent = sign * objective.incumbent
    else:
        incumbent = costs.max() + NO_INCUMBENT_MARGIN * (np.ptp(costs) or 1)
    improvement = np.maximum(incumbent - costs, 0).mean(axis=1)
    return chances, chance, worth_casting * chance * improvement


def _quantiles(models: Models, candidates: pd.DataFrame, objective: Objective, levels: NDArray) -> NDArray:
    """Shape (n_candidates, n_levels), or (n_candidates, 1) if the objective is known exactly."""
    if isinstance(objective.of, str):
        return _model(models, objective.of).quantiles(candidates, levels)
    amounts = candidates.reindex(columns=list(objective.of))
    if unknown := amounts.columns[amounts.isna().any()].tolist():
        raise ValueError(f"The amount of “{unknown[0]}” is not known for every candidate.")
    return amounts.to_numpy(dtype=float) @ np.array(list(objective.of.values()), dtype=float)[:, None]


def _model(models: Models, name: str) -> Model:
    if name not in models:
        raise ValueError(f"There is no model of “{name}”.")
    return models[name]
