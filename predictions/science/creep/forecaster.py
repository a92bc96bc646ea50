"""The creep forecaster: direct multi-horizon regression, pooled over all of a lab's curves."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import PchipInterpolator
from sklearn.base import BaseEstimator

from predictions.science.creep.band import Band
from predictions.science.creep.context import Descriptors, Familiarity, Relatives
from predictions.science.creep.curves import Curve, Floats, Prediction
from predictions.science.creep.examples import Examples, examples_of, in_canonical_order, origins_of
from predictions.science.creep.extrapolation import continuation, extrapolated
from predictions.science.creep.learners import BASELINE, PRIOR_WEIGHTS, Members, out_of_fold, stacking_weights
from predictions.science.creep.trend import DIGITS, Trend, bounded, trend, unbounded
from specimens.standards.findley import X0_SECONDS

# The knots of a forecast, in h = ln(t / t0). Being fixed, they make a value independent of the other days.
HORIZONS = np.array([0, 0.1, 0.3, 0.6, 0.9, 1.2, 1.5, 1.9, 2.3, 2.8, 3.4, 4, 4.6, 5.5, 7, 9, 12, 17, 30])
MIN_CURVES = 3  # with fewer that give examples, the forecast is the curve's own continuation
PRIOR_PRODUCTS = 4  # the prior stacking weights count as much as this many products; empirical
SPAN_RATE = 10  # how fast a curve's own history earns the ensemble's correction, per unit of ln t; empirical
MAX_TARGET = 4  # a rise is held to sinh(4) = 27 times the baseline's, beyond any training target
NEARLY = 0.85  # a product validates a horizon if it was read to this share of it; empirical
# An interval is approximate until this many products validate this multiple of the curve's age. Empirical.
MIN_VALIDATING, VALIDATED_AGE = 3, 1.5
BATCH_SIZE = 250  # curves forecast at once, which bounds the memory
X0_DAY = X0_SECONDS / 86400


@dataclass(eq=False, repr=False)
class CreepForecaster(BaseEstimator):
    """Forecasts deformation under constant load, with a 90 % prediction interval.

    A stacked ensemble predicts y = asinh(rise / (slope * h)) from the features at the origin and the horizon
    h. The forecast is z(h) = level + slope * h * sinh(y). Where no finished test validates that, it leans on
    the curve's own power law. See docs/creep-forecast.md.

    Parameters
    ----------
    n_trees, max_leaves : the number of extra trees, and roughly the most leaves that each may have.
    kernel_width, penalty : the RBF kernel's width in standard deviations, and the ridge penalty.
    random_state : seeds the sample of examples, the trees and the kernels' landmarks.

    The defaults are empirical. A lab's nightly search tries `backtest.CANDIDATES` against them.

    Attributes
    ----------
    learned_ : False if there were too few curves, so that a forecast is the curve's own continuation.
    n_curves_ : the number of curves that gave examples.
    relatives_, descriptors_, familiarity_ : the fitted feature encoders, and the novelty detector.
    members_ : the base regressors, fitted on all examples.
    shares_ : their stacking weights, shape (n_members,).
    band_ : the interval's model, or None if there was no second product to hold out.
    last_days_ : the day of each held-out product's last reading, sorted, shape (n_products,).
    longest_horizon_ : the largest h among the held-out examples.
    """

    n_trees: int = 40
    max_leaves: int = 2000
    kernel_width: float = 1.8
    penalty: float = 0.02
    random_state: int = 0

    def fit(self, curves: Sequence[Curve]) -> Self:
        curves = in_canonical_order([curve for curve in curves if curve.values.any()])
        self.learned_ = False
        self.band_: Band | None = None
        self.last_days_ = np.empty(0)
        self.longest_horizon_ = 0.0
        self.n_curves_ = 0
        if curves:
            trends = [trend(curve, origins_of(curve)) for curve in curves]
            examples = examples_of(curves, trends, self.random_state)
            self.n_curves_ = len(np.unique(examples.curve))
            if self.n_curves_ >= MIN_CURVES:
                self._learn(curves, trends, examples)
        return self

    def predict(self, curves: Sequence[Curve], days: ArrayLike) -> list[Prediction]:
        """A prediction for each curve from its last reading, on `days` of shape (n_days,)."""
        days = np.atleast_1d(np.asarray(days, dtype=float))
        if not np.all(days > 0):
            raise ValueError("A forecast can be made only for days after loading.")
        for curve in curves:
            if not len(curve.days):
                raise ValueError(f"{curve.code} has no reading after loading to forecast from.")
        batches = (curves[start : start + BATCH_SIZE] for start in range(0, len(curves), BATCH_SIZE))
        return [prediction for batch in batches for prediction in self._predict(batch, days)]

    def _learn(self, curves: Sequence[Curve], trends: Sequence[Trend], examples: Examples) -> None:
        """Fit the members on all examples; then the stacking weights and the interval, out of fold.

        The stacking weights are shrunk towards their prior. With n other products to learn from, the
        cross-validated weights get the credibility n / (n + PRIOR_PRODUCTS).
        """
        self.learned_ = True
        self.relatives_ = Relatives(curves, trends)
        self.descriptors_ = Descriptors(curves)
        self.familiarity_ = Familiarity(curves, trends)
        own = _own_features(examples.horizon, examples.trend)
        X = np.hstack([own, self._context_features(curves, trends)[examples.origin]])
        members = Members(own.shape[1], X.shape[1] - len(self.descriptors_.known), **self.get_params())
        target, weights = examples.target, examples.weights
        self.members_ = replace(members).fit(X, target, weights)
        self.shares_ = np.array(list(PRIOR_WEIGHTS.values()))
        n_products = examples.product.max() + 1
        if n_products > 1:
            predictions, tree_std = out_of_fold(members, X, target, weights, examples.product)
            credibility = (n_products - 1) / (n_products - 1 + PRIOR_PRODUCTS)
            self.shares_ += credibility * (stacking_weights(predictions, target, weights) - self.shares_)
            rise, covariates = self._combine(predictions, tree_std, examples.horizon, examples.trend)
            errors = (rise - examples.rise) / examples.trend.scale
            self.band_ = Band().fit(
                covariates, examples.trend.features, errors, examples.band_weights, n_products
            )
            self.last_days_ = examples.last_days
            self.longest_horizon_ = float(examples.horizon.max())

    def _context_features(self, curves: Sequence[Curve], trends: Sequence[Trend]) -> Floats:
        """Shape (n_origins of all curves, 6 + n_descriptors)."""
        relatives = [self.relatives_.transform(*pair) for pair in zip(curves, trends, strict=True)]
        descriptors = np.array([self.descriptors_.transform(curve) for curve in curves])
        n_origins = [len(trend.day) for trend in trends]
        return np.hstack([np.vstack(relatives), descriptors.repeat(n_origins, axis=0)]).round(DIGITS)

    def _combine(self, members: Floats, tree_std: Floats, h: Floats, now: Trend) -> tuple[Floats, Floats]:
        """The rise, shape (n_rows,), and the covariates of its error, (n_rows, 7).

        `members` holds the members' predictions, (n_rows, n_members). Their weighted mean is shrunk towards
        the baseline while the lab has few curves or this curve a short history, by the empirical factor

            credibility = (1 - (2 / n_curves)^2) * (1 - exp(-SPAN_RATE * span))

        The covariates are the rise, the spread among the trees, the spread among members 2 to 5, the noise
        and the slope, each over the scale; then h and the span, offset for their logarithms. The spreads are
        carried from y to the rise by the delta method.
        """
        credibility = (1 - ((MIN_CURVES - 1) / self.n_curves_) ** 2) * -np.expm1(-SPAN_RATE * now.span)
        y = np.clip(BASELINE + credibility * (members @ self.shares_ - BASELINE), 0, MAX_TARGET)
        rise, derivative = now.slope * h * np.sinh(y), now.slope * h * np.cosh(y)
        sizes = [rise, derivative * tree_std, derivative * members[:, 1:-1].std(axis=1), now.noise, now.slope]
        return rise, np.column_stack([*(sizes / now.scale), h + 0.1, 1 + now.span])

    def _predict(self, curves: Sequence[Curve], days: Floats) -> list[Prediction]:
        trends = [trend(curve, np.arange(len(curve.days))) for curve in curves]
        latest = [each[-1:] for each in trends]
        if self.learned_:
            unfamiliar = list(map(self.familiarity_.is_unfamiliar, curves, latest))
            rises = self._learned_rises(curves, latest, unfamiliar)
        else:
            unfamiliar, rises = [False] * len(curves), [continuation(HORIZONS, now) for now in latest]
        return [self._prediction(*each, days) for each in zip(curves, trends, rises, unfamiliar, strict=True)]

    def _learned_rises(
        self, curves: Sequence[Curve], latest: Sequence[Trend], unfamiliar: Sequence[bool]
    ) -> list[Floats]:
        """Each curve's rise and its limits, (3, n_horizons), from one evaluation of the model on all rows.

        Finished tests validate nothing for a curve that is unlike them.
        """
        rows = np.arange(len(curves)).repeat(len(HORIZONS))
        horizon, now = np.tile(HORIZONS, len(curves)), Trend.concatenate(latest)[rows]
        X = np.hstack([_own_features(horizon, now), self._context_features(curves, latest)[rows]])
        rise, covariates = self._combine(*self.members_.predict(X), horizon, now)
        half = now.scale * self.band_.half_width(covariates, now.features) if self.band_ else None
        rises = []
        for number, (one, is_unfamiliar) in enumerate(zip(latest, unfamiliar, strict=True)):
            own = rows == number
            n_validating = self._n_validating(one.day[0], HORIZONS) * (not is_unfamiliar)
            own_half = None if half is None else half[own]
            rises.append(extrapolated(HORIZONS, one, _monotone(rise[own]), own_half, n_validating))
        return rises

    def _prediction(
        self, curve: Curve, trend: Trend, rise: Floats, unfamiliar: bool, days: Floats
    ) -> Prediction:
        """One curve's prediction, from its rise and that rise's limits at HORIZONS."""
        today, ahead = float(curve.days[-1]), trend.level[-1] + rise
        ml, lower, upper = bounded(_interpolate(curve, trend, ahead, days), curve.bound)
        checked = min(today * np.exp(self.longest_horizon_), self.last_days_.max(initial=0))
        return Prediction(
            days,
            ml,
            np.minimum(lower, ml),
            np.maximum(upper, ml),
            learned=self.learned_,
            approximate=bool(self._n_validating(today, np.log([VALIDATED_AGE]))[0] < MIN_VALIDATING),
            checked_until_days=float(max(today, checked)),
            unfamiliar=unfamiliar,
        )

    def _n_validating(self, today: float, horizons: Floats) -> Floats:
        """How many held-out products were read nearly as far out as each horizon."""
        nearly = NEARLY * horizons
        read = len(self.last_days_) - self.last_days_.searchsorted(today * np.exp(nearly))
        return np.where(nearly <= self.longest_horizon_, read, 0.0)


def _own_features(horizon: Floats, now: Trend) -> Floats:
    """Shape (n_rows, 18): the horizon, the target that a power law would give, and the trend's features.

    A power law of exponent b rises (exp(b h) - 1) / (b h) times as much as the baseline. b h is clipped
    away from 0 / 0, and at 3, an empirical cap.
    """
    growth = np.clip(now.exponent * horizon, 1e-6, 3)
    return np.column_stack([horizon, np.arcsinh(np.expm1(growth) / growth), now.features]).round(DIGITS)


def _monotone(values: Floats) -> Floats:
    """A non-decreasing fit: the mean of the running maximum and of the reversed running minimum."""
    return (np.maximum.accumulate(values) + np.minimum.accumulate(values[::-1])[::-1]) / 2


def _interpolate(curve: Curve, trend: Trend, ahead: Floats, days: Floats) -> Floats:
    """The forecast and its two limits on `days`, shape (3, n_days), by monotone cubic interpolation (PCHIP).

    The knots in ln t are X0, the smoothed readings, and then `ahead`, of shape (3, n_horizons).
    """
    known, levels = curve.days, trend.level
    if curve.x0 is not None and known[0] > X0_DAY:
        known = np.append(X0_DAY, known)
        levels = np.append(unbounded(np.array(curve.x0), curve.bound), levels)
    past = np.log(known / known[-1])
    distinct = np.diff(past, append=0) > 1e-9
    today = ahead[:, :1]
    behind = np.minimum(_monotone(levels)[distinct], today[0]) + (today - today[0])
    knots = np.append(past[distinct], HORIZONS)
    spline = PchipInterpolator(knots, np.hstack([behind, ahead]), axis=1)
    return spline(np.clip(np.log(days / known[-1]), knots[0], knots[-1]))
