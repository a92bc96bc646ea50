import hashlib
import re
from pathlib import PurePath

from django.core.exceptions import ValidationError
from django.core.files import File

from specimens.models.files import PHOTO_TYPES, FilePart, StoredFile
from specimens.models.people import User
from specimens.models.projects import Project

PART_BYTES = 2**20
MAX_DOCUMENT_MB = 20
# How a JPEG, a PNG and a WebP file begin.
PHOTO_SIGNATURE = re.compile(rb"\xff\xd8\xff|\x89PNG\r\n\x1a\n|RIFF....WEBP", re.DOTALL)


def store(*, user: User, project: Project | None, file: File) -> StoredFile:
    """Store a file in parts. It is complete once it has its SHA-256.

    Outside a transaction, each part commits on its own.
    """
    name = "".join(filter(str.isprintable, file.name or "file"))[-255:]
    stored = StoredFile.objects.create(project=project, name=name, size=file.size, stored_by=user)
    for content in file.chunks(PART_BYTES):
        FilePart.objects.create(file=stored, content=content)
    stored.sha256 = sha256_of(file)
    stored.save(update_fields=["sha256"])
    return stored


def validate_document(file: File) -> None:
    """Accept a PDF or a photo, by both its name and its first bytes."""
    ending = PurePath(file.name or "").suffix[1:].lower()
    start = file.read(1024)  # A PDF may have some bytes before its header.
    file.seek(0)
    if not (b"%PDF-" in start if ending == "pdf" else ending in PHOTO_TYPES and PHOTO_SIGNATURE.match(start)):
        raise ValidationError(f"{file.name} is no PDF, and no JPEG, PNG or WebP photo.")
    if file.size > MAX_DOCUMENT_MB * 2**20:
        raise ValidationError(f"The file may have up to {MAX_DOCUMENT_MB} MB.")


def sha256_of(file: File) -> str:
    digest = hashlib.sha256()
    for content in file.chunks():
        digest.update(content)
    file.seek(0)
    return digest.hexdigest()
