"""What the API answers when a service refuses."""

from typing import Any

from django.core.exceptions import ValidationError
from rest_framework import exceptions, status
from rest_framework.fields import get_error_detail
from rest_framework.response import Response
from rest_framework.views import exception_handler

from specimens.services.records import Conflict


def answer_for(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Conflict):
        return Response({"detail": error.message}, status.HTTP_409_CONFLICT)
    if isinstance(error, ValidationError):
        detail = get_error_detail(error)
        error = exceptions.ValidationError(detail if isinstance(detail, dict) else {"__all__": detail})
    return exception_handler(error, context)
