"""Rounding as standards prescribe it. The built-in `round` goes to the even digit instead."""

from decimal import ROUND_CEILING, ROUND_HALF_UP, Decimal


def half_up(value: float, step: float = 0.1) -> float:
    return _to_step(value, step, ROUND_HALF_UP)


def up(value: float, step: float) -> float:
    return _to_step(value, step, ROUND_CEILING)


def _to_step(value: float, step: float, rounding: str) -> float:
    # Twelve digits drop the binary noise that would push 1.5000000000000002 up, or 2.3499999999999996 down.
    size = Decimal(str(step))
    return float((Decimal(f"{value:.12g}") / size).to_integral_value(rounding) * size)
