import hashlib

from django.core.files import File

from specimens.models.files import FilePart, StoredFile
from specimens.models.people import User
from specimens.models.projects import Project

PART_BYTES = 2**20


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


def sha256_of(file: File) -> str:
    digest = hashlib.sha256()
    for content in file.chunks():
        digest.update(content)
    file.seek(0)
    return digest.hexdigest()
