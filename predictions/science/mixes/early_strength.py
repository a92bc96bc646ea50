"""The 28-day strength of a batch, from its early results. docs/early-strength.md derives the method.

It is fitted in a fraction of a second, so it is never stored and needs no training job.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import log, sqrt
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.linalg import cho_solve, solve_triangular
from scipy.special import stdtr, stdtrit
from sklearn.ensemble import ExtraTreesRegressor

from predictions.science.mixes.encoding import Encoder
from predictions.science.mixes.gaussian_process import Points, fit_kernel
from specimens.standards.ages import SAME_AGE_SHARE
from specimens.standards.strength_gain import REFERENCE_DAYS, USUAL_CLASS, share_of_28_days

MAX_BATCHES = 300  # to learn from; bounds the time of a fit
MIN_RECIPES = 5  # fewer say nothing of what an ingredient does
COVERAGE = 0.9
DEGREES_OF_FREEDOM = 8  # real errors have heavier tails than the normal curve
# The rest are empirical.
CURVE_ERROR = 0.22  # the standard deviation of ln(measured / EN 1992's figure), from 7 days
LATER_ERROR = 0.2  # scales that of the gain after day 28
FEW_BATCHES = 5  # with this many, the band is half the curve's and half the learned one
TREES, TREE_SHARE = 50, 0.35  # the extra trees, and their weight against the Gaussian process
MIX_MODEL_SHARE = 0.7  # the weight of the mix's own curve, where the model of mixes gives one
MIN_GAIN_STD = 0.02  # of the mean early strength: gains that happen to be equal must not promise the next
# A 28-day strength under MIN_RATIO times the early one, or over MAX_RATIO times EN 1992's figure, is taken
# for a slip of the decimal point. MIN_RATIO also floors the regression's answer and the mix's curve.
MIN_RATIO, MAX_RATIO = 0.5, 4
MAX_FIRST_RATIO = 2  # of the first result to the curve, so that one wild result does not stretch the input
# Part of a batch's departure from what its mix should give is the scatter of testing, which does not last.
SCATTER_SHARE, MAX_SCATTER = 0.4, 0.05


@dataclass(frozen=True)
class Batch:
    """Specimens that were cast together, and what they gave before day 28."""

    concrete: Hashable
    """What it shares with other batches of the same mix or product."""
    strengths: Mapping[float, float]
    """The mean at each age in days. The latest must be above zero."""
    recipe: Mapping[str, Any] | None = None
    cement_class: str = USUAL_CLASS

    @property
    def age_days(self) -> float:
        return max(self.strengths)

    @property
    def strength(self) -> float:
        return self.strengths[self.age_days]

    @property
    def beta(self) -> float:
        """EN 1992's β_cc(t), the share of the 28-day strength at the latest age t. It reflects the cement."""
        return share_of_28_days(self.age_days, self.cement_class)

    @property
    def by_en1992(self) -> float:
        return self.strength / self.beta

    @property
    def first_excess(self) -> float:
        """How far the first result lies above the curve through the latest, as a share of that."""
        first = min(self.strengths)
        on_curve = self.by_en1992 * share_of_28_days(first, self.cement_class)
        return min(self.strengths[first] / on_curve, MAX_FIRST_RATIO) - 1

    @property
    def ingredients(self) -> set[str]:
        return {name for name, value in (self.recipe or {}).items() if isinstance(value, float) and value > 0}

    def as_of(self, age_days: float) -> "Batch":
        """The batch without its results of clearly later ages. It keeps its first."""
        until = max(age_days * (1 + SAME_AGE_SHARE), min(self.strengths))
        return replace(self, strengths={age: mpa for age, mpa in self.strengths.items() if age <= until})


class Finished(NamedTuple):
    batch: Batch
    strength: float
    """Its mean at 28 days."""


class Estimate(NamedTuple):
    """A batch's mean at 28 days is distributed as `median` * exp(`scale` * T), with T Student's t."""

    median: float
    scale: float
    learned_from: int
    uses_recipe: bool

    @property
    def band(self) -> tuple[float, float]:
        factor = float(np.exp(self.scale * stdtrit(DEGREES_OF_FREEDOM, (1 + COVERAGE) / 2)))
        return self.median / factor, self.median * factor

    def at(self, age_days: float) -> "Estimate":
        """Carry it on beyond day 28 as slow cement would, since a later age is specified for slow binders."""
        variance = self.scale**2 + LATER_ERROR**2 * (1 - sqrt(REFERENCE_DAYS / age_days))
        return self._replace(median=self.median * share_of_28_days(age_days, "S"), scale=sqrt(variance))

    def chance(self, at_least: float | None, at_most: float | None) -> float:
        low_enough = 1 if at_most is None else self._cdf(at_most)
        return max(low_enough - (0 if at_least is None else self._cdf(at_least)), 0)

    def _cdf(self, limit: float) -> float:
        return float(stdtr(DEGREES_OF_FREEDOM, log(limit / self.median) / self.scale)) if limit > 0 else 0


