"""Requests that do not declare their length, as many loggers send them."""

from collections.abc import Iterable
from shutil import copyfileobj
from tempfile import SpooledTemporaryFile
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.core.handlers.wsgi import LimitedStream

from specimens.web.upload_limit import MAX_REQUEST_BYTES

IN_MEMORY_BYTES = 2**20


def with_content_length(application: WSGIApplication) -> WSGIApplication:
    """Django reads only as much as Content-Length says, and gunicorn gives a chunked request none."""

    def measured(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ.get("CONTENT_LENGTH") or "HTTP_TRANSFER_ENCODING" not in environ:
            return application(environ, start_response)
        with SpooledTemporaryFile(IN_MEMORY_BYTES) as body:
            # One byte past the limit is enough to have the request refused.
            copyfileobj(LimitedStream(environ["wsgi.input"], MAX_REQUEST_BYTES + 1), body)
            environ |= {"CONTENT_LENGTH": str(body.tell()), "wsgi.input": body}
            body.seek(0)
            return application(environ, start_response)

    return measured
