"""The default predictor: any measured property from any table of inputs, with a 90% band."""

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
from predictions.science.mixes.limits import FEWEST_MIXES
from predictions.science.mixes.validation import (
    Progress,
    folds_by_mix,
    held_out_mean,
    mix_numbers,
    silent,
)

BAND = 0.9
BAND_LEVELS = (0.5, (1 - BAND) / 2, (1 + BAND) / 2)
MOST_ROWS = 100_000
MOST_INPUTS = 200
# Real errors have heavier tails than the normal curve, however many mixes there are.
MOST_DEGREES_OF_FREEDOM = 8


class TooFewMixesError(ValueError):
    """Nothing can be learned and checked yet."""


class MixPredictor(RegressorMixin, BaseEstimator):
    """Learns from a DataFrame whose columns hold numbers or words, with gaps allowed.

    After `fit`, `held_out_` has each training row's prediction by a model that never saw its mix,
    `scores_` and `mean_scores_` the metrics of those and of always answering the mean, and `beats_mean_`
    is False while the data are too few, or too noisy, to tell the two apart.
    """

    columns_: list[str]

    def __init__(self, trees: int = 100, tree_share: float = 0.35, random_state: int = 0) -> None:
        self.trees = trees
        self.tree_share = tree_share
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None, progress: Progress = silent) -> Self:
        """`groups` names each row's mix. Without it, rows that differ only in age are one mix."""
        inputs = self._table(X, training=True)
        measured = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=float, input_name="y")
        check_consistent_length(inputs, measured)
        mixes = mix_numbers(inputs, groups)
        self.mix_count_ = len(np.unique(mixes))
        if self.mix_count_ < FEWEST_MIXES:
            raise TooFewMixesError(
                f"Results of at least {FEWEST_MIXES} different mixes are needed, "
                f"but there are only {self.mix_count_}, in {len(inputs)} sample(s)."
            )
        # Scatter grows with strength, and a square root also keeps every band above zero.
        self.takes_root_ = bool(measured.min() >= 0)
        values = self._to_model(measured)

        folds = folds_by_mix(mixes)
        centre, spread, remoteness = np.empty((3, len(values)))
        for done, (train, test) in enumerate(folds):
            progress(done / (len(folds) + 1), "Checking the default predictor on held-out mixes")
            blend = Blend(**self.get_params()).fit(inputs.iloc[train], values[train], mixes[train])
            centre[test], spread[test] = blend.predict_with_spread(inputs.iloc[test])
            remoteness[test] = blend.remoteness(inputs.iloc[test])
        progress(len(folds) / (len(folds) + 1), "Training the default predictor")
        self.blend_ = Blend(**self.get_params()).fit(inputs, values, mixes)

        self.usual_remoteness_ = float(np.quantile(remoteness, 0.95))
        # A fold whose training results were all alike claims no spread at all.
        self._calibrate(np.abs(values - centre) / np.where(spread > 1e-9, spread, values.std() or 1))
        self.held_out_spread_ = spread
        self.held_out_, by_mean = self._from_model(centre), held_out_mean(measured, folds)
        self.scores_ = metrics.scores(measured, self.held_out_)
        self.mean_scores_ = metrics.scores(measured, by_mean)
        self.beats_mean_ = _clearly_better(self.held_out_ - measured, by_mean - measured, mixes)
        return self

    def predict(self, X: Any) -> NDArray:
        inputs = self._table(X)
        return self._from_model(self.blend_.predict(inputs))

    def quantiles(self, X: Any, levels: ArrayLike) -> NDArray:
        """For each row, the values that one result stays under with these chances."""
        return self._quantiles(*self._distribution(X), levels)

    def held_out_quantiles(self, rows: ArrayLike, levels: ArrayLike) -> NDArray:
        """The same for these training rows, each by the model that never saw its mix."""
        at = np.asarray(rows, dtype=int)
        scale = self.stretch_ * self.held_out_spread_[at]
        return self._quantiles(self._to_model(self.held_out_[at]), scale, levels)

    def band(self, X: Any) -> pd.DataFrame:
        """`prediction`, `lower` and `upper`: nine in ten single results should fall between the last two."""
        return pd.DataFrame(self.quantiles(X, BAND_LEVELS), columns=["prediction", "lower", "upper"])

    def chance(self, X: Any, at_least: ArrayLike | None = None, at_most: ArrayLike | None = None) -> NDArray:
        """The chance that one result meets the limits, each of which is one number or one for each row."""
        centre, scale = self._distribution(X)

        def under(limit: ArrayLike) -> NDArray:
            return stdtr(self.freedom_, (self._to_model(limit) - centre) / scale)

        floor = 0 if self.takes_root_ else -np.inf
        too_low = 0 if at_least is None else np.where(np.greater(at_least, floor), under(at_least), 0)
        low_enough = 1 if at_most is None else np.where(np.less(at_most, floor), 0, under(at_most))
        return np.maximum(np.zeros(len(centre)) + low_enough - too_low, 0)

    def outside(self, X: Any) -> list[list[str]]:
        """For each row, the inputs that are out of the range seen, a new word, or a gap where none was."""
        inputs = self._table(X)
        return self.blend_.encoder_.outside(inputs)

    def unfamiliar(self, X: Any) -> NDArray:
        """Whether each row, taken whole, lies further from what was seen than held-out mixes usually did."""
        inputs = self._table(X)
        return self.blend_.remoteness(inputs) > self.usual_remoteness_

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
        """A DataFrame's columns are found by name: spare ones are ignored, and absent ones are gaps."""
        if not training:
            check_is_fitted(self, "blend_")
        if not isinstance(X, pd.DataFrame):
            values = validate_data(self, X, reset=training, ensure_all_finite="allow-nan")
            X = pd.DataFrame(values, columns=None if training else self.columns_)
        if not training:
            return X.rename(columns=str).reindex(columns=list(self.blend_.encoder_.inputs_))
        if not 0 < X.shape[1] <= MOST_INPUTS or len(X) > MOST_ROWS:
            raise ValueError(f"A table may have 1 to {MOST_INPUTS} inputs and up to {MOST_ROWS:,} rows.")
        if not len(X):
            raise TooFewMixesError("There are no results to learn from.")
        self.n_features_in_, self.columns_ = X.shape[1], [str(name) for name in X]
        return X.rename(columns=str)

    def _calibrate(self, misses: NDArray) -> None:
        """Stretch the model's own spread until the band holds the held-out results."""
        self.freedom_ = min(self.mix_count_ - 1, MOST_DEGREES_OF_FREEDOM)
        if self.mix_count_ >= 10:
            self.stretch_ = float(np.quantile(misses, BAND) / stdtrit(self.freedom_, (1 + BAND) / 2))
        else:  # Too few mixes to count one in ten.
            self.stretch_ = max(float(np.sqrt(np.mean(misses**2))), 1)

    def _distribution(self, X: Any) -> tuple[NDArray, NDArray]:
        inputs = self._table(X)
        centre, spread = self.blend_.predict_with_spread(inputs)
        return centre, np.maximum(self.stretch_ * spread, 1e-12)

    def _quantiles(self, centre: NDArray, scale: NDArray, levels: ArrayLike) -> NDArray:
        return self._from_model(centre[:, None] + scale[:, None] * stdtrit(self.freedom_, levels))

    def _to_model(self, measured: ArrayLike) -> NDArray:
        return np.sqrt(np.maximum(measured, 0)) if self.takes_root_ else np.asarray(measured)

    def _from_model(self, values: NDArray) -> NDArray:
        return np.maximum(values, 0) ** 2 if self.takes_root_ else values


def _clearly_better(errors: NDArray, rival_errors: NDArray, mixes: NDArray) -> bool:
    """A one-sided paired t-test at 10% on each mix's squared error."""
    gains = pd.Series(rival_errors**2 - errors**2).groupby(mixes).mean()
    return bool(gains.mean() > stdtrit(len(gains) - 1, 0.9) * gains.sem())