class EarlyStrengthModel:
    """EN 1992's curve, which gives way to the gains of finished batches as they add up.

    `history` comes newest first. Its recipes must all have the same keys.
    """

    def __init__(self, history: Sequence[Finished]) -> None:
        self.history = _some_of_each_concrete(history)
        self.fitted: dict[tuple[float, bool], GainRegression | None] = {}

    def estimate(self, batch: Batch, of_mix: tuple[float, float] | None = None) -> Estimate:
        """Shrink the regression's answer (f_ML, v_ML) towards EN 1992's curve (f_EN, v_EN), the prior.

            median = (n f_ML + f_EN) / (n + 1)
            variance = (1 - w) v_ML + w v_EN,   w = min(k² / (k² + n²) + d, 1)

        n batches were learned from, k is FEW_BATCHES, and d is the batch's distance from them. Variances are
        those of ln(strength). `of_mix` is what a model of the mixes expects at the batch's latest age, and at
        28 days.
        """
        median = batch.by_en1992
        variance = CURVE_ERROR**2 * (sqrt(REFERENCE_DAYS / batch.age_days) - 1)
        by_recipe = self._regression(batch.age_days, with_recipe=True) if batch.recipe else None
        count, uses_recipe = 0, by_recipe is not None and by_recipe.knows(batch)
        if gains := by_recipe if uses_recipe else self._regression(batch.age_days, with_recipe=False):
            count = gains.count
            learned, learned_variance, distance = gains.predict(batch)
            # The curve counts as one more batch.
            median = (count * learned + median) / (count + 1)
            prior_weight = min(FEW_BATCHES**2 / (FEW_BATCHES**2 + count**2) + distance, 1)
            variance = (1 - prior_weight) * learned_variance + prior_weight * variance
        if of_mix:
            median += MIX_MODEL_SHARE * (_along_curve_of_mix(batch.strength, *of_mix) - median)
        return Estimate(median, sqrt(variance), count, uses_recipe or bool(of_mix))

    def _regression(self, age_days: float, with_recipe: bool) -> "GainRegression | None":
        """Learn from the finished batches as they were known at this age."""
        if (age_days, with_recipe) not in self.fitted:
            then = [Finished(one.batch.as_of(age_days), one.strength) for one in self.history]
            usable = [one for one in then if _is_plausible(one) and (one.batch.recipe or not with_recipe)]
            is_enough = len({one.batch.concrete for one in usable}) >= (MIN_RECIPES if with_recipe else 1)
            fitted = GainRegression(usable, with_recipe) if is_enough else None
            self.fitted[age_days, with_recipe] = fitted
        return self.fitted[age_days, with_recipe]


