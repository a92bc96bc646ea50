"""Someone at the site, whose every request is watched and then undone."""

import io
import re
import zipfile
from typing import NamedTuple
from urllib.parse import urljoin

from django.db import connection, transaction
from django.test import Client

from specimens.services import tokens

WRITE = re.compile(r'(?:INSERT INTO|UPDATE|DELETE FROM) "(\w+)"')


class Seen(NamedTuple):
    request: str
    status: int
    """At the end of its redirects. Being sent to sign in counts as 401."""
    text: str
    """A workbook is unpacked."""
    response: object
    written: set[str]
    """Tables, but for the session's."""
    after: object
    queries: int


class Visitor:
    def __init__(self, user=None):
        self.client, self.session, self.token = Client(raise_request_exception=False), {}, {}
        if user:
            self.client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
            self.session = {"sessionid": self.client.session.session_key}
            self.token = {"Authorization": f"Token {tokens.issue(user=user)}"}

    def send(self, method, url, data=None, if_written=lambda: None):
        """`if_written` looks at the database before a change is undone."""
        written, queries, options = set(), [], {"data": data}

        def watch(execute, sql, *others):
            written.update({*WRITE.findall(sql)} - {"django_session"})
            queries.append(sql)
            return execute(sql, *others)

        self.client.cookies.clear()
        if url.startswith("/api/") and "/docs/" not in url:
            options |= {"headers": self.token}
            options |= {} if method == "GET" else {"content_type": "application/json"}
        else:
            self.client.cookies.load(self.session)
        with transaction.atomic(), connection.execute_wrapper(watch):
            response = getattr(self.client, method.lower())(url, **options)
            while response.status_code in (301, 302) and not _is_sent_off(response):
                place = urljoin(response.request["PATH_INFO"], response["Location"])
                response = self.client.get(place, headers=options.get("headers"))
            body, after = response.getvalue(), if_written() if written else None
            transaction.set_rollback(True)
        status = 401 if _is_sent_off(response) else response.status_code
        return Seen(f"{method} {url}", status, _text_of(body), response, written, after, len(queries))

    def get(self, url, **query):
        return self.send("GET", url, query)


def _is_sent_off(response):
    return "/login/" in response.get("Location", "")


def _text_of(body):
    if body.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(body)) as book:
            body = b"".join(map(book.read, book.namelist()))
    return body.decode(errors="replace")
