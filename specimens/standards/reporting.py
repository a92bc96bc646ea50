"""A result as its method says to report it."""

import numpy as np

from specimens.standards.rounding import half_up


def reported(value: float, step: float | None, lower_bound: bool = False) -> str:
    """With as many decimals as the step has, so that 6 MPa reads 6.0. Without a step, to six digits."""
    if step:
        decimals = len(np.format_float_positional(step).partition(".")[2])
        text = f"{half_up(value, step):z.{decimals}f}"
    else:
        text = np.format_float_positional(float(f"{value:z.6g}"), trim="-")
    return f"≥ {text}" if lower_bound else text
