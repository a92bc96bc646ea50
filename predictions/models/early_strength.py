"""What a sample's early results say of its strength at 28 days."""

from django.db import models
from django.utils import timezone

from specimens.access import Access
from specimens.models.samples import Sample
from specimens.models.specimens import SpecimenSet

LIKELY = 0.5


class EarlyEstimate(models.Model):
    """Advice, never a verdict. Anyone who sees the sample may see it, so it names no training data."""

    access = Access("sample__project")

    sample = models.OneToOneField(Sample, models.CASCADE, primary_key=True, related_name="early_estimate")
    data_version = models.TextField(help_text="Of the sample's specimens.")
    history_version = models.CharField(max_length=100, help_text="Of what it learned from.")
    computed_at = models.DateTimeField(default=timezone.now)

    age_days = models.FloatField(help_text="Of the latest early results.")
    early_mpa = models.FloatField(help_text="Their mean.")
    cement_class = models.CharField(max_length=1)
    en1992_mpa = models.FloatField(help_text="At 28 days, by the curve of EN 1992-1-1.")
    ml_mpa = models.FloatField(help_text="At 28 days, by what the lab's other samples gained.")
    lower_mpa = models.FloatField(help_text="Of the 90 % band of the mean.")
    upper_mpa = models.FloatField()
    learned_from = models.PositiveIntegerField(help_text="The number of finished samples.")
    uses_recipe = models.BooleanField()
    simulated = models.BooleanField(help_text="Its own results are simulated, or those it learned from.")

    set = models.ForeignKey(
        SpecimenSet,
        models.CASCADE,
        null=True,
        related_name="+",
        help_text="Of those still to be tested that have limits, the one least likely to meet them.",
    )
    limit_age_days = models.FloatField(null=True, help_text="At which that set is tested: 28 or more.")
    expected_mpa = models.FloatField(null=True, help_text="At that age.")
    at_least_mpa = models.FloatField(null=True)
    at_most_mpa = models.FloatField(null=True)
    chance = models.FloatField(null=True, help_text="That the set's mean lies within these, 0 to 1.")

    def __str__(self) -> str:
        return f"Early estimate for {self.sample}"

    @property
    def will_probably_miss(self) -> bool:
        return self.chance is not None and self.chance < LIKELY
