"""A double tap or a resent request must not make a form's records twice."""

import hashlib
from functools import wraps
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponseBase, HttpResponseRedirect

from specimens.models.sent_forms import SentForm
from specimens.web.pages import Request, View


def stored_once(view: View) -> View:
    """For a view that redirects once it has stored new records, which have nothing unique to them.

    Django masks the CSRF token anew for each page, so a form that is filled in twice alike counts twice.
    """

    @wraps(view)
    def guarded(request: Request, **arguments: Any) -> HttpResponseBase:
        if "csrfmiddlewaretoken" not in request.POST:
            return view(request, **arguments)
        sent = [request.path, request.POST.urlencode(), *map(str, request.FILES.values())]
        with transaction.atomic():
            # The unique digest makes a second request wait here for the first.
            form, is_first = SentForm.objects.get_or_create(
                digest=hashlib.sha256(repr(sent).encode()).hexdigest()
            )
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
