from django.db import models
from django.utils import timezone

from specimens.access import Access, Role
from specimens.models.people import User


class AccessChange(models.Model):
    """One change to who someone is, or to what they may see and do. It is never edited."""

    access = Access(None, read=Role.MANAGER, write=Role.MANAGER)

    person = models.ForeignKey(User, models.PROTECT, related_name="+")
    label = models.CharField(max_length=50)
    old = models.TextField(blank=True)
    new = models.TextField(blank=True)
    reason = models.CharField(max_length=500, blank=True)
    made_at = models.DateTimeField(default=timezone.now, db_index=True)
    made_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # None for a command.

    class Meta:
        verbose_name = "person's access"
        verbose_name_plural = "people's access"

    def __str__(self) -> str:
        return f"Access of {self.person}"
