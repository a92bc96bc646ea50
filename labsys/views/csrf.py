"""What someone sees whose form fails the CSRF check. Mostly they have signed in since the page was opened."""

from http import HTTPStatus
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse


def failure(request: Any, reason: str = "") -> HttpResponse:
    if request.path != reverse("admin:login"):
        return render(request, "labsys/stale_form.html", status=HTTPStatus.FORBIDDEN)
    if request.user.is_authenticated:
        messages.info(request, f"You are signed in already, as {request.user.username}.")
    else:
        messages.warning(request, "That page had expired, or cookies are turned off. Please sign in again.")
    # The sign-in page sends on whoever is signed in, and gives anyone else a fresh form.
    return redirect(request.get_full_path())
