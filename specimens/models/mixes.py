from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import Q

from specimens.access import Access
from specimens.models.base import Quantity, Record
from specimens.models.materials import Material
from specimens.models.projects import Project
from specimens.standards.mixes import Basis


class MixDesign(Record):
    access = Access("project", used_in="sets__project")

    name = models.CharField(max_length=200)
    project = models.ForeignKey(
        Project,
        models.PROTECT,
        null=True,
        blank=True,
        help_text="A manager may leave this empty, to share the mix with all staff.",
    )
    revision = models.PositiveIntegerField(default=1, editable=False)
    original = models.ForeignKey("self", models.PROTECT, null=True, editable=False, related_name="revisions")

    class Meta:
        ordering = ["name", "revision"]
        constraints = [
            models.UniqueConstraint(fields=["project", "name", "revision"], name="mix_once_per_project")
        ]

    def __str__(self) -> str:
        return self.name if self.revision == 1 else f"{self.name} (revision {self.revision})"

    @property
    def lineage(self) -> int:
        """The same for all revisions, which validation holds out together."""
        return self.original_id or self.pk

    def affected_specimens(self) -> Q:
        return Q(set__mix=self)


class MixComponent(Record):
    access = Access("mix__project", used_in="mix__sets__project")

    BASES = {
        Basis.PARTS.value: "parts by mass",
        Basis.KG_M3.value: "kg/m³",
        Basis.PCT_WHOLE.value: "% of the whole",
        Basis.PCT_REST.value: "% of the rest",
        Basis.PCT_OF.value: "% of the base components",
    }

    mix = models.ForeignKey(MixDesign, models.CASCADE, related_name="components")
    material = models.ForeignKey(Material, models.PROTECT, related_name="components")
    amount = Quantity(validators=[MinValueValidator(0)])
    basis = models.CharField(max_length=20, choices=BASES, default=Basis.PARTS.value)
    is_base = models.BooleanField("base component", default=False, help_text="Such as a resin's two parts.")

    class Meta:
        ordering = ["pk"]
        verbose_name = "component"
        constraints = [models.UniqueConstraint(fields=["mix", "material"], name="material_once_per_mix")]

    def __str__(self) -> str:
        return f"{self.material}: {self.amount:g} {self.get_basis_display()}"

    def affected_specimens(self) -> Q:
        return Q(set__mix=self.mix_id)
