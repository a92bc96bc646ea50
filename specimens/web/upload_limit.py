"""Refusing an oversized request by its declared length, before any of it is read."""

from collections.abc import Callable
from http import HTTPStatus

from django.http import HttpRequest, HttpResponse, JsonResponse

from specimens.tables import limits

MAX_REQUEST_BYTES = limits.MAX_BYTES + 2**20  # A file, and the form that travels with it.


def middleware(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def refuse_or_pass(request: HttpRequest) -> HttpResponse:
        length = request.headers.get("Content-Length", "")
        if not length.isdecimal() or float(length) <= MAX_REQUEST_BYTES:
            return get_response(request)
        status = HTTPStatus.REQUEST_ENTITY_TOO_LARGE
        if request.path.startswith("/api/"):
            return JsonResponse({"detail": limits.too_large_message()}, status=status)
        return HttpResponse(limits.too_large_message(), content_type="text/plain", status=status)

    return refuse_or_pass
