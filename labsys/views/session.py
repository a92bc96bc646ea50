"""Views for a sign-in that has expired or changed.

Each form checks it before it is sent, so that nothing typed is lost.
"""

from http import HTTPStatus
from typing import Any

from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect, render
from django.urls import reverse

from specimens.web.pages import Request, show


def signed_in(request: Request) -> HttpResponse:
    """Tell a form's script who is signed in, or show the page that follows signing in from a second tab."""
    if request.htmx:
        return JsonResponse({"user": request.user.username, "csrf_token": get_token(request)})
    return show(request, "labsys/signed_in.html", "You are signed in")


def csrf_failure(request: Any, reason: str = "") -> HttpResponse:
    """Handle a form that fails the CSRF check. Usually its user has signed in again since opening it."""
    if request.path != reverse("admin:login"):
        return render(request, "labsys/stale_form.html", status=HTTPStatus.FORBIDDEN)
    if request.user.is_authenticated:
        messages.info(request, f"You are signed in already, as {request.user.username}.")
    else:
        messages.warning(request, "That page had expired, or cookies are turned off. Please sign in again.")
    # The sign-in page sends on whoever is signed in, and gives anyone else a fresh form.
    return redirect(request.get_full_path())
