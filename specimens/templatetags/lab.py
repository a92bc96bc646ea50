"""Filters and tags that every template has."""

from functools import lru_cache
from html import escape
from typing import Any

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from specimens import formatting
from specimens.addresses import page_of

register = template.Library()
register.filter("mm", formatting.millimetres)
register.filter("figure", formatting.figure)
register.filter("moment", formatting.moment)
register.simple_tag(page_of)
register.filter("date_or_moment", formatting.date_or_moment)
register.filter("elapsed", formatting.elapsed)

# Colour is never the only signal.
SIGNS = {"good": "✓", "warn": "!", "bad": "✕", "wait": "…", "info": "i"}


@register.filter
def remarks_for(line: Any, user: Any) -> list[str]:
    """Return a result's remarks.

    Those of a voided or corrected one are staff's reasons, and are hidden from clients.
    """
    return line.remarks if line.result.is_live or user.is_technician else []


@register.filter
def as_options(choices: list[dict[str, Any]]) -> SafeString:
    """Render a list filter's choices. There may be hundreds, and a template's loop is slow."""
    options = (
        f'<option value="{escape(one["query_string"])}"{" selected" * one["selected"]}>'
        f"{escape(str(one['display']))}</option>"
        for one in choices
    )
    return mark_safe("".join(options))


@register.simple_tag
@lru_cache(maxsize=1000, typed=True)
def badge(tone: str, text: str) -> SafeString:
    return format_html(
        '<span class="badge {}"><b aria-hidden="true">{}</b>{}</span>', tone, SIGNS[tone], text
    )