class GainRegression:
    """Regression of the gain, f(28) - f(t), by a Gaussian process and extra trees.

        y = g(x) + u[concrete] + noise

    y is the standardised gain, shape (n_batches,). X, shape (n_batches, n_inputs), holds β_cc(t), f(t), and
    the recipe or else `first_excess`. u is a random intercept, so a batch gains as the earlier batches of its
    concrete did. The process estimates g and u. The trees estimate g again, from y less the posterior mean of
    u. `L` is the Cholesky factor of the covariance K, and `weights` is K⁻¹y.
    """

    def __init__(self, history: Sequence[Finished], with_recipe: bool) -> None:
        batches = [one.batch for one in history]
        self.count, self.with_recipe = len(history), with_recipe
        self.concretes = {one: at for at, one in enumerate(dict.fromkeys(one.concrete for one in batches))}
        self.ingredients = {name for one in batches for name in one.ingredients}
        inputs = pd.DataFrame([self._inputs(one, one.beta, one.strength) for one in batches])
        self.betas, self.strengths = np.array([(one.beta, one.strength) for one in batches]).T
        self.encoder = Encoder().fit(inputs)
        X = self.encoder.transform(inputs)
        self.lowest, self.highest = X.min(axis=0), X.max(axis=0)

        gains = np.array([one.strength for one in history]) - self.strengths
        self.mean, self.std = gains.mean(), max(gains.std(), MIN_GAIN_STD * self.strengths.mean())
        y = (gains - self.mean) / self.std
        ones = np.ones(len(y))  # Batches that happen to be alike are not replicates, so they stay apart.
        self.points = Points(
            X, np.array([self.concretes[one.concrete] for one in batches]), y, ones, 0 * ones
        )
        self.kernel = fit_kernel(self.points)
        self.L = self.kernel.cholesky(self.points)
        self.weights = cho_solve((self.L, True), y)
        intercepts = self.kernel.mix * np.bincount(self.points.mixes, self.weights)
        self.forest = ExtraTreesRegressor(TREES, random_state=0).fit(X, y - intercepts[self.points.mixes])

    def knows(self, batch: Batch) -> bool:
        """Whether the batch's recipe gives all that the history's do, and no amount of anything else."""
        if not batch.recipe:
            return False
        X = self._encode(batch, batch.beta, batch.strength)
        return not np.isnan(X).any() and batch.ingredients <= self.ingredients

    def predict(self, batch: Batch) -> tuple[float, float, float]:
        """The 28-day strength, the variance of its logarithm, and how far the batch is from the history.

        Nothing is extrapolated. A batch beyond the history is moved to its edge, in age along EN 1992's
        curve and in strength by a factor, and the answer is scaled back. The distance is in logarithms.
        """
        beta = np.clip(batch.beta, self.betas.min(), self.betas.max())
        moved = batch.strength * beta / batch.beta
        strength = np.clip(moved, self.strengths.min(), self.strengths.max())
        X = self._encode(batch, beta, strength).clip(self.lowest, self.highest)

        of_concrete = self.kernel.mix * (self.points.mixes == self.concretes.get(batch.concrete, -1))
        k = self.kernel(X, self.points.inputs)[0] + of_concrete
        v = solve_triangular(self.L, k, lower=True)  # GPML, Algorithm 2.1
        by_trees = self.forest.predict(X)[0] + of_concrete @ self.weights
        y = (1 - TREE_SHARE) * k @ self.weights + TREE_SHARE * by_trees
        later = max(strength + self.mean + self.std * y, MIN_RATIO * strength)
        variance = (self.kernel.diag(X)[0] - v @ v) * (self.std / later) ** 2
        distance = abs(log(beta / batch.beta)) + abs(log(strength / moved))
        return float(later * moved / strength), float(variance), distance

    def _encode(self, batch: Batch, beta: float, strength: float) -> NDArray:
        inputs = pd.DataFrame([self._inputs(batch, beta, strength)], columns=list(self.encoder.inputs_))
        return self.encoder.transform(inputs)

    def _inputs(self, batch: Batch, beta: float, strength: float) -> dict[str, Any]:
        """Without a recipe, the first results are the only sign of a binder that is slow to start."""
        own = {"fraction of 28 days": beta, "early strength": strength}
        if self.with_recipe and batch.recipe:
            return own | {f"recipe: {name}": value for name, value in batch.recipe.items()}
        return own | {"first excess": batch.first_excess}


def _along_curve_of_mix(strength: float, expected_now: float, expected_later: float) -> float:
    """Shift the mix's curve m(t) through the batch's result f(t), in square roots as the mixes' model does.

    √f(28) = √m(28) + δ - scatter, where δ = √f(t) - √m(t), and the scatter is a capped share of δ.
    """
    now, later = sqrt(max(expected_now, 0)), sqrt(max(expected_later, 0))
    departure = sqrt(strength) - now
    scatter = np.clip(SCATTER_SHARE * departure, -MAX_SCATTER * now, MAX_SCATTER * now)
    return float(max(later + departure - scatter, sqrt(MIN_RATIO * strength)) ** 2)


def _is_plausible(one: Finished) -> bool:
    """Whether the gain is possible. One slip of the decimal point would otherwise spoil every estimate."""
    return MIN_RATIO * one.batch.strength < one.strength < MAX_RATIO * one.batch.by_en1992


def _some_of_each_concrete(history: Sequence[Finished]) -> list[Finished]:
    """Take the newest batch of every concrete, then the second newest, and so on."""
    concretes = pd.Series(pd.factorize(pd.Series([one.batch.concrete for one in history], dtype=object))[0])
    ranks = concretes.groupby(concretes).cumcount()
    return [history[at] for at in np.argsort(ranks.to_numpy(), kind="stable")[:MAX_BATCHES]]
