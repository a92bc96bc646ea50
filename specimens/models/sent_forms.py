from django.db import models
from django.utils import timezone


class SentForm(models.Model):
    """A form whose records have been stored, remembered for some days in case it is sent again."""

    digest = models.CharField(max_length=64, unique=True)
    led_to = models.TextField()
    sent_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Form that led to {self.led_to}"
