"""The `Idempotency-Key` header, which makes any POST to the API safe to send again."""

import hashlib
import json
from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.http import HttpResponse, HttpResponseBase, QueryDict
from rest_framework import exceptions, status
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from specimens.models.idempotency import IdempotencyKey
from specimens.web.resending import fingerprint_of

HEADER = "Idempotency-Key"
MAX_LENGTH = 255


class KeyReused(exceptions.APIException):
    status_code = status.HTTP_422_UNPROCESSABLE_ENTITY
    default_detail = f"This {HEADER} was used for another request. Give each request its own."


def answer_once(handler: Callable[..., Response], request: Request, **arguments: Any) -> HttpResponseBase:
    """Run the handler, or repeat the answer that it gave to this key. A refusal uses up no key."""
    key = request.headers[HEADER]
    if not 0 < len(key) <= MAX_LENGTH:
        raise exceptions.ParseError(f"An {HEADER} has 1 to {MAX_LENGTH} characters.")
    data = request.data if isinstance(request.data, QueryDict) else json.dumps(request.data, sort_keys=True)
    fingerprint = fingerprint_of(request.get_full_path(), data)
    with transaction.atomic():
        # The unique digest makes a second request wait here for the first.
        used, is_first = IdempotencyKey.objects.get_or_create(
            digest=hashlib.sha256(f"{request.user.pk} {key}".encode()).hexdigest(),
            defaults={"fingerprint": fingerprint},
        )
        if used.fingerprint != fingerprint:
            raise KeyReused
        if not is_first:
            headers = {"Idempotent-Replayed": "true"}
            return HttpResponse(used.body, "application/json", used.status, headers=headers)
        response = handler(request, **arguments)
        if status.is_success(response.status_code):
            used.status, used.body = response.status_code, JSONRenderer().render(response.data).decode()
            used.save()
        else:
            transaction.set_rollback(True)
        return response
