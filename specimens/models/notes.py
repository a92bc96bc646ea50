from django.db import models
from django.utils import timezone

from specimens.access import Access
from specimens.models.base import Record
from specimens.models.files import StoredFile
from specimens.models.people import User
from specimens.models.specimens import Specimen


class Note(Record):
    """A remark on a specimen, a photo of it, or both. One that is withdrawn stays only in the history."""

    access = Access("specimen__project", released=models.Q(shared=True))

    specimen = models.ForeignKey(Specimen, models.PROTECT, related_name="notes")
    text = models.TextField("note", max_length=5000, blank=True)
    photo = models.ForeignKey(StoredFile, models.PROTECT, null=True, editable=False, related_name="+")
    shared = models.BooleanField("share with the client", default=False)
    entered_at = models.DateTimeField(default=timezone.now, editable=False)
    entered_by = models.ForeignKey(User, models.PROTECT, related_name="+", editable=False)
    withdrawn = models.BooleanField(default=False, editable=False)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Note on {self.specimen}"

    def get_absolute_url(self) -> str:
        return self.specimen.get_absolute_url()
