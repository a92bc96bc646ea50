from django.db import models

from specimens.access import Access, Role
from specimens.models.base import Record


class Instrument(Record):
    access = Access(None, read=Role.TECHNICIAN)

    class Kind(models.TextChoices):
        GAUGE = "gauge"
        PRESS = "press", "Testing machine"
        HOPKINSON_BAR = "hopkinson_bar", "Hopkinson bar"
        PULL_OFF_TESTER = "pull_off_tester", "Pull-off tester"
        CLIMATE_SENSOR = "climate_sensor"
        OTHER = "other"

    code = models.CharField(max_length=50, unique=True)
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.GAUGE)
    description = models.CharField(max_length=200, blank=True, help_text="Maker and model.")
    serial_number = models.CharField(max_length=100, blank=True)

    class Meta:
        ordering = ["code"]

    def __str__(self) -> str:
        return self.code
