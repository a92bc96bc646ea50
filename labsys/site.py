"""The custom AdminSite, which is the user interface for every role."""

from functools import wraps
from http import HTTPStatus
from typing import Any

from django.contrib import admin
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.module_loading import import_string

from labsys.menu import menu_for
from specimens import sharing
from specimens.web.pages import lab_of

# Django's ways to any record, which no page needs. The first asks for no permission.
UNUSED_ROUTES = ("view_on_site", "autocomplete")


class LabSite(admin.AdminSite):
    site_header = site_title = "labsys"
    site_url = None
    empty_value_display = "–"

    def get_urls(self) -> list[Any]:
        return [url for url in super().get_urls() if getattr(url, "name", "") not in UNUSED_ROUTES]

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        """Wrap every page of the site, so that a client gets none that `sharing` does not list."""

        @wraps(view)
        def admitted(request: Any, *args: Any, **kwargs: Any) -> Any:
            name = request.resolver_match.url_name or view.__name__
            sharing.require_shared(request, name)
            own_pages = (
                {} if request.user.is_technician else import_string("labsys.views.clients.CLIENT_VIEWS")
            )
            return own_pages.get(name, view)(request, *args, **kwargs)

        return super().admin_view(admitted, cacheable)

    def login(self, request: Any, extra_context: Any = None) -> HttpResponse:
        if request.htmx:
            # A page's own polling must not draw the sign-in form into it, over what someone is typing.
            return HttpResponse(status=HTTPStatus.UNAUTHORIZED)
        if request.method == "GET" and self.has_permission(request):
            return redirect("admin:index")
        context = self.each_context(request) | {"title": "Log in", "app_path": request.get_full_path()}
        return import_string("labsys.views.signin.login.SignInView").as_view(extra_context=context)(request)

    def password_change(self, request: Any, extra_context: Any = None) -> Any:
        view = import_string("labsys.views.signin.passwords.ChangePasswordView")
        return view.as_view(extra_context=self.each_context(request))(request)

    def index(self, request: Any, extra_context: Any = None) -> Any:
        return import_string("labsys.views.home.home")(request)

    def app_index(self, request: Any, app_label: str, extra_context: Any = None) -> Any:
        return redirect("admin:index")

    def each_context(self, request: Any) -> dict[str, Any]:
        lab = lab_of(request)
        menu = menu_for(request, lab) if request.user.is_authenticated else []
        here = [url for _, items in menu for _, url in items if url in request.path]
        return super().each_context(request) | {"menu": menu, "here": here, "lab": lab}

    def get_app_list(self, request: Any, app_label: str | None = None) -> list[Any]:
        return []  # The menu is arranged by task, not by app.
