"""What cross-validation shows about one group of like mixes: its errors, and how wide its band must be."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtrit

COVERAGE = 0.9
UPPER_LEVEL = (1 + COVERAGE) / 2
# Real errors have heavier tails than the normal curve, however many mixes there are. The cap is empirical.
MAX_DEGREES_OF_FREEDOM = 8
# What half a band usually needs, in predictive standard deviations and in held-out RMSEs, and how many mixes
# that belief is worth. All are empirical.
PRIOR_STDS, PRIOR_RMSES, PRIOR_MIXES = 2, 1.8, 20
NOVELTY_QUANTILE = 0.95  # so that one ordinary new mix in twenty is called unfamiliar
CONFIDENCE = 0.9  # of the one-sided test that the model beats the mean


class HeldOut(NamedTuple):
    """Each row by the fold that never saw its mix; all of shape (n_rows,), on the transformed scale."""

    mean: NDArray
    std: NDArray
    distance: NDArray  # from the nearest training row

    def of(self, rows: NDArray) -> "HeldOut":
        return HeldOut(*(field[rows] for field in self))


class Calibration:
    """Turns a predictive standard deviation into the scale of a t distribution.

    Half the band is q * std, where q is the COVERAGE quantile of the held-out |error| / std, as in
    cross-conformal prediction. A few mixes show that quantile only roughly, so it is shrunk towards the mean
    of two priors: PRIOR_STDS * std, and PRIOR_RMSES * the held-out RMSE.

    Attributes
    ----------
    slope, intercept : the scale, as a linear function of std.
    freedom : the degrees of freedom.
    usual_remoteness : the novelty threshold on the distance to the nearest training row.
    """

    def __init__(self, held_out: HeldOut, values: NDArray, mix_count: int) -> None:
        errors = np.abs(values - held_out.mean)
        # A fold whose training results were all alike has no predictive variance.
        scores = errors / np.where(held_out.std > 1e-9, held_out.std, values.std() or 1)
        weight = mix_count / (mix_count + PRIOR_MIXES)
        self.freedom = min(mix_count - 1, MAX_DEGREES_OF_FREEDOM)
        t = stdtrit(self.freedom, UPPER_LEVEL)
        self.slope = float((weight * np.quantile(scores, COVERAGE) + (1 - weight) * PRIOR_STDS / 2) / t)
        self.intercept = float((1 - weight) * PRIOR_RMSES * np.sqrt(np.mean(errors**2)) / 2 / t)
        self.usual_remoteness = float(np.quantile(held_out.distance, NOVELTY_QUANTILE))

    def scale(self, std: NDArray) -> NDArray:
        return self.slope * std + self.intercept


def significantly_better(errors: NDArray, baseline_errors: NDArray, mixes: NDArray) -> bool:
    """A one-sided paired t-test on each mix's mean squared error."""
    differences = pd.Series(baseline_errors**2 - errors**2).groupby(mixes).mean()
    return bool(differences.mean() > stdtrit(len(differences) - 1, CONFIDENCE) * differences.sem())
