"""The method that a creep test follows: its schedule, and its limits for the fit and the climate."""

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q

from specimens.access import Access, Role
from specimens.models.base import Quantity, Record, Size
from specimens.models.climate import Room
from specimens.models.text_keys import TextKey, UniqueText
from specimens.standards import schedules
from specimens.standards.findley import Rules
from specimens.standards.uncertainty import DECISION_RULES, GUARDED, SIMPLE, Uncertainty
from specimens.validators import validate_schedule


class CreepMethod(Record):
    """The limits of the standard, which a lab checks against its own copy and may edit."""

    access = Access(None, read=Role.CLIENT, write=Role.MANAGER)
    derived = ("excursions_owed",)

    class Schedule(models.TextChoices):
        STANDARD = "standard", "The standard's"
        KOO = "koo", "That of Koo et al."
        OWN = "own", "The lab's own, below"

    name = models.CharField(max_length=100, unique=True)
    schedule = models.CharField(
        "reading schedule", max_length=10, choices=Schedule, default=Schedule.STANDARD
    )
    own_schedule = models.TextField(
        blank=True, validators=[validate_schedule], help_text="Such as: 1 min, 1 h, 1, 2, 7, 14 d."
    )
    fit_from_hours = Size("fit readings from (h)", default=Rules.fit_from_hours)
    early_tolerance_hours = Size("a reading may be early by (h)", default=Rules.early_tolerance_hours)
    min_r2 = Size("least r²", default=Rules.min_r2, validators=[MaxValueValidator(1)])
    min_test_days = Size("shortest test (days)", default=Rules.min_test_days)
    max_extrapolation = Size("longest horizon, in test lengths", default=Rules.max_extrapolation)
    min_points = models.PositiveSmallIntegerField("fewest points in a fit", default=Rules.min_points)
    gauge_division_mm = Size("gauge division (mm)", default=Rules.gauge_division_mm)
    replicates = models.PositiveSmallIntegerField("specimens in a set", default=3)
    temperature_c = Quantity("temperature (°C)", default=23)
    temperature_tolerance_c = Size("± (°C)", default=2)
    humidity_pct = Size("relative humidity (%)", default=50)
    humidity_tolerance_pct = Size("± (%)", default=5)
    climate_interval_hours = Size(
        "climate is read at least every (h)", default=84, help_text="A longer time is reported as a gap."
    )
    uncertainty_pct = Size(
        "expanded uncertainty U (% of the deformation)",
        null=True,
        blank=True,
        validators=[MaxValueValidator(100)],
    )
    coverage_factor = Size(
        "coverage factor k", default=2, validators=[MinValueValidator(1), MaxValueValidator(15)]
    )
    decision_rule = models.CharField(
        max_length=10,
        choices=DECISION_RULES,
        default=SIMPLE,
        help_text="Under guarded acceptance, a figure nearer to the deformation limit than U is conditional.",
    )
    excursions_owed = models.BooleanField(
        default=False, editable=False, help_text="A worker has yet to judge the climate by these limits."
    )

    name_key = TextKey()

    class Meta:
        ordering = ["pk"]
        constraints = [UniqueText("name", name="creep_method_name_once")]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def default(cls) -> "CreepMethod":
        return cls.objects.first() or cls.objects.get_or_create(name="ISO 20392 / ISO 16534 / EN 1606")[0]

    @property
    def rules(self) -> Rules:
        return Rules(**{name: getattr(self, name) for name in Rules.__dataclass_fields__ if name != "unit"})

    @property
    def uncertainty(self) -> Uncertainty | None:
        return Uncertainty(None, self.uncertainty_pct, self.coverage_factor) if self.uncertainty_pct else None

    @property
    def schedule_hours(self) -> tuple[float, ...]:
        if self.schedule == self.Schedule.OWN:
            return schedules.parse(self.own_schedule)
        return schedules.KOO if self.schedule == self.Schedule.KOO else schedules.STANDARD

    @property
    def climate_limits(self) -> dict[str, tuple[float, float]]:
        bands = {
            "temperature_c": (self.temperature_c, self.temperature_tolerance_c),
            "humidity_pct": (self.humidity_pct, self.humidity_tolerance_pct),
        }
        return {name: (round(aim - by, 9), round(aim + by, 9)) for name, (aim, by) in bands.items()}

    @property
    def _climate_rules(self) -> tuple[object, ...]:
        return self.climate_limits, self.climate_interval_hours

    @property
    def climate_text(self) -> str:
        temperature = f"{self.temperature_c:g} ± {self.temperature_tolerance_c:g} °C"
        return f"{temperature} and {self.humidity_pct:g} ± {self.humidity_tolerance_pct:g} % RH"

    def clean(self) -> None:
        if self.schedule == self.Schedule.OWN and not self.own_schedule:
            raise ValidationError({"own_schedule": "Give the times, or choose another schedule."})
        if isinstance(self.humidity_pct, float) and self.humidity_pct > 100:
            raise ValidationError({"humidity_pct": "Relative humidity is 100 % at most."})
        if self.decision_rule == GUARDED and not self.uncertainty_pct:
            raise ValidationError({"uncertainty_pct": "Guarded acceptance needs an uncertainty."})

    def affected_specimens(self) -> Q:
        return Q(creep_test__method=self)

    def after_save(self) -> None:
        # Locked, so that what a reading stores just now is not overwritten.
        for test in self.tests.filter(next_due_at__isnull=False).select_for_update(no_key=True):
            test.summarise()
        before = [one.instance for one in self.history.all()[1:2]]
        has_new_limits = not before or before[0]._climate_rules != self._climate_rules
        if has_new_limits and Room.objects.exclude(last_read_at=None).exists():
            self.excursions_owed = True
            CreepMethod.objects.filter(pk=self.pk).update(excursions_owed=True)
