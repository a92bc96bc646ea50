"""Registering pages, their place in the menu, and panels on the page of a record."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, NamedTuple

from django.contrib import admin
from django.db import models
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from specimens import sharing
from specimens.access import Role, require_role
from specimens.models.people import User

MENU_GROUPS = ("Bench", "Results", "Mixes", "Models", "Set-up")


class Request(HttpRequest):
    """A request from someone who is signed in."""

    user: User
    htmx: Any


class Menu(NamedTuple):
    group: str
    order: int
    label: str


View = Callable[..., HttpResponseBase]


@dataclass(frozen=True)
class Page:
    route: str
    view: View
    role: Role
    menu: Menu | None


PAGES: dict[str, Page] = {}


def page(route: str, *, role: Role, menu: Menu | None = None) -> Callable[[View], View]:
    """Put a view in the site, as `admin:<its name>`, for this role and those above it."""

    def register(view: View) -> View:
        @wraps(view)
        def guarded(request: Request, **arguments: Any) -> HttpResponseBase:
            require_role(request.user, role)
            return view(request, **arguments)

        PAGES[view.__name__] = Page(route, guarded, role, menu)
        return guarded

    return register


def show(request: Request, template: str, title: str, **context: Any) -> HttpResponse:
    return render(request, template, {**admin.site.each_context(request), "title": title, **context})


Context = dict[str, Any] | None
Source = Callable[[Request, Any], Context]


class Panel(NamedTuple):
    order: int
    template: str
    source: Source
    live: bool


PANELS: dict[type[models.Model], list[Panel]] = defaultdict(list)


def panel(
    model: type[models.Model], order: int, template: str, live: bool = False
) -> Callable[[Source], Source]:
    """Add a section to the page of a specimen or set, or to a `User`'s home page.

    The function gives its context, or None to hide it.
    A live panel is drawn afresh when readings or forecasts change, so it must hold nothing typed.
    """

    def register(source: Source) -> Source:
        PANELS[model].append(Panel(order, template, source, live))
        PANELS[model].sort(key=lambda one: one.order)
        return source

    return register


def panels_of(request: Request, record: models.Model, only_live: bool = False) -> SafeString:
    parts = []
    for one in PANELS[record._meta.model]:
        name = one.source.__name__
        if (only_live and not one.live) or not sharing.shows_panel(request, name):
            continue
        context = one.source(request, record)
        # A live panel with nothing to show keeps its place, so that it can come and go.
        if context is not None or one.live:
            frame = {"panel": one, "panel_id": name, "refreshing": only_live, "is_hidden": context is None}
            frame["is_provisional"] = sharing.is_provisional(request) and name in sharing.PROVISIONAL_PANELS
            parts.append(render_to_string("specimens/panel.html", (context or {}) | frame, request))
    return mark_safe("".join(parts))
