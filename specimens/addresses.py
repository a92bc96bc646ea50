"""The addresses of records' pages."""

from functools import cache

from django.urls import reverse


def page_of(name: str, pk: int) -> str:
    """Like `reverse(name, args=[pk])`, but quick enough for each row of a list."""
    return _pattern(name).format(pk)


@cache
def _pattern(name: str) -> str:
    return reverse(name, args=[0]).replace("/0/", "/{:d}/")
