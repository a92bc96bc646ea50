"""Learns how creep curves continue, by cutting known ones short and looking at what came next."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import PchipInterpolator
from sklearn.base import BaseEstimator

from predictions.science.creep.band import Band, guessed_half_width, with_edges
from predictions.science.creep.context import Descriptors, Familiarity, Relatives
from predictions.science.creep.curves import Curve, Floats, Prediction
from predictions.science.creep.examples import Examples, cuts_of, examples_of, in_neutral_order
from predictions.science.creep.learners import FIRST_SHARES, UNLEARNED, Members, best_shares, held_out_answers
from predictions.science.creep.trend import DIGITS, Trend, bounded, trend, unbounded

# A horizon is ln(day asked for / day of the last reading). A forecast is drawn through these.
HORIZONS = np.array([0, 0.1, 0.3, 0.6, 0.9, 1.2, 1.5, 1.9, 2.3, 2.8, 3.4, 4, 4.6, 5.5, 7, 9, 12, 17, 30])
MIN_CURVES = 3
MIN_WITNESSES = 3  # products that ran about half as long again as a curve, for its band to count as measured
BATCH = 250
X0_DAY = 60 / 86400


class CreepForecaster(BaseEstimator):
    """Forecasts deformation under constant load, with a 90 % band. See docs/creep-forecast.md."""

    def __init__(
        self,
        n_trees: int = 40,
        max_leaves: int = 2000,
        kernel_width: float = 1.8,
        penalty: float = 0.02,
        random_state: int = 0,
    ) -> None:
        self.n_trees = n_trees
        self.max_leaves = max_leaves
        self.kernel_width = kernel_width
        self.penalty = penalty
        self.random_state = random_state

    def fit(self, curves: Sequence[Curve]) -> Self:
        curves = in_neutral_order([curve for curve in curves if curve.values.any()])
        self.learned_ = False
        self.band_: Band | None = None
        self.last_days_ = np.empty(0)
        self.longest_horizon_ = 0.0
        self.n_curves_ = 0
        if curves:
            trends = [trend(curve, cuts_of(curve)) for curve in curves]
            examples = examples_of(curves, trends, self.random_state)
            self.n_curves_ = len(np.unique(examples.curve))
            if self.n_curves_ >= MIN_CURVES:
                self._learn(curves, trends, examples)
        return self

    def predict(self, curves: Sequence[Curve], days: ArrayLike) -> list[Prediction]:
        days = np.atleast_1d(np.asarray(days, dtype=float))
        if not np.all(days > 0):
            raise ValueError("A forecast can be made only for days after loading.")
        for curve in curves:
            if not len(curve.days):
                raise ValueError(f"{curve.code} has no reading after loading to forecast from.")
        batches = (curves[start : start + BATCH] for start in range(0, len(curves), BATCH))
        return [prediction for batch in batches for prediction in self._predict(batch, days)]

    def _learn(self, curves: Sequence[Curve], trends: Sequence[Trend], examples: Examples) -> None:
        self.learned_ = True
        self.relatives_ = Relatives(curves, trends)
        self.descriptors_ = Descriptors(curves)
        self.familiarity_ = Familiarity(curves, trends)
        own = _own_columns(examples.horizon, examples.trend)
        inputs = np.hstack([own, self._context_columns(curves, trends)[examples.cut]])
        members = Members(own.shape[1], inputs.shape[1] - len(self.descriptors_.known), **self.get_params())
        target, weights = examples.target, examples.weights
        self.members_ = replace(members).fit(inputs, target, weights)
        self.shares_ = np.array(list(FIRST_SHARES.values()))
        n_products = examples.product.max() + 1
        if n_products > 1:
            answers, doubt = held_out_answers(members, inputs, target, weights, examples.product)
            evidence = (n_products - 1) / (n_products + 3)
            self.shares_ += evidence * (best_shares(answers, target, weights) - self.shares_)
            rise, signs = self._blend(answers, doubt, examples.horizon, examples.trend)
            errors = (rise - examples.rise) / examples.trend.size
            self.band_ = Band().fit(signs, examples.trend.shape, errors, examples.band_weights)
            self.last_days_ = examples.last_days
            self.longest_horizon_ = float(examples.horizon.max())

    def _context_columns(self, curves: Sequence[Curve], trends: Sequence[Trend]) -> Floats:
        relatives = [self.relatives_.columns(*pair) for pair in zip(curves, trends, strict=True)]
        descriptors = np.array([self.descriptors_.columns(curve) for curve in curves])
        cuts = [len(trend.day) for trend in trends]
        return np.hstack([np.vstack(relatives), descriptors.repeat(cuts, axis=0)]).round(DIGITS)

    def _blend(self, answers: Floats, doubt: Floats, horizon: Floats, now: Trend) -> tuple[Floats, Floats]:
        """The rise, and the signs of an error in it. Learning takes over as curves and readings gather."""
        trust = (1 - ((MIN_CURVES - 1) / self.n_curves_) ** 2) * -np.expm1(-10 * now.span)
        blend = np.clip(UNLEARNED + trust * (answers @ self.shares_ - UNLEARNED), 0, 4)
        rise = now.slope * horizon * np.sinh(blend)
        per_answer = now.slope * horizon * np.cosh(blend)
        amounts = [rise, per_answer * doubt, per_answer * answers[:, 1:-1].std(axis=1), now.noise, now.slope]
        return rise, np.column_stack([*(amounts / now.size), horizon + 0.1, 1 + now.span])

    def _predict(self, curves: Sequence[Curve], days: Floats) -> list[Prediction]:
        trends = [trend(curve, np.arange(len(curve.days))) for curve in curves]
        latest = [each[-1:] for each in trends]
        rows = np.arange(len(curves)).repeat(len(HORIZONS))
        horizon, now = np.tile(HORIZONS, len(curves)), Trend.joined(latest)[rows]
        rise = now.slope * horizon
        half = guessed_half_width(horizon, now)
        if self.learned_:
            inputs = np.hstack([_own_columns(horizon, now), self._context_columns(curves, latest)[rows]])
            rise, signs = self._blend(*self.members_.predict(inputs), horizon, now)
            if self.band_:
                half = now.size * self.band_.half_width(signs, now.shape)
        rises, halves = rise.reshape(len(curves), -1), half.reshape(len(curves), -1)
        return [self._prediction(*each, days) for each in zip(curves, trends, rises, halves, strict=True)]

    def _prediction(self, curve: Curve, trend: Trend, rise: Floats, half: Floats, days: Floats) -> Prediction:
        now, today = trend[-1:], float(curve.days[-1])
        ahead = now.level + with_edges(HORIZONS, _rising(rise), half, self._witnesses(today, HORIZONS), now)
        ml, lower, upper = bounded(_drawn(curve, trend, ahead, days), curve.bound)
        checked = min(today * np.exp(self.longest_horizon_), self.last_days_.max(initial=0))
        return Prediction(
            days,
            ml,
            np.minimum(lower, ml),
            np.maximum(upper, ml),
            learned=self.learned_,
            approximate=bool(self._witnesses(today, np.log([1.5]))[0] < MIN_WITNESSES),
            checked_until_days=float(max(today, checked)),
            unfamiliar=self.learned_ and self.familiarity_.is_unfamiliar(curve, now),
        )

    def _witnesses(self, today: float, horizons: Floats) -> Floats:
        """How many held-out products were read nearly as far out as each horizon."""
        nearly = 0.85 * horizons
        read = len(self.last_days_) - self.last_days_.searchsorted(today * np.exp(nearly))
        return np.where(nearly <= self.longest_horizon_, read, 0.0)


def _own_columns(horizon: Floats, now: Trend) -> Floats:
    """The horizon, what a power law would answer, and the curve's shape."""
    growth = np.clip(now.exponent * horizon, 1e-6, 3)
    return np.column_stack([horizon, np.arcsinh(np.expm1(growth) / growth), now.shape]).round(DIGITS)


def _rising(values: Floats) -> Floats:
    """A never-falling sequence close to the values."""
    return (np.maximum.accumulate(values) + np.minimum.accumulate(values[::-1])[::-1]) / 2


def _drawn(curve: Curve, trend: Trend, ahead: Floats, days: Floats) -> Floats:
    """Forecast, lower and upper on these days: through the smoothed readings, then through `ahead`."""
    known, levels = curve.days, trend.level
    if curve.x0 is not None and known[0] > X0_DAY:
        known = np.append(X0_DAY, known)
        levels = np.append(unbounded(np.array(curve.x0), curve.bound), levels)
    past = np.log(known / known[-1])
    distinct = np.diff(past, append=0) > 1e-9
    today = ahead[:, :1]
    behind = np.minimum(_rising(levels)[distinct], today[0]) + (today - today[0])
    knots = np.append(past[distinct], HORIZONS)
    line = PchipInterpolator(knots, np.hstack([behind, ahead]), axis=1)
    return line(np.clip(np.log(days / known[-1]), knots[0], knots[-1]))
