"""A wrapper around a property's current model, for the jobs that predict with it."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist

from predictions import conditions
from predictions.conditions import Conditions
from predictions.jobs import versions
from predictions.jobs.property_training import TrainingSet
from predictions.models.versions import ModelContent, ModelVersion
from predictions.science.mixes.predictor import MixPredictor
from predictions.science.mixes.recipes import REST
from predictions.topics import topic_of
from predictions.wording import NO_BETTER, unlike
from specimens.collation import fold
from specimens.jobqueue.leases import Lease
from specimens.jobqueue.runner import run_urgent
from specimens.models.materials import Material
from specimens.models.properties import Property
from specimens.models.text_keys import matching
from specimens.services.mix_inputs import (
    CONDITION,
    FAMILY_SHARE,
    PARTICLE_SIZE,
    SHARE,
    Inputs,
    family_of,
    filled,
    plain_name,
)

# Few enough that the largest model answers for them in a fraction of a second.
ROWS_BETWEEN_PAUSES = 500
TOO_FEW = "Too few results to predict this yet."
NO_CONDITIONS = Conditions(None, None, None, None)


@dataclass
class PropertyModel:
    """Predicts from tables of `mix_inputs`.

    An age or size that a table lacks is taken from `asked`, or else is the commonest in the training data.
    """

    measured: Property
    version: ModelVersion
    estimator: MixPredictor
    asked: Conditions
    pause: Callable[[], None]
    usual: Conditions | None = None

    @classmethod
    def load(
        cls, measured: Property, lease: Lease, asked: Conditions = NO_CONDITIONS
    ) -> "PropertyModel | None":
        run_urgent(lease.kind)
        pk, estimator = versions.in_use(topic_of(measured).name)
        if pk is None:
            return None
        return cls(
            measured, ModelVersion.objects.get(pk=pk), estimator, asked, lambda: run_urgent(lease.kind)
        )

    @property
    def conditions(self) -> Conditions:
        return self.completed(self.asked)

    def completed(self, given: Conditions) -> Conditions:
        if not self.version.scores:
            return given
        return given.or_else(self.usual or Conditions(**self.version.scores["usual"]))

    def for_mix(self, recipe: Inputs) -> "PropertyModel":
        """Return this model with the age and size that are usual for like mixes, where none was asked for."""
        if not self.version.scores:
            return self
        tested = _training_conditions(self.version.pk, self.version.trained_at)
        rows = self.estimator.like_rows(next(self._parts(pd.DataFrame([recipe]))))
        [(usual, _)] = Counter(tested[row] for row in rows).most_common(1)
        return replace(self, usual=usual)

    def heading(self) -> dict[str, Any]:
        """Return the metadata that is stored with every prediction of this model."""
        return {
            "property": self.measured.key,
            "name": self.measured.name,
            "unit": self.measured.unit,
            "step": self.measured.step,
            "model": self.version.number,
            "simulated": "simulated" in self.version.summary,
            "lower_bound": "lower bounds" in self.version.summary,
        }

    def refusal(self, recipe: Inputs, for_manager: bool = False) -> str:
        """Return why this mix gets no prediction, or an empty string.

        Only a manager is told which ingredients it lacks, since they may be another project's.
        """
        if not self.version.scores:
            return TOO_FEW
        [refusal] = self.estimator.refusals(next(self._parts(pd.DataFrame([recipe]))))
        if refusal is None:
            return ""
        if refusal.difference is None:
            return NO_BETTER
        holds, lacks = refusal.difference
        now = {learned: name for name, learned in self._renamed.items()}
        now |= {self._renamed.get(name, name): name for name, value in recipe.items() if value}
        own = [now.get(part, part) for part in holds if part != REST]
        own += self._new_inputs(recipe) if REST in holds else []
        lacking = [plain_name(now.get(part, part)) for part in lacks if part != REST]
        if lacking and not for_manager:
            lacking = ["a main ingredient of theirs"]
        return unlike([plain_name(name) for name in own if recipe.get(name)], lacking)

    def answered(self, X: pd.DataFrame) -> NDArray:
        return np.concatenate([self.estimator.answered(part) for part in self._parts(X)])

    def answers(self, X: pd.DataFrame) -> list[dict[str, Any]]:
        """Predict each row.

        Ingredients that the estimator was not trained on are added to `outside` here, since it never receives
        them.
        """
        answers = [answer for part in self._parts(X) for answer in self.estimator.answers(part)]
        for answer, row in zip(answers, X.to_dict("records"), strict=True):
            answer["outside"] = [*dict.fromkeys([*answer["outside"], *self._new_inputs(row)])]
        return answers

    def chance(self, X: pd.DataFrame, at_least: float | None, at_most: float | None) -> NDArray:
        return np.concatenate([self.estimator.chance(part, at_least, at_most) for part in self._parts(X)])

    def quantiles(self, X: pd.DataFrame, levels: ArrayLike) -> NDArray:
        return np.vstack([self.estimator.quantiles(part, levels) for part in self._parts(X)])

    def at_two_ages(self, X: pd.DataFrame) -> tuple[float, float] | None:
        return (
            self.estimator.at_two_ages(next(self._parts(X)), conditions.AGE) if self.version.scores else None
        )

    def learned_from(self) -> tuple[set[int], dict[tuple[int, Conditions], int]]:
        """Return the lineages in the training data, and a training row for each mix and conditions."""
        return _learned_from(self.version.pk, self.version.trained_at)

    @property
    def _seen(self) -> dict[str, Any]:
        return self.version.scores["inputs"] if self.version.scores else {}

    @cached_property
    def _renamed(self) -> dict[str, str]:
        """The learned name of each input that was renamed since, or that another project spells otherwise."""
        learned = _training_materials(self.version.pk, self.version.trained_at)
        materials, renamed = Material.objects.in_bulk([pk for pk, _, _ in learned]), {}
        for pk, name, family in learned:
            if (one := materials.get(pk)) is not None:
                renamed[one.name + SHARE] = name + SHARE
                renamed[(family_of(one) or one.name) + PARTICLE_SIZE] = (family or name) + PARTICLE_SIZE
                renamed[family_of(one) + FAMILY_SHARE] = family + FAMILY_SHARE
        spellings = {fold(name): name for _, name, _ in learned}
        for name in Material.objects.filter(matching("name", *spellings)).values_list("name", flat=True):
            renamed |= {name + end: spellings[fold(name)] + end for end in (SHARE, PARTICLE_SIZE)}
        return {new: old for new, old in renamed.items() if new not in self._seen and old in self._seen}

    def _new_inputs(self, row: Any) -> list[str]:
        return [
            name
            for name, share in row.items()
            if name.endswith(SHARE)
            and not name.endswith(FAMILY_SHARE)
            and share > 0
            and not self._seen.get(self._renamed.get(name, name), {}).get("high")
        ]

    def _parts(self, X: pd.DataFrame) -> Iterator[pd.DataFrame]:
        for new, old in self._renamed.items():
            if new in X:
                # Another project's ingredient may still have the old name.
                X = X.assign(**{old: X[new].where(X[new] > 0, X.get(old, X[new]))})
        of_mixes = [name for name in self._seen if name not in conditions.NAMES]
        absent = filled({}, of_mixes) | self.conditions.as_inputs()
        table = X.assign(**{name: value for name, value in absent.items() if name not in X})
        for start in range(0, len(table), ROWS_BETWEEN_PAUSES):
            if len(table) > ROWS_BETWEEN_PAUSES:
                self.pause()
            yield self._with_mix_conditions(table.iloc[start : start + ROWS_BETWEEN_PAUSES])

    def _with_mix_conditions(self, table: pd.DataFrame) -> pd.DataFrame:
        """Impute the missing conditions of each mix from its nearest neighbour among the training mixes.

        A condition such as w/c follows from the recipe, so one value for all would contradict most recipes.
        """
        names = [name for name in self._seen if name.endswith(CONDITION)]
        numeric = [name for name in names if "categories" not in self._seen[name]]
        table = table.assign(**{name: pd.to_numeric(table[name], errors="coerce") for name in numeric})
        if not table[names].isna().any(axis=None):
            return table
        known = _training_mixes(self.version.pk, self.version.trained_at)
        shares = [name for name in known if name.endswith(SHARE) and known[name].nunique() > 1]
        distances = cdist(table[shares], known[shares], "seuclidean", V=known[shares].var())
        nearest = known.iloc[distances.argmin(axis=1)].set_axis(table.index)
        return table.assign(**{name: table[name].combine_first(nearest[name]) for name in names})


@lru_cache(maxsize=16)
def _training_mixes(pk: int, trained_at: datetime) -> pd.DataFrame:
    stored = ModelContent.objects.values_list("training_data", flat=True).get(pk=pk)
    return pd.DataFrame(list(stored["recipes"].values()))


@lru_cache(maxsize=16)
def _training_conditions(pk: int, trained_at: datetime) -> list[Conditions]:
    stored = ModelContent.objects.values_list("training_data__conditions", flat=True).get(pk=pk)
    return [*map(Conditions._make, stored)]


@lru_cache(maxsize=16)
def _training_materials(pk: int, trained_at: datetime) -> list[tuple[int, str, str]]:
    return ModelContent.objects.values_list("training_data__materials", flat=True).get(pk=pk) or []


@lru_cache(maxsize=16)
def _learned_from(pk: int, trained_at: datetime) -> tuple[set[int], dict[tuple[int, Conditions], int]]:
    results = TrainingSet(**ModelContent.objects.values_list("training_data", flat=True).get(pk=pk))
    cases = zip(results.mixes, map(Conditions._make, results.conditions), strict=True)
    return set(results.lineages), {case: row for row, case in enumerate(cases)}
