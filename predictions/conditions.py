"""The test conditions that a result depends on besides its mix: the specimen's age and nominal size."""

from typing import NamedTuple

from specimens.models.specimens import Specimen
from specimens.standards.rounding import half_up

AGE, SHAPE, WIDTH, HEIGHT = NAMES = ("age (days)", "shape", "diameter or width (mm)", "height (mm)")


class Conditions(NamedTuple):
    age_days: float | None
    shape: str | None
    width_mm: float | None
    height_mm: float | None

    @classmethod
    def of(cls, specimen: Specimen, age_days: float | None) -> "Conditions":
        sides = [mm for mm in (specimen.length_mm, specimen.width_mm) if mm]
        shape = "cylinder" if specimen.diameter_mm else "prism" if sides else None
        across_mm = specimen.diameter_mm or min(sides, default=None)
        return cls.nominal(age_days, shape, across_mm, specimen.thickness_mm)

    @classmethod
    def nominal(
        cls, age_days: float | None, shape: str | None, width_mm: float | None, height_mm: float | None
    ) -> "Conditions":
        return cls(age_days, shape, _nominal(width_mm), _nominal(height_mm))

    def or_else(self, defaults: "Conditions") -> "Conditions":
        return Conditions._make(
            other if own is None else own for own, other in zip(self, defaults, strict=True)
        )

    def as_inputs(self) -> dict[str, float | str | None]:
        return dict(zip(NAMES, self, strict=True))

    def __str__(self) -> str:
        size = " × ".join(f"{mm:g}" for mm in (self.width_mm, self.height_mm) if mm)
        parts = [
            "" if self.age_days is None else f"{self.age_days:g} d",
            size and f"{'⌀' * (self.shape == 'cylinder')}{size} mm",
        ]
        return ", ".join(filter(None, parts))


def _nominal(mm: float | None) -> float | None:
    """Round to the mould's size. Otherwise a model would learn from the scatter between 49.5 and 50.1 mm."""
    return mm and float(half_up(mm, 0.5 if mm < 20 else 5 if mm < 90 else 10))
