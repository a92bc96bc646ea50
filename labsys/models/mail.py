from django.db import models

from specimens.models.people import User


class DailyMail(models.Model):
    """A record that is stored before the mail is sent, so that no retry or second worker sends it again."""

    reader = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    day = models.DateField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["reader", "day"], name="one_mail_a_day")]
