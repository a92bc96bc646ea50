from django.db import models
from django.utils import timezone


class IdempotencyKey(models.Model):
    """A form or an API request that has been handled. It is kept for a week in case it is sent again."""

    digest = models.CharField(max_length=64, unique=True)
    # For a form, the address that it redirected to. For the API, the response as JSON.
    response = models.TextField(db_column="led_to")
    sent_at = models.DateTimeField(default=timezone.now)

    class Meta:
        db_table = "specimens_sentform"
