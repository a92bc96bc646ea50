"""How much more one group of specimens deforms than another."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, log, sqrt
from statistics import fmean, variance

CONFIDENCE = 0.9


@dataclass(frozen=True)
class Ratio:
    value: float
    lower: float | None = None
    upper: float | None = None


def ratio_of_geometric_means(first: Sequence[float], second: Sequence[float]) -> Ratio:
    """The first over the second, with Welch's interval on the logarithms. All values are above zero.

    There is no interval unless each group has two values, and one of them some scatter.
    """
    from scipy.special import stdtrit  # Here, since few of the web process's pages need SciPy.

    logs = [[log(value) for value in values] for values in (first, second)]
    difference = fmean(logs[0]) - fmean(logs[1])
    if min(map(len, logs)) < 2 or all(len(set(one)) == 1 for one in logs):
        return Ratio(exp(difference))
    variances = [variance(one) / len(one) for one in logs]  # of each mean
    # The Welch–Satterthwaite equation.
    freedom = sum(variances) ** 2 / sum(v**2 / (len(one) - 1) for v, one in zip(variances, logs, strict=True))
    margin = float(stdtrit(freedom, (1 + CONFIDENCE) / 2)) * sqrt(sum(variances))
    return Ratio(exp(difference), exp(difference - margin), exp(difference + margin))
