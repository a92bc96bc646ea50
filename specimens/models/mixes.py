"""Mix designs. A mix and its components are stored together, by `services.mixes`."""

from typing import Any, Self

from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Coalesce

from specimens.access import Access
from specimens.addresses import page_of
from specimens.models.base import Descriptors, Quantity, Record
from specimens.models.materials import Material
from specimens.models.projects import Project
from specimens.models.text_keys import TextKey, UniqueText
from specimens.standards.mixes import Basis


class MixDesignQuerySet(models.QuerySet["MixDesign"]):
    def with_recipes(self) -> Self:
        components = MixComponent.objects.select_related("material")
        return self.prefetch_related(models.Prefetch("components", components))

    def newest(self) -> Self:
        """Exclude the revisions that a later one has replaced."""
        first = Coalesce(OuterRef("original"), OuterRef("pk"), output_field=models.BigIntegerField())
        return self.filter(
            ~Exists(MixDesign.objects.filter(original=first, revision__gt=OuterRef("revision")))
        )


class MixDesign(Record):
    """A recipe. Its figures read each component's material, so fetch it `with_recipes`."""

    access = Access("project", used_in="sets__project")

    name = models.CharField(max_length=200)
    project = models.ForeignKey(
        Project,
        models.PROTECT,
        null=True,
        blank=True,
        help_text="A manager may leave this empty, to share the mix with all staff.",
    )
    instructions = models.TextField(
        "how to mix", blank=True, max_length=2000, help_text="Printed on the batch sheet."
    )
    conditions = Descriptors(
        default=dict,
        blank=True,
        help_text='What else the models may learn from, such as {"Curing temperature (°C)": 20}.',
    )
    # The components in words, as they were saved: this is how the mix's history shows their changes.
    recipe = models.TextField(blank=True, editable=False)
    revision = models.PositiveIntegerField(default=1, editable=False)
    original = models.ForeignKey("self", models.PROTECT, null=True, editable=False, related_name="revisions")
    is_batch = models.BooleanField(
        default=False, editable=False, help_text="This revision stands beside the earlier ones."
    )

    objects = MixDesignQuerySet.as_manager()

    name_key = TextKey()
    recipe_key = TextKey()

    class Meta:
        ordering = ["name_key", "revision"]
        constraints = [UniqueText("name", "project", "revision", name="mix_name_once")]

    def __str__(self) -> str:
        return self.name if self.revision == 1 else f"{self.name} ({self.revision_name.lower()})"

    @property
    def revision_name(self) -> str:
        return f"{'Batch' if self.is_batch else 'Revision'} {self.revision}"

    def get_absolute_url(self) -> str:
        return page_of("admin:mix_page", self.pk)

    @property
    def lineage(self) -> int:
        """An id that all revisions share. Cross-validation groups by it."""
        return self.original_id or self.pk

    def all_revisions(self) -> MixDesignQuerySet:
        return MixDesign.objects.filter(Q(pk=self.lineage) | Q(original=self.lineage)).order_by("revision")

    def has_been_cast(self) -> bool:
        """Say whether any set was ever cast from it, including sets since moved to another mix."""
        return self.sets.model.history.filter(mix=self).exists()

    @property
    def used(self) -> list["MixComponent"]:
        """The components with an amount above zero. A series may hold one at the level 0."""
        return [one for one in self.components.all() if one.fraction]

    @property
    def cost_per_kg(self) -> float | None:
        return self._per_kg("cost_per_kg")

    @property
    def co2_kg_per_kg(self) -> float | None:
        return self._per_kg("co2_kg_per_kg")

    @property
    def total_parts(self) -> float | None:
        """The total in the recipe's parts or kg/m³, or None for a recipe of percentages alone."""
        weighed = (one for one in self.used if one.basis in (Basis.PARTS, Basis.KG_M3))
        return next((one.amount / one.fraction for one in weighed), None)

    @property
    def is_per_m3(self) -> bool:
        return any(one.basis == Basis.KG_M3 for one in self.used)

    @property
    def density_kg_m3(self) -> float | None:
        """The designed density of a recipe per m³, or else that of the ingredients packed without air."""
        if self.is_per_m3:
            return self.total_parts
        if not self.used or self.lacking("density_kg_m3"):
            return None
        return 1 / sum(one.fraction / one.material.density_kg_m3 for one in self.used)

    def lacking(self, name: str) -> list[Material]:
        """Return the ingredients that have no value for this field."""
        return [one.material for one in self.used if getattr(one.material, name) is None]

    def _per_kg(self, name: str) -> float | None:
        if not self.used or self.lacking(name):
            return None
        return sum(one.fraction * getattr(one.material, name) for one in self.used)

    def affected_specimens(self) -> Q:
        return Q(set__mix=self)


class MixComponent(models.Model):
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
    fraction = models.FloatField(editable=False, help_text="Its share of the whole by mass, from 0 to 1.")

    class Meta:
        ordering = ["pk"]
        verbose_name = "mix component"
        constraints = [models.UniqueConstraint(fields=["mix", "material"], name="material_once_per_mix")]

    def __str__(self) -> str:
        return f"{self.material} {self.dose}"

    @property
    def dose(self) -> str:
        return f"{self.amount:.10g} {self.BASES[self.basis]}{' (base)' if self.is_base else ''}"

    @property
    def share_pct(self) -> float:
        return 100 * self.fraction

    def as_given(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("material", "amount", "basis", "is_base")}
