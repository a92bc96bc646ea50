"""Reading the lab's settings from environment variables.

A wrong value stops every command at its start. The message names the variable and never repeats the
value, since that may hold a password.
"""

import math
import os
import re
import sys
from collections.abc import Callable, Collection
from datetime import time, timedelta
from difflib import get_close_matches
from email.utils import parseaddr
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import SplitResult, quote, urlsplit
from zoneinfo import ZoneInfo, available_timezones

from django.core.exceptions import ValidationError
from django.core.validators import EmailValidator
from environ import Env

T = TypeVar("T")
PREFIX = "LABSYS_"
LOG_LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL")
MAX_SECONDS = 366 * 86400
IMPLICIT_TLS_PORT, STARTTLS_PORT = 465, 587

known_names = {"LABSYS_DATA_DIR"}


class SettingError(ValueError):
    """Its message says what the value must be, and is safe to show."""


def setting(name: str, parse: Callable[[str], T], default: str) -> T:
    """Parse a variable's value, or `default` if it is unset or empty."""
    known_names.add(name)
    try:
        return parse(os.environ.get(name, "").strip() or default)
    except SettingError as error:
        raise SystemExit(f"The setting {name} {error}.") from None


def optional(name: str, parse: Callable[[str], T]) -> T | None:
    return setting(name, lambda text: parse(text) if text else None, "")


def together(*names: str, also: str) -> None:
    """Stop if one of these is set without the rest, or without the one that they `also` need."""
    given = [name for name in (*names, also) if os.environ.get(name, "").strip()]
    missing = [name for name in (*names, also) if name not in given]
    if missing and {*given} - {also}:
        raise SystemExit(f"The setting {given[0]} must come with {', '.join(missing)}.")


def warn_of_unknown_names() -> None:
    """A misspelt name would otherwise leave its setting at the default without a word."""
    for name in sorted(name for name in os.environ.keys() - known_names if name.startswith(PREFIX)):
        (closest,) = get_close_matches(name, known_names, n=1, cutoff=0)
        print(f"{name} is no setting of labsys, and is ignored. Is {closest} meant?", file=sys.stderr)


def one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text.upper() not in choices:
            raise SettingError(f"must be one of {', '.join(choices)}")
        return text.upper()

    return parse


def count(text: str) -> int:
    if not re.fullmatch("[0-9]{1,6}", text):
        raise SettingError("must be a whole number, from 0 up")
    return int(text)


def pause(text: str) -> timedelta:
    """A number of seconds, which may be zero."""
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds <= MAX_SECONDS:
        raise SettingError("must be a number of seconds, from 0 up to a year's")
    return timedelta(seconds=seconds)


def interval(text: str) -> timedelta:
    if not (length := pause(text)):
        raise SettingError("must be above 0 seconds")
    return length


def time_of_day(text: str) -> time:
    if found := re.fullmatch("([01]?[0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9]))?", text):
        hour, minute, second = map(int, found.groups("0"))
        return time(hour, minute, second)
    raise SettingError("must be a time of day, such as 03:15")


def time_zone(text: str) -> str:
    try:
        return ZoneInfo(text).key
    except (KeyError, ValueError, OSError):
        (closest,) = get_close_matches(text, available_timezones(), n=1) or ["Europe/Berlin"]
        raise SettingError(f"must name a time zone, such as {closest}") from None


def code_page(text: str) -> str:
    try:
        b"text".decode(text, "replace")
    except (LookupError, UnicodeError):
        raise SettingError("must name a text encoding, such as cp1250") from None
    return text


def folder(text: str) -> Path:
    """It need not exist: the lab must start while a disk is not connected."""
    path = Path(os.path.expanduser(text))  # noqa: PTH111  Path's own method raises for an unknown user.
    if not path.is_absolute():
        raise SettingError(r"must be a folder's whole path, such as /mnt/nas/labsys or D:\labsys")
    return path


def mail_address(text: str) -> str:
    try:
        EmailValidator()(parseaddr(text)[1])
    except ValidationError:
        raise SettingError("must be an e-mail address, such as Test lab <lab@example.org>") from None
    return text


def site_url(text: str) -> str:
    example = "http://labpc:8000 or https://lab.example.org"
    url = split_url(text, ("http", "https"), example)
    if not url.hostname or url.username or url.path.strip("/") or url.query or url.fragment:
        raise SettingError(f"must hold only the site's name and port, as in {example}")
    return f"{url.scheme}://{url.netloc.lower()}"


def issuer_url(text: str) -> str:
    """Without TLS anyone on the way could answer for the provider, so only this computer may do without."""
    example = "https://login.example.org/realms/lab"
    url = split_url(text, ("http", "https"), example)
    is_safe = url.scheme == "https" or url.hostname in ("localhost", "127.0.0.1", "::1")
    if not (url.hostname and is_safe) or url.username or url.query or url.fragment:
        raise SettingError(f"must be the provider's https address, such as {example}")
    return text.removesuffix("/.well-known/openid-configuration").rstrip("/")


def database_url(text: str) -> dict[str, Any]:
    schemes = ("postgres", "postgresql", "psql", "pgsql", "sqlite")
    split_url(text, schemes, "postgres://user:password@host/database")
    return Env.db_url_config(text)


def redis_url(text: str) -> str:
    split_url(text, ("redis", "rediss", "redis+socket"), "redis://host:6379/0")
    return text


def mail_url(text: str) -> dict[str, Any]:
    """Return Django's EMAIL_ settings. The password may be written as it is, or percent-encoded."""
    text = re.sub("(?<=://).*(?=@)", lambda login: quote(login[0], safe="%:"), text)
    url = split_url(text, Env.EMAIL_SCHEMES, "smtp+tls://user:password@host:587")
    if url.scheme == "smtps":  # django-environ takes it for STARTTLS, unlike other mail programs.
        url = url._replace(scheme="smtp+ssl")
    if url.scheme.startswith("smtp") and not url.hostname:
        raise SettingError("must name the mail server, as in smtp+tls://user:password@host:587")
    # Either mistake would leave both sides waiting for the other to speak first.
    if url.port == IMPLICIT_TLS_PORT and url.scheme != "smtp+ssl":
        raise SettingError(f"must start with smtps:// for port {IMPLICIT_TLS_PORT}")
    if url.port == STARTTLS_PORT and url.scheme == "smtp+ssl":
        raise SettingError(f"must start with smtp+tls:// for port {STARTTLS_PORT}")
    return Env.email_url_config(url.scheme + text[text.index(":") :])


def split_url(text: str, schemes: Collection[str], example: str) -> SplitResult:
    try:
        url = urlsplit(text)
        url.port  # noqa: B018  It is checked when it is read.
        is_whole = not (url.netloc and "@" in url.path + url.fragment)
    except ValueError:
        is_whole = False
    if not is_whole:
        raise SettingError(
            f"must be an address such as {example}, with a number for its port. "
            "In a password, write # as %23, / as %2F and ? as %3F"
        )
    if url.scheme not in schemes or "://" not in text:
        raise SettingError(f"must be an address such as {example}")
    return url
