"""The API's exception handler, which turns the services' errors into responses."""

from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, ValidationError
from rest_framework import exceptions, status
from rest_framework.fields import get_error_detail
from rest_framework.response import Response
from rest_framework.views import exception_handler

from specimens.services.records import Conflict


def api_exception_handler(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, RequestDataTooBig):
        limit = (
            f"The body is larger than {settings.DATA_UPLOAD_MAX_MEMORY_SIZE / 2**20:g} MB. Send it in parts."
        )
        return Response({"detail": limit}, status.HTTP_413_REQUEST_ENTITY_TOO_LARGE)
    if isinstance(error, Conflict):
        return Response({"detail": error.message}, status.HTTP_409_CONFLICT)
    if isinstance(error, ValidationError):
        detail = get_error_detail(error)
        error = exceptions.ValidationError(detail if isinstance(detail, dict) else {"__all__": detail})
    return exception_handler(error, context)
