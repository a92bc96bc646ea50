"""Notes and photos on a specimen."""

from pathlib import PurePath

from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import transaction

from specimens.access import require_write
from specimens.models.files import PHOTO_TYPES
from specimens.models.notes import Note
from specimens.models.people import User
from specimens.models.specimens import Specimen
from specimens.services import files, records

MAX_PHOTO_MB = 20


@transaction.atomic
def add(
    *, user: User, specimen: Specimen, text: str = "", photo: File | None = None, shared: bool = False
) -> Note:
    note = Note(specimen=specimen, text=text.strip(), shared=shared, entered_by=user)
    require_write(user, note)
    if not (note.text or photo):
        raise ValidationError({"text": "Write a note, choose a photo, or both."})
    if photo and (error := _photo_error(photo)):
        raise ValidationError({"photo": error})
    if photo:
        note.photo = files.store(user=user, project=specimen.project, file=photo)
    return records.save(user=user, record=note)


def share(*, user: User, note: Note, shared: bool) -> None:
    note.shared = shared
    records.save(user=user, record=note)


def withdraw(*, user: User, note: Note, reason: str) -> None:
    records.require_reason(reason)
    note.withdrawn = True
    records.save(user=user, record=note, reason=reason)


def _photo_error(photo: File) -> str:
    if PurePath(photo.name or "").suffix[1:].lower() not in PHOTO_TYPES:
        return "Choose a JPEG, PNG or WebP photo."
    photo.seek(0)
    if not files.PHOTO_SIGNATURE.match(photo.read(12)):
        return f"{photo.name} is named like a photo, but holds none. Choose a JPEG, PNG or WebP photo."
    return f"A photo may have up to {MAX_PHOTO_MB} MB." if photo.size > MAX_PHOTO_MB * 2**20 else ""
