"""Pull-off strength of a coating by EN 1542 and ASTM D4541 or D7234."""

import math
from dataclasses import dataclass

from specimens.standards.loading_rates import rate_flag
from specimens.standards.loads import circle_area_mm2


@dataclass(frozen=True)
class Rules:
    """EN 1542's by default. ASTM D4541 has no fixed rate."""

    rate_mpa_s: float | None = 0.05
    rate_tolerance_mpa_s: float = 0.01
    max_seconds: float | None = 100
    max_glue_pct: float = 25


@dataclass(frozen=True)
class Pull:
    """The percentages are of the broken area; all zero means that the failure mode was not recorded."""

    force_n: float
    diameter_mm: float = 50
    substrate_pct: float = 0
    interface_pct: float = 0
    coating_pct: float = 0
    glue_pct: float = 0
    rate_mpa_s: float | None = None

    def __post_init__(self) -> None:
        if not (0 <= self.force_n < math.inf and 0 < self.diameter_mm < math.inf):
            raise ValueError("The force cannot be negative, and the disc's diameter must be above zero.")
        total_pct = sum(self.areas_pct.values())
        if min(self.areas_pct.values()) < 0 or (total_pct and not abs(total_pct - 100) <= 1):
            raise ValueError(
                f"The failure modes must share 100 % of the area; they add up to {total_pct:g} %."
            )

    @property
    def areas_pct(self) -> dict[str, float]:
        # Glue comes first so that it wins a tie for the main mode.
        return {
            "glue": self.glue_pct,
            "substrate": self.substrate_pct,
            "interface": self.interface_pct,
            "coating": self.coating_pct,
        }

    @property
    def mode(self) -> str | None:
        """Where most of the area failed."""
        mode, pct = max(self.areas_pct.items(), key=lambda area: area[1])
        return mode if pct else None

    @property
    def mpa(self) -> float:
        """The pull-off strength, 4F / (πD²)."""
        return self.force_n / circle_area_mm2(self.diameter_mm)

    @property
    def is_lower_bound(self) -> bool:
        """Where the substrate failed, the bond is at least this strong."""
        return self.mode == "substrate"

    def glue_failed(self, rules: Rules) -> bool:
        return self.glue_pct > rules.max_glue_pct

    def flags(self, rules: Rules) -> list[str]:
        flags = [] if self.mode else ["The failure mode was not recorded."]
        if not (rate := self.rate_mpa_s):
            return flags
        if off_rate := rate_flag(rate, rules.rate_mpa_s, rules.rate_tolerance_mpa_s):
            flags.append(off_rate)
        if rules.max_seconds and (seconds := self.mpa / rate) > rules.max_seconds:
            flags.append(f"The pull took {seconds:.0f} s, more than {rules.max_seconds:g} s.")
        return flags
