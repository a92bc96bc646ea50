"""A double tap or a resent request must not make a form's records twice."""

import hashlib
from functools import wraps
from typing import Any

from django.contrib import messages
from django.core.files import File
from django.db import transaction
from django.http import HttpResponseBase, HttpResponseRedirect
from django.utils.datastructures import MultiValueDict

from specimens.models.sent_forms import SentForm
from specimens.services.files import sha256_of
from specimens.web.pages import Request, View


def stored_once(view: View) -> View:
    """For a view that redirects once it has stored something. Sent again, the form leads to the same page.

    The form's key is its CSRF token, which Django masks anew for each page. So a form that is filled in
    twice alike counts twice.
    """

    @wraps(view)
    def guarded(request: Request, **arguments: Any) -> HttpResponseBase:
        if "csrfmiddlewaretoken" not in request.POST:
            return view(request, **arguments)
        digest = fingerprint_of(request.path, request.POST, request.FILES)
        with transaction.atomic():
            # The unique digest makes a second request wait here for the first.
            form, is_first = SentForm.objects.get_or_create(digest=digest)
            if not is_first:
                messages.info(request, "The form was sent twice, and is stored once.")
                return HttpResponseRedirect(form.led_to)
            response = view(request, **arguments)
            if isinstance(response, HttpResponseRedirect):
                form.led_to = response.url
                form.save()
            else:
                transaction.set_rollback(True)
            return response

    return guarded


def fingerprint_of(*parts: str | MultiValueDict[str, Any]) -> str:
    """A digest of texts and of a form's fields, in which a file counts by its content."""

    def plain(value: Any) -> Any:
        if isinstance(value, MultiValueDict):
            return sorted((name, [plain(one) for one in values]) for name, values in value.lists())
        return f"{value.name} {sha256_of(value)}" if isinstance(value, File) else value

    return hashlib.sha256(repr([plain(part) for part in parts]).encode()).hexdigest()
