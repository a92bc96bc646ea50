"""A result as its method says to report it."""

from collections.abc import Iterable, Sequence
from statistics import fmean

import numpy as np

from specimens.standards.rounding import half_up


def reported(value: float, step: float | None, lower_bound: bool = False) -> str:
    """With as many decimals as the step has, so that 6 MPa reads 6.0. Without a step, to six digits."""
    if step:
        text = f"{half_up(value, step):z.{_decimals(step)}f}"
    else:
        text = np.format_float_positional(float(f"{value:z.6g}"), trim="-")
    return f"≥ {text}" if lower_bound else text


def finer_step(values: Iterable[float]) -> float:
    """One digit more than the values have. Their mean is rounded to it where no step is prescribed."""
    return float(f"1e-{1 + max((_decimals(float(f'{value:.6g}')) for value in values), default=0)}")


def reported_mean(values: Sequence[float], step: float | None, lower_bound: bool = False) -> str:
    return reported(half_up(fmean(values), step or finer_step(values)), step, lower_bound)


def _decimals(number: float) -> int:
    return len(np.format_float_positional(number).partition(".")[2])
