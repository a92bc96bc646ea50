"""Files are stored in the database, so they commit with their records and workers need no shared disk."""

from collections.abc import Iterator

from django.db import models
from django.utils import timezone

from specimens.access import Access
from specimens.models.people import User
from specimens.models.projects import Project

PHOTO_TYPES = {"jpg": "image/jpeg", "jpeg": "image/jpeg", "png": "image/png", "webp": "image/webp"}


class StoredFile(models.Model):
    """A file. It is served only through a record that refers to it, under that record's permissions."""

    access = Access("project")

    project = models.ForeignKey(Project, models.PROTECT, null=True)
    name = models.CharField(max_length=255)
    size = models.BigIntegerField(default=0)
    sha256 = models.CharField("SHA-256", max_length=64)
    stored_at = models.DateTimeField(default=timezone.now)
    stored_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return self.name

    def stream(self) -> Iterator[bytes]:
        for pk in self.parts.order_by("pk").values_list("pk", flat=True):
            yield bytes(FilePart.objects.get(pk=pk).content)

    def read(self) -> bytes:
        return b"".join(self.stream())


class FilePart(models.Model):
    file = models.ForeignKey(StoredFile, models.CASCADE, related_name="parts")
    content = models.BinaryField()
