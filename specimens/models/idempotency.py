from django.db import models
from django.utils import timezone


class IdempotencyKey(models.Model):
    """A request to the API and its answer, remembered for some days in case it is sent again."""

    digest = models.CharField(max_length=64, unique=True, help_text="Of the caller and their key.")
    fingerprint = models.CharField(max_length=64, help_text="Of the request's address and content.")
    status = models.PositiveSmallIntegerField(null=True)
    body = models.TextField()
    sent_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Request that was answered with {self.status}"
