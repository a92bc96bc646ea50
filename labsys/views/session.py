"""Who is signed in. Each form asks before it is sent, so that an expired sign-in loses nothing."""

from django.http import HttpResponse, JsonResponse
from django.middleware.csrf import get_token

from specimens.web.pages import Request, show


def signed_in(request: Request) -> HttpResponse:
    """Also where someone lands who signs in again in a second tab."""
    if request.htmx:
        return JsonResponse({"user": request.user.username, "csrf_token": get_token(request)})
    return show(request, "labsys/signed_in.html", "You are signed in")
