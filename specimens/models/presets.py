import re
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models.signals import post_migrate
from django.dispatch import receiver

from specimens.access import Access, Role
from specimens.models.base import Record, Size
from specimens.models.planning import MAX_AGE_DAYS
from specimens.models.specimens import SIZE, Specimen
from specimens.models.text_keys import TextKey, UniqueText

AGES = re.compile(r"\d+(\.\d+)?( */ *\d+(\.\d+)?)*", re.ASCII)
FIRST_PRESETS: dict[str, dict[str, Any]] = {
    "150 mm cubes": {"length_mm": 150, "width_mm": 150, "thickness_mm": 150},
    "100 mm cubes": {"length_mm": 100, "width_mm": 100, "thickness_mm": 100},
    "150 × 300 mm cylinders": {"diameter_mm": 150, "thickness_mm": 300},
}


class Preset(Record):
    """The specimens that a sample usually has. A booking copies its values, so an edit changes no sample."""

    access = Access(None, read=Role.TECHNICIAN, write=Role.MANAGER)

    name = models.CharField(max_length=100, help_text="Such as: 150 mm cubes. The ages are shown after it.")
    ages = models.CharField(
        "ages (days)", max_length=100, help_text="One for each specimen, such as 7/28/28."
    )
    kind = models.SlugField("test", max_length=30, default="compression", db_index=False)
    length_mm = Size("length (mm)", null=True, blank=True)
    width_mm = Size("width (mm)", null=True, blank=True)
    diameter_mm = Size("diameter (mm)", null=True, blank=True)
    thickness_mm = Size("thickness or height (mm)", null=True, blank=True)
    curing = models.CharField(max_length=200, blank=True, help_text="Such as: in water at 20 °C.")

    name_key = TextKey()

    class Meta:
        ordering = ["pk"]
        verbose_name = "booking preset"
        constraints = [UniqueText("name", "ages", name="preset_name_once")]

    def __str__(self) -> str:
        return f"{self.name}, {self.ages}"

    @property
    def ages_days(self) -> list[float]:
        return [float(age) for age in self.ages.split("/")]

    @property
    def size(self) -> dict[str, float | None]:
        return {name: getattr(self, name) for name in SIZE}

    def clean(self) -> None:
        if not AGES.fullmatch(self.ages) or not all(0 < age <= MAX_AGE_DAYS for age in self.ages_days):
            raise ValidationError({"ages": "Give an age above zero for each specimen, such as 7/28/28."})
        self.ages = "/".join(f"{age:g}" for age in self.ages_days)
        specimen = Specimen(**self.size)
        specimen.clean()
        if bool(self.length_mm) != bool(self.width_mm):
            raise ValidationError(specimen.size_warning)


@receiver(post_migrate)
def install_presets(app_config: Any, **_: Any) -> None:
    """Give a lab its first presets, once: those that a manager deletes do not come back."""
    if app_config.label == "specimens" and not Preset.history.exists():
        for name, size in FIRST_PRESETS.items():
            Preset.objects.create(name=name, ages="7/28/28", **size)
