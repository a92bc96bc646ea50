"""Whether a specimen was loaded at the rate that its method prescribes."""


def rate_flag(rate_mpa_s: float | None, prescribed_mpa_s: float | None, tolerance_mpa_s: float) -> str:
    """Say that the rate is outside the method's range. Empty if it is inside, or if either is not given."""
    if rate_mpa_s and prescribed_mpa_s and round(abs(rate_mpa_s - prescribed_mpa_s), 9) > tolerance_mpa_s:
        return f"Loaded at {rate_mpa_s:g} MPa/s, outside {prescribed_mpa_s:g} ± {tolerance_mpa_s:g}."
    return ""
