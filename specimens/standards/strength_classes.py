"""The strength that a concrete is ordered with: a class of EN 206, or the f′c of ACI 318."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

USUAL_AGE_DAYS = 28.0
MPA_PER_PSI = 0.00689476
STRENGTHS_MPA = (2, 250)
CUBE_OVER_CYLINDER = (1.05, 1.35)  # From LC80/88 to C6/8. Anything else is a slip, such as C30/73.
SLENDERNESS = (1.75, 2.25)  # A cylinder's height over its diameter, after grinding or capping.
LONGEST_OVER_SHORTEST = 1.15  # Of a cube's sides.
USUAL_CLASSES = ("C12/15", "C16/20", "C20/25", "C25/30", "C30/37", "C35/45", "C40/50", "C45/55", "C50/60")
HOW_TO_WRITE = "Write a class such as C30/37 or f′c 30 MPa. For an age other than 28 days: C30/37 at 56 d."

_NUMBER = r"\d{1,5}(?:\.\d{1,2})?"
_CLASS = re.compile(
    rf"""(?: (?P<prefix>L?C) (?P<cylinder>\d{{1,3}}) / (?P<cube>\d{{1,3}})
           | (?P<symbol>F['′’]?C['′’]?=?)? (?P<specified>{_NUMBER}) (?P<unit>MPA|PSI)? )
         (?: (?:AT|@) (?P<age>\d{{1,3}}) (?:D|DAYS?)? )?""",
    re.VERBOSE | re.ASCII,
)


class Shape(StrEnum):
    CUBE = "cubes"
    CYLINDER = "cylinders"


@dataclass(frozen=True)
class StrengthClass:
    name: str
    """Without its age: C30/37, or f′c 30 MPa."""
    cylinder_mpa: float
    cube_mpa: float | None
    """None for an f′c, which is defined on cylinders alone."""
    age_days: float = USUAL_AGE_DAYS

    def __str__(self) -> str:
        return self.name if self.age_days == USUAL_AGE_DAYS else f"{self.name} at {self.age_days:g} d"

    @property
    def is_aci(self) -> bool:
        return self.cube_mpa is None

    def fck_mpa(self, *, on_cylinders: bool) -> float | None:
        return self.cylinder_mpa if on_cylinders else self.cube_mpa

    def fck_on(self, shape: Shape | None) -> float | None:
        return self.fck_mpa(on_cylinders=shape is Shape.CYLINDER) if shape else None


@lru_cache(256)
def parse(text: str) -> StrengthClass:
    """Read a class, whatever its capitals and spaces. Raise ValueError if it is none."""
    found = _CLASS.fullmatch("".join(text.upper().split()))
    # A bare number could be meant for cubes or for cylinders.
    if not found or not (found["prefix"] or found["symbol"] or found["unit"]):
        raise ValueError(HOW_TO_WRITE)
    age_days = float(found["age"] or USUAL_AGE_DAYS)
    if not age_days:
        raise ValueError("A class's age is one day or more.")
    read = _of_en_206(found, age_days) if found["prefix"] else _of_aci_318(found, age_days)
    if not STRENGTHS_MPA[0] <= read.cylinder_mpa <= STRENGTHS_MPA[1]:
        raise ValueError(f"No concrete is ordered as {read.name}. Check the number and its unit.")
    return read


def _of_en_206(found: re.Match[str], age_days: float) -> StrengthClass:
    cylinder, cube = int(found["cylinder"]), int(found["cube"])
    name = f"{found['prefix']}{cylinder}/{cube}"
    if not CUBE_OVER_CYLINDER[0] * cylinder <= cube <= CUBE_OVER_CYLINDER[1] * cylinder:
        raise ValueError(f"{name} is no class: the second strength, on cubes, is a little above the first.")
    return StrengthClass(name, float(cylinder), float(cube), age_days)


def _of_aci_318(found: re.Match[str], age_days: float) -> StrengthClass:
    specified = float(found["specified"])
    if found["unit"] == "PSI":
        return StrengthClass(f"f′c {specified:.7g} psi", round(specified * MPA_PER_PSI, 1), None, age_days)
    return StrengthClass(f"f′c {specified:g} MPa", specified, None, age_days)


def shape_of(
    length_mm: float | None, width_mm: float | None, diameter_mm: float | None, height_mm: float | None
) -> Shape | None:
    """Return the shape, if it is one that classes are defined on. A prism or a stubby core is neither.

    Without a height, the cross-section alone decides.
    """
    if diameter_mm:
        is_slender = not height_mm or SLENDERNESS[0] <= height_mm / diameter_mm <= SLENDERNESS[1]
        return Shape.CYLINDER if is_slender else None
    if not (length_mm and width_mm):
        return None
    sides = [length_mm, width_mm, height_mm or width_mm]
    return Shape.CUBE if max(sides) <= LONGEST_OVER_SHORTEST * min(sides) else None
