"""Idempotency keys, so that a form or an API request that is sent twice is stored once."""

import hashlib
import json
from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from django.contrib import messages
from django.core.files import File
from django.db import transaction
from django.http import HttpResponse, HttpResponseBase, HttpResponseRedirect, QueryDict
from django.utils.datastructures import MultiValueDict
from rest_framework import exceptions, status
from rest_framework.renderers import JSONRenderer
from rest_framework.response import Response

from specimens.models.idempotency import IdempotencyKey
from specimens.services.files import sha256_of
from specimens.web.pages import Request, View

HEADER = "Idempotency-Key"
MAX_LENGTH = 255


class KeyReused(exceptions.APIException):
    status_code = status.HTTP_422_UNPROCESSABLE_ENTITY
    default_detail = f"This {HEADER} was used for another request. Give each request its own."


def idempotent(view: View) -> View:
    """Decorate a view that redirects once it has stored something. A repeat gets the same redirect."""

    @wraps(view)
    def wrapper(request: Request, **arguments: Any) -> HttpResponseBase:
        if not (key := form_key(request)):
            return view(request, **arguments)
        run = partial(view, request, **arguments)
        return _run_once(key, run, lambda response: getattr(response, "url", ""), partial(_redirect, request))

    return wrapper


def form_key(request: Request) -> str:
    """Return a form's idempotency key, or an empty text if the request holds no form.

    The key covers the CSRF token, which Django masks anew for each page. A form that is filled in twice
    with the same values therefore counts twice.
    """
    has_form = "csrfmiddlewaretoken" in request.POST
    return fingerprint_of(request.path, request.POST, request.FILES) if has_form else ""


def is_repeat(request: Request) -> bool:
    """Use up this form's key, and say whether it was used before. For an answer that must not be stored."""
    return bool(key := form_key(request)) and not IdempotencyKey.objects.get_or_create(digest=key)[1]


def replay_form(request: Request) -> HttpResponse | None:
    """Repeat the redirect that this form got before, for a view whose service stores the key itself."""
    used = IdempotencyKey.objects.filter(digest=form_key(request)).first()
    return _redirect(request, used.response) if used else None


def handle_once(handler: Callable[..., Response], request: Any, **arguments: Any) -> HttpResponseBase:
    """Run an API handler, or repeat the response that it gave to the request's `Idempotency-Key`."""
    key = request.headers[HEADER]
    if not 0 < len(key) <= MAX_LENGTH:
        raise exceptions.ParseError(f"An {HEADER} has 1 to {MAX_LENGTH} characters.")
    data = request.data if isinstance(request.data, QueryDict) else json.dumps(request.data, sort_keys=True)
    fingerprint = fingerprint_of(request.get_full_path(), data)

    def serialize(response: Response) -> str:
        if not status.is_success(response.status_code):
            return ""
        return json.dumps([fingerprint, response.status_code, JSONRenderer().render(response.data).decode()])

    def replay(stored: str) -> HttpResponse:
        first_fingerprint, code, body = json.loads(stored)
        if first_fingerprint != fingerprint:
            raise KeyReused
        return HttpResponse(body, "application/json", code, headers={"Idempotent-Replayed": "true"})

    digest = fingerprint_of(str(request.user.pk), key)
    return _run_once(digest, partial(handler, request, **arguments), serialize, replay)


def fingerprint_of(*parts: str | MultiValueDict[str, Any]) -> str:
    """A digest of texts and of a form's fields, in which a file counts by its content."""

    def plain(value: Any) -> Any:
        if isinstance(value, MultiValueDict):
            return sorted((name, [plain(one) for one in values]) for name, values in value.lists())
        return f"{value.name} {sha256_of(value)}" if isinstance(value, File) else value

    return hashlib.sha256(repr([plain(part) for part in parts]).encode()).hexdigest()


@transaction.atomic
def _run_once(
    digest: str, run: Callable[[], Any], serialize: Callable[[Any], str], replay: Callable[[str], Any]
) -> HttpResponseBase:
    """`serialize` returns an empty text for a refusal, which stores nothing and leaves the key unused."""
    # The unique digest makes a second request wait here for the first.
    key, is_first = IdempotencyKey.objects.get_or_create(digest=digest)
    if not is_first:
        return replay(key.response)
    response = run()
    key.response = serialize(response)
    if key.response:
        key.save()
    else:
        transaction.set_rollback(True)
    return response


def _redirect(request: Request, url: str) -> HttpResponse:
    messages.info(request, "The form was sent twice, and is stored once.")
    return HttpResponseRedirect(url)
