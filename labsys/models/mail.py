from django.db import models
from django.db.models import Q

from labsys.models.reports import Report
from specimens.models.people import User


class DailyMail(models.Model):
    """A record that is stored before the mail is sent, so that no retry or second worker sends it again."""

    reader = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    day = models.DateField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["reader", "day"], name="one_mail_a_day")]


class ReportMail(models.Model):
    """One mail with an approved report, to one address. `labsys.reports.mailing` sends it."""

    class State(models.TextChoices):
        WAITING = "waiting"
        SENDING = "sending", "Being sent"
        SENT = "sent"
        FAILED = "failed"
        UNKNOWN = "unknown", "May not have arrived"
        SKIPPED = "skipped", "Not sent"

    report = models.ForeignKey(Report, models.PROTECT, related_name="mails")
    address = models.EmailField()
    asked_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    asked_at = models.DateTimeField()
    state = models.CharField(max_length=10, choices=State, default=State.WAITING, db_index=True)
    tried_at = models.DateTimeField(
        null=True, help_text="For one that is sent, when the mail server took it."
    )
    reason = models.CharField(max_length=500, blank=True, help_text="Why it is not sent.")

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["report", "address"],
                condition=Q(state__in=["waiting", "sending"]),
                name="report_on_its_way_once",
            )
        ]

    @property
    def tone(self) -> str:
        return {"sent": "good", "failed": "bad", "unknown": "warn", "skipped": "info"}.get(self.state, "wait")
