from dataclasses import dataclass
from functools import cached_property

from django.db import models
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from predictions.models.versions import CREEP, ModelVersion
from specimens.access import Access
from specimens.models.creep import StopStatus, started
from specimens.models.specimens import Specimen
from specimens.services.creep_stops import Stop
from specimens.standards.findley import DAYS_PER_YEAR, HORIZON_YEARS, Fit

LISTED_YEARS = 10
WARNING_TITLES = {
    "fell": "Readings fell",
    "limit_lifted": "Past the compression limit",
    "speeding_up": "Creep is speeding up",
    "crosses_limit": "Crosses the deformation limit",
    "may_cross_limit": "May cross the deformation limit",
    "disagreement": "ISO and ML disagree",
    "unfamiliar": "Unlike the curves learned from",
}


def awaiting_forecast() -> QuerySet[Specimen]:
    """Return the specimens under test whose data are newer than their forecast."""
    outdated = Q(forecast=None) | ~Q(forecast__data_version=F("data_version"))
    return Specimen.objects.filter(outdated, started("creep_test__")).order_by()


def forecast_is_current() -> Q:
    """Return `Forecast.is_of_current_data` as a condition on specimens."""
    return ~Q(Exists(awaiting_forecast().filter(set=OuterRef("set"))))


@dataclass(frozen=True)
class Horizon:
    years: int
    iso: float | None
    iso_reasons: list[str]
    ml: float | None
    ml_lower: float | None
    ml_upper: float | None
    checked: bool


class Forecast(models.Model):
    """A specimen's two forecasts, with the versions of the data and the model behind them."""

    access = Access("specimen__project")

    specimen = models.OneToOneField(Specimen, models.CASCADE, primary_key=True, related_name="forecast")
    data_version = models.PositiveBigIntegerField()
    model = models.ForeignKey(ModelVersion, models.SET_NULL, null=True, related_name="+")
    computed_at = models.DateTimeField()
    reading_count = models.PositiveIntegerField()
    unit = models.CharField(
        max_length=2,
        default="mm",
        help_text="Of the curve and the points. With %, the fields in mm are empty.",
    )

    # Copies of what `CreepResult` decides.
    iso_reasons = models.JSONField(
        default=dict, help_text="By horizon in years: why the figure is not valid."
    )
    reportable_years = models.PositiveSmallIntegerField(null=True)
    design_life_years = models.PositiveSmallIntegerField(null=True)
    within_limit = models.BooleanField(null=True, help_text="The verdict on its set.")
    limit_outcome = models.TextField(blank=True, help_text="That verdict in words. Empty without a limit.")
    stop_status = models.CharField(max_length=10, choices=StopStatus, default=StopStatus.UNKNOWN)
    stop_at = models.DateTimeField(null=True)
    stop_reason = models.TextField(blank=True)

    # Copies of the 10-year figures in `points`, for lists to show, sort and filter by.
    iso_mm = models.FloatField(null=True)
    iso_valid = models.BooleanField(default=False)
    ml_mm = models.FloatField(null=True)
    ml_lower_mm = models.FloatField(null=True)
    ml_upper_mm = models.FloatField(null=True)

    learned = models.BooleanField(default=False)
    approximate = models.BooleanField(default=True)
    checked_until_days = models.FloatField(null=True)

    warnings = models.JSONField(default=list, help_text="Each has a kind, a message, and a day or null.")
    has_warnings = models.BooleanField(default=False)
    deformation_limit_mm = models.FloatField(null=True, help_text="The project's, for this thickness.")
    deformation_limit_pct = models.FloatField(null=True, help_text="The project's, for a curve of strains.")
    crosses_limit_day = models.FloatField(null=True, help_text="When the ML forecast reaches that limit.")

    fit = models.JSONField(help_text="Findley's law, with the limits that it was judged by.")
    curve = models.JSONField(help_text="The thinned readings that models see; a new model needs no others.")
    drawn = models.JSONField(help_text="The readings that the chart shows.")
    points = models.JSONField(help_text="Both forecasts as columns, by day.")

    BULKY = ("iso_reasons", "fit", "curve", "drawn", "points")

    class Meta:
        indexes = [
            models.Index(
                fields=["specimen"], condition=models.Q(has_warnings=True), name="forecasts_with_warnings"
            )
        ]

    def __str__(self) -> str:
        return f"Forecast for {self.specimen}"

    @cached_property
    def is_of_current_data(self) -> bool:
        """Its replicates' data count too, since validity rests on the set's mean."""
        return not awaiting_forecast().filter(set=self.specimen.set_id).exists()

    @cached_property
    def stale(self) -> bool:
        return not self.is_of_current_data or self.model_id != ModelVersion.current_id(CREEP)

    @property
    def deformation_limit(self) -> float | None:
        return self.deformation_limit_mm or self.deformation_limit_pct

    @property
    def stop(self) -> Stop | None:
        """When its set can stop, or None while that is being worked out."""
        return self.stored_stop if self.is_of_current_data else None

    @property
    def stored_stop(self) -> Stop:
        return Stop(StopStatus(self.stop_status), self.stop_reason, self.stop_at)

    @cached_property
    def findley(self) -> Fit:
        return Fit(**self.fit)

    @property
    def titled_warnings(self) -> list[tuple[str, str]]:
        return [(WARNING_TITLES[warning["kind"]], warning["message"]) for warning in self.warnings]

    @property
    def rows(self) -> list[dict[str, float | None]]:
        return [dict(zip(self.points, row, strict=True)) for row in zip(*self.points.values(), strict=True)]

    @property
    def horizons(self) -> list[Horizon]:
        by_day = {row.pop("elapsed_days"): row for row in self.rows}
        return [
            Horizon(
                years=years,
                iso_reasons=self.iso_reasons[str(years)],
                checked=years * DAYS_PER_YEAR <= (self.checked_until_days or 0),
                **by_day[years * DAYS_PER_YEAR],
            )
            for years in HORIZON_YEARS
            if years * DAYS_PER_YEAR in by_day
        ]
