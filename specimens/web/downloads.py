"""Sending a stored file. The caller checks the permission."""

from pathlib import PurePath

from django.http import Http404, StreamingHttpResponse
from django.utils.http import content_disposition_header

from specimens.models.files import PHOTO_TYPES, StoredFile

# Only types that cannot run a script on this site. Any other file is sent as mere bytes.
SHOWN_TYPES = PHOTO_TYPES | {"pdf": "application/pdf"}


def download(file: StoredFile | None, *, inline: bool = False) -> StreamingHttpResponse:
    """Stream a file. With `inline`, the browser shows a photo or a PDF in place of saving it."""
    if file is None:
        raise Http404
    shown_as = SHOWN_TYPES.get(PurePath(file.name).suffix[1:].lower())
    headers = {
        "Content-Type": shown_as or "application/octet-stream",
        "Content-Length": str(file.size),
        "Content-Disposition": content_disposition_header(not (inline and shown_as), file.name),
        "X-Content-Type-Options": "nosniff",
    }
    return StreamingHttpResponse(file.stream(), headers=headers)
