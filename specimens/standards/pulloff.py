"""Pull-off strength of a coating by EN 1542 and ASTM D4541 or D7234."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from specimens.standards import verdicts
from specimens.standards.loads import circle_area_mm2


@dataclass(frozen=True)
class Rules:
    """EN 1542's by default. ASTM D4541 plans three pulls, and has no fixed rate."""

    planned_pulls: int = 5
    min_valid_pulls: int = 3
    step_mpa: float = 0.1
    rate_mpa_s: float | None = 0.05
    rate_tolerance_mpa_s: float = 0.01
    max_seconds: float | None = 100
    max_glue_pct: float = 25


DEFAULT_RULES = Rules()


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
    voided: bool = False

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
        return strength_mpa(self.force_n, self.diameter_mm)

    def is_valid(self, rules: Rules = DEFAULT_RULES) -> bool:
        return not self.voided and self.glue_pct <= rules.max_glue_pct


@dataclass(frozen=True)
class FieldResult:
    """`valid` has an entry for each pull, since a void one stays listed."""

    valid: tuple[bool, ...]
    summary: verdicts.Summary | None
    verdict: verdicts.Verdict
    lower_bound: bool
    flags: tuple[str, ...]


def strength_mpa(force_n: float, diameter_mm: float) -> float:
    return force_n / circle_area_mm2(diameter_mm)


def evaluate(
    pulls: Sequence[Pull],
    min_mean_mpa: float | None = None,
    min_single_mpa: float | None = None,
    rules: Rules = DEFAULT_RULES,
) -> FieldResult:
    """The result of one test field, from its valid pulls."""
    valid = [pull for pull in pulls if pull.is_valid(rules)]
    strengths = [pull.mpa for pull in valid]
    flags = [flag for number, pull in enumerate(pulls, 1) for flag in _flags(number, pull, rules)]
    if len(pulls) < rules.planned_pulls:
        flags.append(f"Pulls made: {len(pulls)} of the {rules.planned_pulls} that the method asks for.")
    lower_bound = any(pull.mode == "substrate" for pull in valid)
    if lower_bound:
        flags.append("Where the substrate failed, the bond is at least as strong as the result.")
    verdict = verdicts.judge(
        strengths,
        min_mean=min_mean_mpa,
        min_single=min_single_mpa,
        min_count=rules.min_valid_pulls,
        step=rules.step_mpa,
    )
    summary = verdicts.summarise(strengths, max_range_pct=None)
    return FieldResult(
        tuple(pull.is_valid(rules) for pull in pulls), summary, verdict, lower_bound, tuple(flags)
    )


def _flags(number: int, pull: Pull, rules: Rules) -> list[str]:
    if not pull.is_valid(rules):
        return [f"Pull {number} is void" + ("." if pull.voided else ": the glue failed.")]
    if not pull.rate_mpa_s:
        return []
    flags = []
    if rules.rate_mpa_s and round(abs(pull.rate_mpa_s - rules.rate_mpa_s), 9) > rules.rate_tolerance_mpa_s:
        flags.append(
            f"Pull {number} was loaded at {pull.rate_mpa_s:g} MPa/s, "
            f"outside {rules.rate_mpa_s:g} ± {rules.rate_tolerance_mpa_s:g}."
        )
    if rules.max_seconds and (seconds := pull.mpa / pull.rate_mpa_s) > rules.max_seconds:
        flags.append(f"Pull {number} took {seconds:.0f} s, more than {rules.max_seconds:g} s.")
    return flags
