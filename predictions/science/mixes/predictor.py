"""The default predictor: any measured property from any table of inputs, with a 90 % interval."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtr, stdtrit
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from predictions.science import metrics
from predictions.science.mixes.blend import Blend
from predictions.science.mixes.calibration import UPPER_LEVEL
from predictions.science.mixes.encoding import Encoder
from predictions.science.mixes.groups import Group, Training, fit_groups
from predictions.science.mixes.likeness import STRAY, Difference, Likeness
from predictions.science.mixes.limits import MIN_MIXES
from predictions.science.mixes.recipes import Ingredients
from predictions.science.mixes.validation import mix_numbers
from specimens.progress import Progress, no_progress

BAND_LEVELS = (0.5, 1 - UPPER_LEVEL, UPPER_LEVEL)
MAX_ROWS = 100_000
MAX_INPUTS = 200


class TooFewMixesError(ValueError):
    """Nothing can be learned and checked yet."""


class Refusal(NamedTuple):
    """Why a row's figures are only a guess: it is unlike the mixes learned from, or they teach little."""

    difference: Difference | None


class MixPredictor(RegressorMixin, BaseEstimator):
    """Regression on a table of numbers and categories, which may have missing values.

    Each group of like mixes has its own model. The predictive distribution of one result y is a scaled
    Student's t:

        sqrt(y) = mean(x) + scale(std(x)) * T

    `Blend` gives the mean and std, and `Calibration` the scale, from five folds that keep every mix whole.
    The square root is left out if any training result is negative. `predict` returns the median. Every row
    gets figures, from the nearest group; `refusals` says which of them should not be used.

    Parameters
    ----------
    trees : the number of extra trees.
    tree_share : their weight against the Gaussian process. The default is empirical.
    random_state : seeds the trees and the choice of donor rows.

    Attributes
    ----------
    likeness_ : sorts rows into the groups.
    groups_, blends_ : what is known of each group, and the ensembles that answer for them.
    seen_ : each input's range or categories.
    takes_root_ : whether the target is transformed by the square root.
    held_out_ : each training row's out-of-fold prediction, shape (n_rows,); NaN for a stray.
    held_out_spread_ : its uncalibrated standard deviation on the transformed scale, shape (n_rows,).
    beats_mean_ : False while no group's data can tell the model from always predicting their mean.
    scores_, mean_scores_ : the out-of-fold metrics of those two, over the groups that beat it if any does.
    """

    columns_: list[str]

    def __init__(self, trees: int = 100, tree_share: float = 0.35, random_state: int = 0) -> None:
        self.trees = trees
        self.tree_share = tree_share
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any,
        groups: ArrayLike | None = None,
        progress: Progress = no_progress,
        ingredients: Ingredients | None = None,
    ) -> Self:
        """X has shape (n_rows, n_inputs), and y and `groups` (n_rows,).

        `groups` names each row's mix. Without it, rows that differ only in age are one mix. Without
        `ingredients`, all mixes are of one kind.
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
        self.seen_ = {name: known.seen() for name, known in Encoder().fit(inputs).inputs_.items()}
        inputs = inputs[list(self.seen_)]
        filled = {name: part for name, part in (ingredients or {}).items() if name in self.seen_}
        self.likeness_ = Likeness().fit(inputs, mixes, filled)
        # The square root stabilises a variance that grows with strength, and keeps intervals above zero.
        self.takes_root_ = bool(measured.min() >= 0)
        training = Training(inputs, measured, self._transform(measured), mixes, self._inverse_transform)
        self.groups_, self.blends_, held_out, baseline = fit_groups(
            training, self.likeness_, self.get_params(), progress
        )

        self.held_out_, self.held_out_spread_ = self._inverse_transform(held_out.mean), held_out.std
        useful = [number for number, group in enumerate(self.groups_) if group.beats_mean]
        self.beats_mean_ = bool(useful)
        scored = np.isin(self.likeness_.groups_, useful or range(len(self.groups_)))
        self.scores_ = metrics.scores(measured[scored], self.held_out_[scored])
        self.mean_scores_ = metrics.scores(measured[scored], baseline[scored])
        self.stray_count_ = len({*mixes} - {*mixes[self.likeness_.groups_ != STRAY]})
        return self

    def predict(self, X: Any) -> NDArray:
        mean = np.empty(len(inputs := self._table(X)))
        for rows, part, _, blend, _ in self._by_group(inputs):
            mean[rows] = blend.predict(part)
        return self._inverse_transform(mean)

    def at_two_ages(self, X: Any, age: str) -> tuple[float, float] | None:
        """Two points of one mix's curve, from two rows. None if the mix is refused or an age is new."""
        [(_, part, _, blend, _)] = self._by_group(self._table(X))
        if not self.answered(X).all() or any(age in names for names in blend.encoder_.outside(part)):
            return None
        earlier, later = self._inverse_transform(blend.predict_smooth(part)).tolist()
        return (earlier, later) if age in blend.encoder_.inputs_ else None

    def quantiles(self, X: Any, levels: ArrayLike) -> NDArray:
        """The predictive distribution's quantiles, shape (n_rows, n_levels)."""
        return self._quantiles(*self._distribution(X), levels)

    def held_out_quantiles(self, rows: ArrayLike, levels: ArrayLike) -> NDArray:
        """The quantiles of these training rows, each by the fold that never saw its mix. NaN for a stray."""
        at = np.asarray(rows, dtype=int)
        fits = [self.groups_[number].calibration for number in self.likeness_.groups_[at]]
        scale = np.array([one.scale(std) for one, std in zip(fits, self.held_out_spread_[at], strict=True)])
        freedom = np.array([one.freedom for one in fits])
        return self._quantiles(self._transform(self.held_out_[at]), scale, freedom, levels)

    def refusals(self, X: Any) -> list[Refusal | None]:
        numbers, differences = self.likeness_.match(self._table(X))
        return [
            Refusal(difference) if difference or not self.groups_[number].beats_mean else None
            for number, difference in zip(numbers, differences, strict=True)
        ]

    def like_rows(self, X: Any) -> NDArray:
        """The positions of the training rows that are in the nearest group of any of these rows."""
        numbers, _ = self.likeness_.match(self._table(X))
        return np.flatnonzero(np.isin(self.likeness_.groups_, numbers))

    def answered(self, X: Any) -> NDArray:
        return np.array([refusal is None for refusal in self.refusals(X)], dtype=bool)

    def band(self, X: Any) -> pd.DataFrame:
        """The median as `prediction`, and the central 90 % prediction interval as `lower` and `upper`."""
        return pd.DataFrame(self.quantiles(X, BAND_LEVELS), columns=["prediction", "lower", "upper"])

    def chance(self, X: Any, at_least: ArrayLike | None = None, at_most: ArrayLike | None = None) -> NDArray:
        """P(at_least <= y <= at_most) for one result, shape (n_rows,). A limit is a scalar or (n_rows,)."""
        mean, scale, freedom = self._distribution(X)

        def cdf(limit: ArrayLike) -> NDArray:
            return stdtr(freedom, (self._transform(limit) - mean) / scale)

        floor = 0 if self.takes_root_ else -np.inf
        too_low = 0 if at_least is None else np.where(np.greater(at_least, floor), cdf(at_least), 0)
        low_enough = 1 if at_most is None else np.where(np.less(at_most, floor), 0, cdf(at_most))
        return np.maximum(np.zeros(len(mean)) + low_enough - too_low, 0)

    def outside(self, X: Any) -> list[list[str]]:
        """For each row, the inputs that are out of range, an unseen category, or missing where none was."""
        found: dict[int, list[str]] = {}
        for rows, part, _, blend, _ in self._by_group(self._table(X)):
            found |= zip(rows, blend.encoder_.outside(part), strict=True)
        return [found[row] for row in sorted(found)]

    def unfamiliar(self, X: Any) -> NDArray:
        """Novelty detection: whether each row is further from the training rows than most held-out ones."""
        found = np.empty(len(inputs := self._table(X)), dtype=bool)
        for rows, part, group, blend, _ in self._by_group(inputs):
            found[rows] = blend.nearest_distance(part) > group.calibration.usual_remoteness
        return found

    def answers(self, X: Any) -> list[dict[str, Any]]:
        """`band`, `outside` and `unfamiliar` together, ready for JSON."""
        return self.band(X).assign(outside=self.outside(X), unfamiliar=self.unfamiliar(X)).to_dict("records")

    def summary(self) -> dict[str, Any]:
        """What was learned from and how well, ready for JSON."""
        return {
            "rows": len(self.held_out_),
            "mixes": self.mix_count_,
            "inputs": self.seen_,
            "settings": self.get_params(),
            "scores": self.scores_,
            "mean_scores": self.mean_scores_,
            "beats_mean": self.beats_mean_,
            "groups": [group.summary() for group in self.groups_],
            "strays": self.stray_count_,
        }

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _table(self, X: Any, training: bool = False) -> pd.DataFrame:
        """A DataFrame's columns are found by name: spare ones are ignored, and absent ones are missing."""
        if not training:
            check_is_fitted(self, "blends_")
        if not isinstance(X, pd.DataFrame):
            values = validate_data(self, X, reset=training, ensure_all_finite="allow-nan")
            X = pd.DataFrame(values, columns=None if training else self.columns_)
        if not training:
            return X.rename(columns=str).reindex(columns=list(self.seen_))
        if not 0 < X.shape[1] <= MAX_INPUTS or len(X) > MAX_ROWS:
            raise ValueError(f"A table may have 1 to {MAX_INPUTS} inputs and up to {MAX_ROWS:,} rows.")
        if not len(X):
            raise TooFewMixesError("There are no results to learn from.")
        self.n_features_in_, self.columns_ = X.shape[1], [str(name) for name in X]
        return X.rename(columns=str)

    def _by_group(
        self, inputs: pd.DataFrame
    ) -> Iterator[tuple[NDArray, pd.DataFrame, Group, Blend, NDArray]]:
        """For each group: the positions of its rows, their inputs, its models, and which rows are unlike."""
        numbers, differences = self.likeness_.match(inputs)
        unlike = np.array([one is not None for one in differences])
        features = self.likeness_.recipes_.within_families(inputs)
        for number in np.unique(numbers):
            rows, group = np.flatnonzero(numbers == number), self.groups_[number]
            yield rows, features.iloc[rows], group, self.blends_[group.blend], unlike[rows]

    def _distribution(self, X: Any) -> tuple[NDArray, NDArray, NDArray]:
        """The location, the calibrated scale and the degrees of freedom of each row's t distribution."""
        mean, scale, freedom = np.empty((3, len(inputs := self._table(X))))
        for rows, part, group, blend, unlike in self._by_group(inputs):
            mean[rows], std = blend.predict_with_std(part)
            # A guess is no surer than the scatter of all the results behind it.
            scale[rows] = np.maximum(group.calibration.scale(std), np.where(unlike, blend.scale_, 0))
            freedom[rows] = group.calibration.freedom
        return mean, np.maximum(scale, 1e-12), freedom

    def _quantiles(self, mean: NDArray, scale: NDArray, freedom: NDArray, levels: ArrayLike) -> NDArray:
        return self._inverse_transform(mean[:, None] + scale[:, None] * stdtrit(freedom[:, None], levels))

    def _transform(self, measured: ArrayLike) -> NDArray:
        return np.sqrt(np.maximum(measured, 0)) if self.takes_root_ else np.asarray(measured)

    def _inverse_transform(self, values: NDArray) -> NDArray:
        return np.maximum(values, 0) ** 2 if self.takes_root_ else values
