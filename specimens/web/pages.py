"""The parts of a page: its route with a role check, its rendering inside the admin, and its panels."""

from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple

from django.contrib import admin
from django.core.paginator import Page, Paginator
from django.db import models
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import URLPattern, path
from django.utils.safestring import SafeString, mark_safe

from specimens import sharing
from specimens.access import Role, require_role
from specimens.models.people import User
from specimens.models.projects import Lab


class Request(HttpRequest):
    """A request from someone who is signed in."""

    user: User
    htmx: Any


View = Callable[..., HttpResponseBase]


def page(route: str, view: View, role: Role, **extra: Any) -> URLPattern:
    """Like `path`, for users of this role or a higher one. The URL's name is `admin:<the view's name>`.

    A client gets the page only if `sharing` lists it too. Any `extra` arguments are passed to the view.
    """

    @wraps(view)
    def guarded(request: Request, **arguments: Any) -> HttpResponseBase:
        require_role(request.user, role)
        return view(request, **arguments, **extra)

    guarded.role = role  # type: ignore[attr-defined]
    return path(route, admin.site.admin_view(guarded), name=view.__name__)


def lab_of(request: Any) -> Lab:
    """Return the lab's details, which are read once for each request."""
    if not hasattr(request, "lab"):
        request.lab = Lab.get()
    return request.lab


def show(request: Request, template: str, title: str, **context: Any) -> HttpResponse:
    return render(request, template, {**admin.site.each_context(request), "title": title, **context})


def show_form(
    request: Request, title: str, form: BaseForm, back: models.Model | None, **context: Any
) -> HttpResponse:
    """Render a page that is one form. The context may name its button (`verb`) and give an `intro`."""
    return show(request, "specimens/form.html", title, form=form, back=back, **context)


def paginate(request: Request, rows: Any, per_page: int, parameter: str = "page") -> Page:
    return Paginator(rows, per_page).get_page(request.GET.get(parameter))


Context = dict[str, Any] | None


class Panel(NamedTuple):
    """A part of a record's page. `labsys.views.panels` lists those of each page."""

    get_context: Callable[[Request, Any], Context]
    """Takes the request and the record. It returns None to hide the panel."""
    template: str
    live: bool = False
    """A live panel is rendered again when readings or forecasts change, so it must hold no form."""


def render_panels(
    request: Request, panels: list[Panel], record: models.Model, only_live: bool = False
) -> SafeString:
    parts = []
    for panel in panels:
        name = panel.get_context.__name__
        if (only_live and not panel.live) or not sharing.shows_panel(request, name):
            continue
        context = panel.get_context(request, record)
        # A live panel with nothing to show keeps its place, so that it can come and go.
        if context is not None or panel.live:
            frame = {"panel": panel, "panel_id": name, "refreshing": only_live, "is_hidden": context is None}
            frame["is_provisional"] = sharing.is_provisional(request) and name in sharing.PROVISIONAL_PANELS
            parts.append(render_to_string("specimens/panel.html", (context or {}) | frame, request))
    return mark_safe("".join(parts))
