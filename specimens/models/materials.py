from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q

from specimens.access import Access
from specimens.models.base import Descriptors, Quantity, Record, Size
from specimens.models.projects import Project
from specimens.models.text_keys import TextKey, UniqueText


class Material(Record):
    """A product to test, or an ingredient of mixes."""

    access = Access("project", used_in="sets__project")

    class Kind(models.TextChoices):
        PRODUCT = "product"
        INGREDIENT = "ingredient"

    name = models.CharField(max_length=200)
    project = models.ForeignKey(
        Project,
        models.PROTECT,
        null=True,
        blank=True,
        help_text="A manager may leave this empty, to share the material with all staff.",
    )
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.PRODUCT)
    family = models.CharField(max_length=100, blank=True, help_text="Such as EPS, XPS, PE or cement.")
    density_kg_m3 = Size("density (kg/m³)", null=True, blank=True)
    particle_min_mm = Quantity(
        "smallest particles (mm)", null=True, blank=True, validators=[MinValueValidator(0)]
    )
    particle_max_mm = Size("largest particles (mm)", null=True, blank=True)
    cost_per_kg = Quantity(
        "cost per kg",
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text="In the lab's one currency. Clients never see it.",
    )
    co2_kg_per_kg = Quantity("CO₂ (kg per kg)", null=True, blank=True)
    surface = models.CharField(max_length=100, blank=True, help_text="Such as flat or corrugated.")
    elastic_modulus_mpa = Size("tangent modulus (MPa)", null=True, blank=True)
    modulus_strain = Size("strain at that modulus", null=True, blank=True, help_text="Such as 0.30.")
    limit_pct = Size(
        "compression limit (% of thickness)",
        null=True,
        blank=True,
        validators=[MaxValueValidator(100)],
        help_text="Where it stops compressing, if known. The ML forecast stays below this, or the thickness.",
    )
    descriptors = Descriptors(
        "further descriptors",
        default=dict,
        blank=True,
        help_text='Anything else that models may learn from, such as {"cell_size_mm": 0.4}.',
    )

    name_key = TextKey()
    family_key = TextKey()

    class Meta:
        ordering = ["name_key"]
        constraints = [UniqueText("name", "project", name="material_name_once")]

    def __str__(self) -> str:
        return self.name

    @property
    def particle_size(self) -> str:
        if self.particle_max_mm is None:
            return ""
        return f"{self.particle_min_mm or 0:g} to {self.particle_max_mm:g} mm"

    def clean(self) -> None:
        if self.particle_min_mm and self.particle_min_mm > (self.particle_max_mm or 0):
            raise ValidationError(
                {"particle_max_mm": "Give the largest size too, no less than the smallest."}
            )
        if self.pk and self.project_id:
            sets = self.sets.exclude(project=self.project_id)
            if sets.exists() or self.components.exclude(mix__project=self.project_id).exists():
                raise ValidationError({"project": "Sets or mixes outside that project use this material."})

    def affected_specimens(self) -> Q:
        return Q(set__material=self) | Q(set__mix__components__material=self)
