"""The default predictor: any measured property from any table of inputs, with a 90 % interval."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtr, stdtrit
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from predictions.science import metrics
from predictions.science.mixes.blend import Blend
from predictions.science.mixes.limits import MIN_MIXES
from predictions.science.mixes.validation import folds_by_mix, held_out_mean, mix_numbers
from specimens.progress import Progress, no_progress

COVERAGE = 0.9
BAND_LEVELS = (0.5, (1 - COVERAGE) / 2, (1 + COVERAGE) / 2)
MAX_ROWS = 100_000
MAX_INPUTS = 200
# Real errors have heavier tails than the normal curve, however many mixes there are. The cap is empirical.
MAX_DEGREES_OF_FREEDOM = 8
MIN_MIXES_FOR_QUANTILE = 10  # fewer cannot show which error one in ten exceeds
NOVELTY_QUANTILE = 0.95  # so that one ordinary new mix in twenty is called unfamiliar
CONFIDENCE = 0.9  # of the one-sided test that the model beats the mean


class TooFewMixesError(ValueError):
    """Nothing can be learned and checked yet."""


class MixPredictor(RegressorMixin, BaseEstimator):
    """Regression on a table of numbers and categories, which may have missing values.

    The predictive distribution of one result y is a scaled Student's t:

        sqrt(y) = mean(x) + c * std(x) * T

    `Blend` gives the mean and std, and c is calibrated on five folds that keep every mix whole. The square
    root is left out if any training result is negative. `predict` returns the median.

    Parameters
    ----------
    trees : the number of extra trees.
    tree_share : their weight against the Gaussian process. The default is empirical.
    random_state : seeds the trees and the choice of donor rows.

    Attributes
    ----------
    blend_ : the ensemble, fitted on all rows.
    takes_root_ : whether the target is transformed by the square root.
    stretch_, freedom_ : the calibration factor c, and the degrees of freedom of T.
    held_out_ : each training row's out-of-fold prediction, shape (n_rows,).
    held_out_spread_ : its uncalibrated standard deviation on the transformed scale, shape (n_rows,).
    usual_remoteness_ : the novelty threshold on the distance to the nearest training row.
    scores_, mean_scores_ : the out-of-fold metrics of the model, and of always predicting the mean.
    beats_mean_ : False while the data are too few, or too noisy, to tell those two apart.
    """

    columns_: list[str]

    def __init__(self, trees: int = 100, tree_share: float = 0.35, random_state: int = 0) -> None:
        self.trees = trees
        self.tree_share = tree_share
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: ArrayLike | None = None, progress: Progress = no_progress) -> Self:
        """X has shape (n_rows, n_inputs), and y and `groups` (n_rows,).

        `groups` names each row's mix. Without it, rows that differ only in age are one mix.
        """
        inputs = self._table(X, training=True)
        measured = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=float, input_name="y")
        check_consistent_length(inputs, measured)
        mixes = mix_numbers(inputs, groups)
        self.mix_count_ = len(np.unique(mixes))
        if self.mix_count_ < MIN_MIXES:
            raise TooFewMixesError(
                f"Results of at least {MIN_MIXES} different mixes are needed, "
                f"but there are only {self.mix_count_}, in {len(inputs)} sample(s)."
            )
        # The square root stabilises a variance that grows with strength, and keeps intervals above zero.
        self.takes_root_ = bool(measured.min() >= 0)
        values = self._transform(measured)

        folds = folds_by_mix(mixes)
        mean, std, distance = np.empty((3, len(values)))
        for done, (train, test) in enumerate(folds):
            progress(done / (len(folds) + 1), "Checking the default predictor on held-out mixes")
            blend = Blend(**self.get_params()).fit(inputs.iloc[train], values[train], mixes[train])
            mean[test], std[test] = blend.predict_with_std(inputs.iloc[test])
            distance[test] = blend.nearest_distance(inputs.iloc[test])
        progress(len(folds) / (len(folds) + 1), "Training the default predictor")
        self.blend_ = Blend(**self.get_params()).fit(inputs, values, mixes)

        self.usual_remoteness_ = float(np.quantile(distance, NOVELTY_QUANTILE))
        # A fold whose training results were all alike has no predictive variance.
        self._calibrate(np.abs(values - mean) / np.where(std > 1e-9, std, values.std() or 1))
        self.held_out_spread_ = std
        self.held_out_, baseline = self._inverse_transform(mean), held_out_mean(measured, folds)
        self.scores_ = metrics.scores(measured, self.held_out_)
        self.mean_scores_ = metrics.scores(measured, baseline)
        self.beats_mean_ = _significantly_better(self.held_out_ - measured, baseline - measured, mixes)
        return self

    def predict(self, X: Any) -> NDArray:
        inputs = self._table(X)
        return self._inverse_transform(self.blend_.predict(inputs))

    def quantiles(self, X: Any, levels: ArrayLike) -> NDArray:
        """The predictive distribution's quantiles, shape (n_rows, n_levels)."""
        return self._quantiles(*self._distribution(X), levels)

    def held_out_quantiles(self, rows: ArrayLike, levels: ArrayLike) -> NDArray:
        """The quantiles of these training rows, each by the fold that never saw its mix."""
        at = np.asarray(rows, dtype=int)
        scale = self.stretch_ * self.held_out_spread_[at]
        return self._quantiles(self._transform(self.held_out_[at]), scale, levels)

    def band(self, X: Any) -> pd.DataFrame:
        """The median as `prediction`, and the central 90 % prediction interval as `lower` and `upper`."""
        return pd.DataFrame(self.quantiles(X, BAND_LEVELS), columns=["prediction", "lower", "upper"])

    def chance(self, X: Any, at_least: ArrayLike | None = None, at_most: ArrayLike | None = None) -> NDArray:
        """P(at_least <= y <= at_most) for one result, shape (n_rows,). A limit is a scalar or (n_rows,)."""
        mean, scale = self._distribution(X)

        def cdf(limit: ArrayLike) -> NDArray:
            return stdtr(self.freedom_, (self._transform(limit) - mean) / scale)

        floor = 0 if self.takes_root_ else -np.inf
        too_low = 0 if at_least is None else np.where(np.greater(at_least, floor), cdf(at_least), 0)
        low_enough = 1 if at_most is None else np.where(np.less(at_most, floor), 0, cdf(at_most))
        return np.maximum(np.zeros(len(mean)) + low_enough - too_low, 0)

    def outside(self, X: Any) -> list[list[str]]:
        """For each row, the inputs that are out of range, an unseen category, or missing where none was."""
        inputs = self._table(X)
        return self.blend_.encoder_.outside(inputs)

    def unfamiliar(self, X: Any) -> NDArray:
        """Novelty detection: whether each row is further from the training rows than most held-out ones."""
        inputs = self._table(X)
        return self.blend_.nearest_distance(inputs) > self.usual_remoteness_

    def answers(self, X: Any) -> list[dict[str, Any]]:
        """`band`, `outside` and `unfamiliar` together, ready for JSON."""
        return self.band(X).assign(outside=self.outside(X), unfamiliar=self.unfamiliar(X)).to_dict("records")

    def summary(self) -> dict[str, Any]:
        """What was learned from and how well, ready for JSON."""
        return {
            "rows": len(self.held_out_),
            "mixes": self.mix_count_,
            "inputs": {name: known.seen() for name, known in self.blend_.encoder_.inputs_.items()},
            "settings": self.get_params(),
            "scores": self.scores_,
            "mean_scores": self.mean_scores_,
            "beats_mean": self.beats_mean_,
        }

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _table(self, X: Any, training: bool = False) -> pd.DataFrame:
        """A DataFrame's columns are found by name: spare ones are ignored, and absent ones are missing."""
        if not training:
            check_is_fitted(self, "blend_")
        if not isinstance(X, pd.DataFrame):
            values = validate_data(self, X, reset=training, ensure_all_finite="allow-nan")
            X = pd.DataFrame(values, columns=None if training else self.columns_)
        if not training:
            return X.rename(columns=str).reindex(columns=list(self.blend_.encoder_.inputs_))
        if not 0 < X.shape[1] <= MAX_INPUTS or len(X) > MAX_ROWS:
            raise ValueError(f"A table may have 1 to {MAX_INPUTS} inputs and up to {MAX_ROWS:,} rows.")
        if not len(X):
            raise TooFewMixesError("There are no results to learn from.")
        self.n_features_in_, self.columns_ = X.shape[1], [str(name) for name in X]
        return X.rename(columns=str)

    def _calibrate(self, scores: NDArray) -> None:
        """Set c from the out-of-fold scores |error| / std, in the manner of cross-conformal prediction.

        c makes the COVERAGE quantile of c |T| equal that of the scores. With few mixes it is their root mean
        square instead, and at least 1.
        """
        self.freedom_ = min(self.mix_count_ - 1, MAX_DEGREES_OF_FREEDOM)
        if self.mix_count_ >= MIN_MIXES_FOR_QUANTILE:
            self.stretch_ = float(np.quantile(scores, COVERAGE) / stdtrit(self.freedom_, (1 + COVERAGE) / 2))
        else:
            self.stretch_ = max(float(np.sqrt(np.mean(scores**2))), 1)

    def _distribution(self, X: Any) -> tuple[NDArray, NDArray]:
        """The location and the calibrated scale of each row's t distribution."""
        inputs = self._table(X)
        mean, std = self.blend_.predict_with_std(inputs)
        return mean, np.maximum(self.stretch_ * std, 1e-12)

    def _quantiles(self, mean: NDArray, scale: NDArray, levels: ArrayLike) -> NDArray:
        return self._inverse_transform(mean[:, None] + scale[:, None] * stdtrit(self.freedom_, levels))

    def _transform(self, measured: ArrayLike) -> NDArray:
        return np.sqrt(np.maximum(measured, 0)) if self.takes_root_ else np.asarray(measured)

    def _inverse_transform(self, values: NDArray) -> NDArray:
        return np.maximum(values, 0) ** 2 if self.takes_root_ else values


def _significantly_better(errors: NDArray, baseline_errors: NDArray, mixes: NDArray) -> bool:
    """A one-sided paired t-test on each mix's mean squared error."""
    differences = pd.Series(baseline_errors**2 - errors**2).groupby(mixes).mean()
    return bool(differences.mean() > stdtrit(len(differences) - 1, CONFIDENCE) * differences.sem())
