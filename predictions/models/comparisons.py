from django.db import models
from django.utils import timezone

from specimens.access import Access, Role


class CreepComparison(models.Model):
    """The latest backtest that includes the models of Koo et al., which take too long for every training."""

    access = Access(None, read=Role.MANAGER, write=Role.MANAGER)

    made_at = models.DateTimeField(default=timezone.now)
    data_version = models.CharField(max_length=100)
    settings = models.JSONField(help_text="Those of our forecaster.")
    scores = models.JSONField(help_text="Every method, on the same held-out products.")
    in_sample = models.JSONField(help_text="The paper's models, on the readings that they were trained on.")
    best_settings = models.JSONField(help_text="For each of the paper's models, by held-out products.")

    def __str__(self) -> str:
        return f"Comparison {self.pk}"
