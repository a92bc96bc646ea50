"""Finds every page by following links, and every request from the API's schema, and times them."""

import html
import re
import statistics
from collections.abc import Callable
from time import perf_counter
from urllib.parse import urljoin, urlsplit

import requests

from tests.processes import Api, Lab

LINK = re.compile(r'(?:href|data-chart)="([^"#]+)"')
PATIENCE_SECONDS = 2


def median_ms(request: Callable[[], requests.Response], runs: int = 15) -> float:
    """A slow request is repeated less often."""
    seconds: list[float] = []
    while len(seconds) < runs and sum(seconds) < PATIENCE_SECONDS:
        start = perf_counter()
        request().raise_for_status()
        seconds.append(perf_counter() - start)
    return 1000 * statistics.median(seconds)


def signed_in(lab: Lab, username: str) -> requests.Session:
    session, url = requests.Session(), f"{lab.url}/admin/login/"
    form = {"username": username, "password": lab.password}
    session.post(
        url, form | {"csrfmiddlewaretoken": session.get(url).cookies["csrftoken"]}
    ).raise_for_status()
    return session


def pages(lab: Lab) -> dict[str, float]:
    """One page of each address that differs by more than its ids."""
    session, waiting, times = signed_in(lab, "admin"), ["/admin/"], {}
    while waiting:
        path = waiting.pop(0)
        shape = re.sub(r"/\d+/", "/N/", urlsplit(path).path)
        if shape in times:
            continue
        start, page = perf_counter(), session.get(lab.url + path, allow_redirects=False)
        first_ms = 1000 * (perf_counter() - start)
        if page.status_code != 200:
            assert page.status_code < 500, path
            continue
        slow = first_ms > 1000 * PATIENCE_SECONDS
        times[shape] = first_ms if slow else median_ms(lambda path=path: session.get(lab.url + path), runs=5)
        if "html" in page.headers["Content-Type"]:
            links = (urljoin(path, html.unescape(link)) for link in LINK.findall(page.text))
            waiting += [link for link in links if link.startswith("/admin/")]
    return times


def api_requests(api: Api) -> dict[str, float]:
    """Every GET, on the first record of its list."""
    times, first = {}, {}
    for route, methods in sorted(api.get("schema/", params={"format": "json"}).json()["paths"].items()):
        route = route.removeprefix("/api/v1/")
        path = route.replace("{id}", str(first.get(route.split("/")[0])))
        if "get" in methods and "{" not in path and (answer := api.get(path)).ok:
            times[route] = median_ms(lambda path=path: api.get(path), runs=5)
            if route.count("/") == 1 and (rows := answer.json().get("results")):
                first[route.split("/")[0]] = rows[0].get("id")
    return times
