from pathlib import Path

from django.db import models


class Backup(models.Model):
    """One attempt at a nightly backup. `labsys.backup.nightly` makes them, and deletes no other file.

    They are ordered by id, since the computer's clock may have been changed between two of them.
    """

    class State(models.TextChoices):
        WRITING = "writing"
        FAILED = "failed"
        GOOD = "good"
        MISSING = "missing"

    folder = models.TextField()
    name = models.CharField(max_length=200)
    made_at = models.DateTimeField()
    state = models.CharField(max_length=10, choices=State, default=State.WRITING)
    error = models.TextField(blank=True)
    size_bytes = models.BigIntegerField(default=0)
    sha256 = models.CharField(max_length=64, blank=True)
    free_bytes = models.BigIntegerField(default=0, help_text="What it left free on its disk.")
    on_lab_disk = models.BooleanField(default=False, help_text="Whether that disk holds the data folder too.")

    class Meta:
        ordering = ["-pk"]

    @property
    def path(self) -> Path:
        return Path(self.folder, self.name)
