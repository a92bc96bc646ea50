"""What cross-validation shows about one group of like mixes: its errors, and how wide its band must be."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

COVERAGE = 0.9
UPPER_LEVEL = (1 + COVERAGE) / 2
# Real errors have heavier tails than the normal curve, however many mixes there are. The cap is empirical.
MAX_DEGREES_OF_FREEDOM = 8
# What half a band usually needs, in predictive standard deviations, and how many mixes that belief is worth.
# Both are empirical.
PRIOR_HALF_WIDTH, PRIOR_MIXES = 2, 20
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
    """Set from the scores |error| / std, in the manner of cross-conformal prediction.

    Half the band is the geometric mean of two estimates: the scores' COVERAGE quantile, and the quantile of
    a normal curve with their mean. A few mixes show either only roughly, so it is shrunk towards the prior.

    Attributes
    ----------
    stretch, freedom : the factor c, and the degrees of freedom of T, in mean + c * std * T.
    usual_remoteness : the novelty threshold on the distance to the nearest training row.
    """

    def __init__(self, held_out: HeldOut, values: NDArray, mix_count: int) -> None:
        # A fold whose training results were all alike has no predictive variance.
        scores = np.abs(values - held_out.mean) / np.where(
            held_out.std > 1e-9, held_out.std, values.std() or 1
        )
        if_normal = scores.mean() * np.sqrt(np.pi / 2) * ndtri(UPPER_LEVEL)
        observed = np.sqrt(np.quantile(scores, COVERAGE) * if_normal)
        weight = mix_count / (mix_count + PRIOR_MIXES)
        half_width = observed**weight * PRIOR_HALF_WIDTH ** (1 - weight)
        self.freedom = min(mix_count - 1, MAX_DEGREES_OF_FREEDOM)
        self.stretch = float(half_width / stdtrit(self.freedom, UPPER_LEVEL))
        self.usual_remoteness = float(np.quantile(held_out.distance, NOVELTY_QUANTILE))


def significantly_better(errors: NDArray, baseline_errors: NDArray, mixes: NDArray) -> bool:
    """A one-sided paired t-test on each mix's mean squared error."""
    differences = pd.Series(baseline_errors**2 - errors**2).groupby(mixes).mean()
    return bool(differences.mean() > stdtrit(len(differences) - 1, CONFIDENCE) * differences.sem())
