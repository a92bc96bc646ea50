"""What a strength class says of one sample.

A class is a fractile of many samples, so one sample below it proves nothing until it is below the limit for
a single result. Between the two, the rules in `conformity` decide, from this sample and its neighbours.
"""

from collections.abc import Callable

from specimens.standards.verdicts import Outcome, Verdict


def judge_sample(
    judge_mean: Callable[[float], Verdict], fck_mpa: float, fails_below_mpa: float
) -> tuple[Outcome, tuple[str, ...]]:
    """Return the outcome and its reasons. `judge_mean` holds the sample's mean against a lower limit."""
    by_class, by_single = judge_mean(fck_mpa), judge_mean(fails_below_mpa)
    if not by_class.outcome.misses_limit:
        return by_class.outcome, by_class.reasons
    if by_single.outcome.misses_limit or by_single.outcome is Outcome.NONE:
        return by_single.outcome, by_single.reasons
    between = (
        f"The mean is below {fck_mpa:g} MPa, but not below {fails_below_mpa:g} MPa. "
        "Whether the concrete conforms depends on the samples taken before and after this one."
    )
    return Outcome.NONE, (between,)
