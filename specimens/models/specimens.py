from collections.abc import Iterator
from functools import cached_property

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from specimens.access import Access
from specimens.addresses import page_of
from specimens.models.base import Descriptors, Moment, Record, Size
from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.models.projects import Project
from specimens.models.samples import Sample, require_own_product, shared_values
from specimens.models.text_keys import TextKey, UniqueText
from specimens.standards import densities, loads
from specimens.validators import validate_not_future

SIZE = ["length_mm", "width_mm", "diameter_mm", "thickness_mm"]
# See `services.screening`.
UNSCREENED = ~Q(screened_version=F("data_version"))
SUSPECT = UNSCREENED | Q(set_was_alarming=True)


class SpecimenSet(Record):
    """Replicates: specimens of one material or mix that are tested alike, and reported together."""

    access = Access("project")

    code = models.CharField(max_length=100, unique=True)
    # A set that is saved without a sample gets one of its own.
    sample = models.ForeignKey(Sample, models.PROTECT, blank=True, editable=False, related_name="sets")
    project = models.ForeignKey(Project, models.PROTECT, related_name="sets")
    material = models.ForeignKey(Material, models.PROTECT, null=True, blank=True, related_name="sets")
    mix = models.ForeignKey(MixDesign, models.PROTECT, null=True, blank=True, related_name="sets")
    cast_at = Moment(
        "cast or made at",
        null=True,
        blank=True,
        validators=[validate_not_future],
        help_text="Ages count from this moment.",
    )
    curing = models.CharField(max_length=200, blank=True, help_text="Such as: in water at 20 °C.")
    source = models.CharField(
        max_length=500, blank=True, help_text="Whose data these are, if they were not measured here."
    )
    simulated = models.BooleanField(default=False, editable=False)

    code_key = TextKey()

    class Meta:
        ordering = ["code_key"]
        verbose_name = "set"
        constraints = [
            models.CheckConstraint(
                condition=Q(material=None, mix__isnull=False) | Q(material__isnull=False, mix=None),
                name="set_is_of_material_or_mix",
                violation_error_message="Choose either a material or a mix design.",
            ),
            UniqueText("code", name="set_code_once"),
        ]

    def __str__(self) -> str:
        return self.code

    def get_absolute_url(self) -> str:
        return page_of("admin:set_page", self.pk)

    @property
    def made_of(self) -> Material | MixDesign | None:
        return self.material or self.mix

    @cached_property
    def possible_densities(self) -> densities.Range:
        if self.mix:
            return densities.range_of_mix(self.mix.density_kg_m3)
        return densities.range_of_material(self.material.density_kg_m3 if self.material else None)

    def clean(self) -> None:
        if self.pk and self.specimens.exclude(project=self.project_id).exists():
            raise ValidationError("A set that has specimens cannot move to another project.")
        require_own_product(self)
        if not self.pk and self.sample_id and shared_values(self) != shared_values(self.sample):
            raise ValidationError("A set has the project, material or mix, and casting time of its sample.")
        if self.pk and not self.cast_at and self.specimens.filter(planned_tests__age_days__gt=0).exists():
            raise ValidationError({"cast_at": "Tests are planned at ages that count from this time."})

    def saved_before(self) -> Iterator[Record]:
        if not self.sample_id:
            self.sample = Sample.of_set(self)
            yield self.sample

    def saved_after(self) -> Iterator[Record]:
        self.sample = Sample.objects.get(pk=self.sample_id)
        if shared_values(self.sample) != shared_values(self):
            vars(self.sample).update(shared_values(self))
            if others := ", ".join(map(str, self.sample.sets.exclude(pk=self.pk))):
                self.notices = [f"A sample is cast as one, so the change was also made to {others}."]
            yield self.sample

    def deleted_after(self) -> Iterator[Record]:
        emptied = Sample.objects.filter(pk=self.sample_id, sets=None).first()
        if emptied and not emptied.has_particulars:
            yield emptied

    def affected_specimens(self) -> Q:
        return Q(set=self)


class Specimen(Record):
    """A piece of a material or mix. It knows nothing of any test."""

    access = Access("project")
    derived = ("data_version", "changed_at", "screened_version", "set_was_alarming")

    code = models.CharField(max_length=100, unique=True)
    project = models.ForeignKey(Project, models.PROTECT, related_name="specimens")
    set = models.ForeignKey(SpecimenSet, models.PROTECT, related_name="specimens")
    length_mm = Size("length (mm)", null=True, blank=True)
    width_mm = Size("width (mm)", null=True, blank=True)
    diameter_mm = Size("diameter (mm)", null=True, blank=True)
    thickness_mm = Size("thickness or height (mm)", null=True, blank=True)
    size_is_nominal = models.BooleanField(
        default=False, help_text="The size is the mould's, not measured. Changing the size clears this."
    )
    mass_g = Size("mass (g)", null=True, blank=True)
    descriptors = Descriptors("further descriptors", default=dict, blank=True)

    data_version = models.PositiveBigIntegerField(default=0, editable=False)
    changed_at = models.DateTimeField(default=timezone.now, editable=False)
    screened_version = models.BigIntegerField(default=-1, db_default=-1, editable=False)
    set_was_alarming = models.BooleanField(default=False, db_default=False, editable=False)

    code_key = TextKey()

    class Meta:
        ordering = ["code_key"]
        indexes = [
            models.Index(fields=["id"], condition=SUSPECT, name="suspect_specimens"),
            models.Index(fields=["project", "code_key", "set"], name="searched_specimens"),
        ]
        constraints = [UniqueText("code", name="specimen_code_once")]

    def __str__(self) -> str:
        return self.code

    def get_absolute_url(self) -> str:
        return page_of("admin:specimen_page", self.pk)

    @property
    def area_mm2(self) -> float | None:
        if self.diameter_mm:
            return loads.circle_area_mm2(self.diameter_mm)
        return self.length_mm * self.width_mm if self.length_mm and self.width_mm else None

    @property
    def density_kg_m3(self) -> float | None:
        if self.mass_g and self.area_mm2 and self.thickness_mm:
            return loads.density_kg_m3(self.mass_g, self.area_mm2 * self.thickness_mm)
        return None

    @property
    def density_warning(self) -> str:
        """A warning if the density is implausible, or else an empty text."""
        density = self.density_kg_m3
        return "" if density is None else densities.why_implausible(density, self.set.possible_densities)

    @property
    def size_warning(self) -> str:
        """A warning if the size or the mass is implausible, or else an empty text."""
        if bool(self.length_mm) != bool(self.width_mm):
            given, missing = ("length", "width") if self.length_mm else ("width", "length")
            return f"A {given} with no {missing} gives no area, and so no density or stress."
        return self.density_warning

    @property
    def size(self) -> str:
        across = [f"⌀{self.diameter_mm:g}"] if self.diameter_mm else []
        sides = [f"{mm:g}" for mm in (self.length_mm, self.width_mm, self.thickness_mm) if mm]
        return " × ".join(across + sides)

    def clean(self) -> None:
        if self.diameter_mm and (self.length_mm or self.width_mm):
            raise ValidationError({"diameter_mm": "Give a diameter, or a length and a width; not both."})
        if self.set_id and self.project_id and self.set.project_id != self.project_id:
            raise ValidationError({"set": "This set belongs to another project."})
        if self.pk and self.size_is_nominal:
            size = {name: getattr(self, name) for name in SIZE}
            self.size_is_nominal = Specimen.objects.filter(pk=self.pk, **size).exists()

    def affected_specimens(self) -> Q:
        return Q(pk=self.pk)
