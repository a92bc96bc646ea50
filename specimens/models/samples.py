from collections.abc import Iterator
from datetime import datetime
from itertools import count
from typing import TYPE_CHECKING, Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone

from specimens.access import Access
from specimens.addresses import page_of
from specimens.models.base import Moment, Quantity, Record
from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.models.projects import Project
from specimens.models.text_keys import TextKey, UniqueText, in_any_spelling
from specimens.standards import strength_classes
from specimens.validators import as_validation_error, validate_not_future

if TYPE_CHECKING:
    from specimens.models.specimens import SpecimenSet


def _between(lowest: float, highest: float) -> list[Any]:
    return [MinValueValidator(lowest), MaxValueValidator(highest)]


class Sample(Record):
    """What arrives or is cast at one time: a delivery, a batch, a box of boards. Every set belongs to one."""

    access = Access("project")

    SHARED = ("project_id", "material_id", "mix_id", "cast_at", "simulated")
    """What each of its sets repeats. A change to one of them is saved to the sample and to all its sets."""
    FRESH = ("slump_mm", "air_pct", "temperature_c")
    PARTICULARS = (
        *("reference", "place", "sampled_by", "sampled_at", "received_on", "condition", "strength_class"),
        *("cement_class", *FRESH),
    )

    code = models.CharField(max_length=100, unique=True)
    project = models.ForeignKey(Project, models.PROTECT, related_name="samples")
    material = models.ForeignKey(Material, models.PROTECT, null=True, blank=True, related_name="samples")
    mix = models.ForeignKey(MixDesign, models.PROTECT, null=True, blank=True, related_name="samples")
    cast_at = Moment(
        "cast or made at",
        null=True,
        blank=True,
        validators=[validate_not_future],
        help_text="Ages count from this moment.",
    )
    reference = models.CharField(
        "ticket or reference", max_length=100, blank=True, help_text="The client's or the supplier's."
    )
    place = models.CharField(max_length=200, blank=True, help_text="Such as: slab, level 2.")
    sampled_by = models.CharField(max_length=100, blank=True, help_text="A person, a firm, or the client.")
    sampled_at = Moment(
        null=True,
        blank=True,
        validators=[validate_not_future],
        help_text="Only if it was not taken when it was cast, as with a core.",
    )
    received_on = models.DateField(null=True, blank=True)
    condition = models.CharField(
        "state on receipt", max_length=200, blank=True, help_text="Such as: moist, undamaged."
    )
    strength_class = models.CharField(
        "class", max_length=40, blank=True, help_text="Such as C30/37, C30/37 at 56 d, or f′c 30 MPa."
    )
    cement_class = models.CharField(
        max_length=1,
        blank=True,
        choices={"R": "R: rapid", "N": "N: normal", "S": "S: slow"},
        help_text="By EN 1992-1-1, for estimating the final strength from early results. Empty counts as N.",
    )
    slump_mm = Quantity(
        "slump (mm)", null=True, blank=True, validators=_between(0, 300)
    )  # The cone's height.
    air_pct = Quantity("air (%)", null=True, blank=True, validators=_between(0, 100))
    temperature_c = Quantity("temperature (°C)", null=True, blank=True, validators=_between(-20, 100))
    simulated = models.BooleanField(default=False, editable=False)

    code_key = TextKey()
    reference_key = TextKey()
    place_key = TextKey()

    class Meta:
        ordering = ["code_key"]
        indexes = [models.Index(fields=["reference_key"]), models.Index(fields=["project", "cast_at"])]
        constraints = [
            models.CheckConstraint(
                condition=Q(material=None, mix__isnull=False) | Q(material__isnull=False, mix=None),
                name="sample_is_of_material_or_mix",
                violation_error_message="Choose either a material or a mix design.",
            ),
            UniqueText("code", name="sample_code_once"),
        ]

    def __str__(self) -> str:
        return self.code

    def get_absolute_url(self) -> str:
        return page_of("admin:sample_page", self.pk)

    @classmethod
    def of_set(cls, specimen_set: "SpecimenSet") -> "Sample":
        """Return a new sample for a set that was given none. It takes the set's code, if that is free."""
        codes = (specimen_set.code if n == 1 else f"{specimen_set.code[:90]} ({n})" for n in count(1))
        code = next(one for one in codes if not cls.objects.filter(in_any_spelling("code", one)).exists())
        return cls(code=code, **shared_values(specimen_set))

    @property
    def made_of(self) -> Material | MixDesign | None:
        return self.material or self.mix

    @property
    def taken_at(self) -> datetime | None:
        return self.sampled_at or self.cast_at

    @property
    def parsed_class(self) -> strength_classes.StrengthClass | None:
        return strength_classes.parse(self.strength_class) if self.strength_class else None

    @property
    def has_particulars(self) -> bool:
        """Whether it says anything that its sets do not."""
        return any(getattr(self, name) not in ("", None) for name in self.PARTICULARS)

    def clean(self) -> None:
        require_own_product(self)
        with as_validation_error(ValueError, "strength_class"):
            self.strength_class = str(self.parsed_class or "")
        if self.received_on and self.received_on > timezone.localdate():
            raise ValidationError({"received_on": "This date is in the future."})
        if self.received_on and self.taken_at and self.received_on < timezone.localdate(self.taken_at):
            raise ValidationError({"received_on": "A sample is not received before it is cast or taken."})

    def saved_after(self) -> Iterator[Record]:
        values = shared_values(self)
        for specimen_set in self.sets.order_by("pk"):
            if shared_values(specimen_set) != values:
                vars(specimen_set).update(values)
                specimen_set.sample = self
                yield specimen_set

    def affected_specimens(self) -> Q | None:
        return Q(set__sample=self) if self.version > 1 else None  # A new one has none.


def shared_values(record: "Sample | SpecimenSet") -> dict[str, Any]:
    return {name: getattr(record, name) for name in Sample.SHARED}


def require_own_product(record: Any) -> None:
    """Refuse another project's mix or material, since whoever sees the record sees that too."""
    if record.mix and record.project_id and record.mix.project_id not in (None, record.project_id):
        raise ValidationError({"mix": "This mix belongs to another project. Copy it into this one first."})
    if record.material and record.project_id and record.material.project_id not in (None, record.project_id):
        raise ValidationError({"material": "This material belongs to another project."})
