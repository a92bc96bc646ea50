"""Notes and photos on a specimen."""

from pathlib import PurePath

from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from specimens.access import require_write
from specimens.models.notes import Note
from specimens.models.people import User
from specimens.models.specimens import Specimen
from specimens.services import files, records
from specimens.services.readings import DOUBLE_TAP
from specimens.web.downloads import PHOTO_TYPES

MAX_PHOTO_MB = 20


@transaction.atomic
def add(*, user: User, specimen: Specimen, text: str = "", photo: File | None = None) -> Note:
    """A repeat returns the note that is there."""
    note = Note(specimen=specimen, text=text.strip(), entered_by=user)
    require_write(user, note)
    if not (note.text or photo):
        raise ValidationError({"text": "Write a note, choose a photo, or both."})
    if photo and (fault := _photo_fault(photo)):
        raise ValidationError({"photo": fault})
    records.lock_specimens(Q(pk=specimen.pk))
    recent = specimen.notes.filter(entered_at__gt=timezone.now() - DOUBLE_TAP, withdrawn=False)
    same_photo = Q(photo__size=photo.size) if photo else Q(photo=None)
    if twin := recent.filter(same_photo, entered_by=user, text=note.text).first():
        return twin
    if photo:
        note.photo = files.store(user=user, project=specimen.project, file=photo)
    return records.save(user=user, record=note)


def withdraw(*, user: User, note: Note, reason: str) -> None:
    records.require_reason(reason)
    note.withdrawn = True
    records.save(user=user, record=note, reason=reason)


def _photo_fault(photo: File) -> str:
    if PurePath(photo.name or "").suffix[1:].lower() not in PHOTO_TYPES:
        return "Choose a JPEG, PNG or WebP photo."
    return f"A photo may have up to {MAX_PHOTO_MB} MB." if photo.size > MAX_PHOTO_MB * 2**20 else ""
