"""Middleware that keeps a session from every page and resource, while it lacks a required second factor."""

from http import HTTPStatus
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin

from specimens.services import second_factors
from specimens.web.pages import lab_of

STILL_OPEN = {
    *("set_up_second_factor", "provider_confirm", "logout", "jsi18n", "healthz", "chart_library"),
    *("login", "enter_code", "forgot_password", "choose_password", "provider_sign_in", "provider_return"),
}


class RequireSecondFactor(MiddlewareMixin):
    def process_view(self, request: Any, *view: Any) -> HttpResponse | None:
        if request.resolver_match.url_name in STILL_OPEN or not request.user.is_authenticated:
            return None
        if not second_factors.is_missing(request.user, lab_of(request)):
            return None
        if request.htmx or request.path.startswith("/api/"):
            # An open page then keeps what was typed, and its link to sign in again leads to the set-up.
            why = "This lab requires a second factor. Open the home page, and set yours up."
            return JsonResponse({"detail": why}, status=HTTPStatus.UNAUTHORIZED)
        return redirect_to_login(request.get_full_path(), "admin:set_up_second_factor")
