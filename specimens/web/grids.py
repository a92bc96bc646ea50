"""The server's half of a bench grid, such as the reading round. `static/specimens/grid.js` is the other.

A grid is one form, with a row for each record. A row's fields are named `<id>-<field>`. The browser keeps
what is typed until it is told that the row is stored, and asks for rows that the page lacks by `?also=`.
"""

import re
from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.utils import timezone

from specimens.web.pages import Request

ROWS_A_PAGE = 50


def ids_in(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"[0-9]{1,18}", text)[: 5 * ROWS_A_PAGE]]


def typed_ids(data: QueryDict, names: Iterable[str]) -> set[int]:
    """Return the ids of the rows that have a value in any of these fields."""
    pattern = re.compile(rf"([0-9]{{1,18}})-(?:{'|'.join(names)})")
    return {
        int(found[1])
        for name, value in data.items()
        if (found := pattern.fullmatch(name)) and str(value).strip()
    }


def row_data(data: QueryDict, pk: int, names: Iterable[str], shared: forms.Form) -> dict[str, Any]:
    """Return one row's fields. A time that `shared` gives for all rows replaces the time of typing."""
    own = {f"{pk}-{name}": data.get(f"{pk}-{name}") for name in names}
    all_at = shared.cleaned_data["observed_at"] if shared.is_valid() else None
    # A row that is left from an earlier sheet of paper keeps the time of that sheet.
    if on_paper := data.get(f"{pk}-paper_time") or (all_at and all_at.isoformat()):
        own[f"{pk}-observed_at"] = on_paper
    return own


def report_missing(request: Request, count: int) -> None:
    if count:
        messages.error(request, f"Not stored: {count} value{pluralize(count)} outside your projects.")


def mark_stored(request: Request, grid: str, ids: Iterable[int]) -> None:
    request.session[f"{grid}_stored"] = list(ids)


def state_for_script(request: Request, grid: str) -> dict[str, Any]:
    return {
        "user": request.user.pk,
        "now": timezone.now().timestamp() * 1000,
        "stored": request.session.pop(f"{grid}_stored", []),
    }


def start_afresh(request: Request) -> HttpResponse:
    """Redirect to the same grid, without the rows that the browser had asked for."""
    query = request.GET.copy()
    query.pop("also", None)
    return redirect(f"{request.path}?{query.urlencode()}" if query else request.path)
