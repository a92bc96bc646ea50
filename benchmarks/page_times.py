"""The part of `concrete_pages` that runs inside the lab.

The concrete samples are added to the lab of the tests' walk of routes, which has a record of every kind.
"""

import json
import re
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from pathlib import Path
from random import Random
from time import process_time
from typing import Any

from django.db import connection, transaction
from django.test import Client
from django.utils import timezone

from benchmarks import concrete_lab
from labsys.models.reports import Report
from labsys.reports import workflow
from predictions import tasks
from specimens.models.materials import Material
from specimens.models.people import User
from specimens.models.planning import PlannedTest
from specimens.models.projects import Project
from specimens.models.results import Result
from specimens.models.specimens import Specimen
from specimens.services import results, tokens
from specimens.tasks import screen_sets
from specimens.web.batches import MAX_BATCH
from tests.labsys.access import two_projects
from tests.labsys.access.routes import RANKS, routes, rules
from tests.making import run_due_jobs

IDS = Path("ids.json")
JSON = "application/json"
NO_PAGE = re.compile("POST|/export/|/api/v1/schema/")
TARGET_MS, RUNS, PATIENCE_MS = 60, 7, 1000
SEARCHES_AND_FILTERS = """
search/?q=T-12 search/?q=CS1 search/?q=Concrete specimens/sample/?q=T-12 specimens/specimenset/?q=CS12
specimens/specimen/?q=CS12 specimens/specimen/?q=Concrete specimens/specimen/?show=limit
specimens/specimen/?show=due specimens/specimen/?show=early specimens/specimen/?o=-9 specimens/specimen/?p=30
specimens/specimen/?project__id__exact={project} specimens/specimenset/?project__id__exact={project}
specimens/sample/?project__id__exact={project} specimens/result/?q=CS12 labsys/report/?q=CS12
labsys/report/?state__exact=submitted project/{project}/?rule=en206-continuous certificates/?interim=1
"""


def build(result_count: int) -> None:
    lab = two_projects.build()
    technician, manager = lab.people["technician"], lab.people["manager"]
    concrete_lab.fill(result_count, manager)
    for project in Project.objects.filter(code__startswith="C"):
        project.members.add(technician)
    concrete_lab.certify(lab.people["administrator"], manager)
    for made in (lab.own, lab.other):
        workflow.reject(user=manager, report=made["draft"], reason="Its data have changed.")
    run_due_jobs([tasks.forecast, tasks.estimate_early, screen_sets])

    report = Report.objects.filter(state=Report.State.APPROVED, sample__mix__isnull=False).latest("pk")
    result = Result.objects.filter(specimen__set__sample=report.sample).latest("pk")
    report.project.members.add(lab.people["client"])
    concrete = {
        "project": report.project,
        "report": report,
        "draft": Report.objects.latest("pk"),
        "sample": report.sample,
        "mix": result.specimen.set.mix,
        "casting": result.specimen.set,
        "cylinder": result.specimen,
        "result": result,
    }
    IDS.write_text(json.dumps({name: one.pk for name, one in (lab.shared | lab.own | concrete).items()}))


def measure(only: str) -> None:
    import labsys.wsgi  # noqa: F401  It sets the garbage collector up as the web process has it.

    runs, chance = defaultdict(list), Random(1)
    for _ in range(RUNS):  # In rounds, so that no page has all its runs in one slow moment of the machine.
        for name, send in _requests(chance):
            is_patient = sum(run[0] for run in runs[name]) < PATIENCE_MS
            if re.search(only, name) and is_patient and (timed := _timed(send)):
                runs[name].append(timed)
    lines = [(*statistics.median_low(own), name) for name, own in runs.items() if own]
    print(f"\n{Result.objects.count():,} results\n CPU ms  queries      kB")
    for milliseconds, queries, size, name in sorted(lines, reverse=True):
        print(f"{milliseconds:7,.0f} {queries:8} {size / 1000:7,.0f}  {name}")
    if times := [milliseconds for milliseconds, *_, name in lines if not NO_PAGE.search(name)]:
        slow, median = sum(one > TARGET_MS for one in times), statistics.median(times)
        print(
            f"Of {len(times)} pages and requests, {slow} take over {TARGET_MS} ms. Median: {median:.0f} ms."
        )


def _requests(chance: Random) -> Iterator[tuple[str, Callable[[], Any]]]:
    ids, table = json.loads(IDS.read_text()), rules()
    pages = {
        route.url(ids.get(rule.record, 0)): rule.read
        for route in routes()
        for rule in table
        if rule.name == route.name and "GET" in route.methods and "format" not in route.pattern
    }
    pages |= {f"/admin/{path}": "client" for path in SEARCHES_AND_FILTERS.format(**ids).split()}
    pages |= {f"/admin/export/list/{name}.csv": "manager" for name in ("sample", "specimenset", "result")}
    for role in ("administrator", "technician", "client"):
        browser = signed_in(role)
        for url, least in chance.sample([*pages.items()], len(pages)):
            if RANKS.index(least) <= RANKS.index(role):
                yield f"{role} {url}", partial(browser.get, url)
    technician = signed_in("technician")
    for name, (url, body) in _largest_writes(ids).items():
        yield f"technician POST {name}", partial(_undone, technician.post, url, json.dumps(body), JSON)
    with transaction.atomic():
        _store_results()
        yield "manager /admin/, just after 200 results", partial(signed_in("manager").get, "/admin/")
        transaction.set_rollback(True)


def _largest_writes(ids: dict[str, int]) -> dict[str, tuple[str, Any]]:
    start, code = timezone.now() - timedelta(days=1), Specimen.objects.get(pk=ids["specimen"]).code
    times = ((start + timedelta(seconds=n)).isoformat() for n in range(MAX_BATCH))
    readings = [{"specimen": code, "observed_at": when, "deformation_mm": 0.4} for when in times]
    ingredients = Material.objects.filter(name__endswith="(generated)")
    components = [
        {"material": one.pk, "basis": "parts", "amounts": list(range(1, levels + 1))}
        for one, levels in zip(ingredients, (10, 10, 5, 1, 1), strict=True)
    ]
    series = {"name": "Series", "project": ids["project"], "components": components}
    return {
        "10,000 readings": ("/api/v1/readings/", readings),
        "a series of 500 mixes": ("/api/v1/mixes/series/", series),
    }


@transaction.atomic
def _undone(send: Callable[..., Any], *arguments: Any) -> Any:
    response = send(*arguments)
    assert response.status_code == 201, response.text
    transaction.set_rollback(True)
    return response


def signed_in(username: str) -> Client:
    user = User.objects.get(username=username)
    browser = Client(headers={"Host": "localhost", "Authorization": f"Token {tokens.issue(user=user)}"})
    browser.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    browser.handler.load_middleware()  # A web process does this at its start.
    return browser


def _store_results() -> None:
    plans = PlannedTest.objects.waiting().filter(specimen__code__startswith="CS").select_related("specimen")
    entries = [
        results.ResultEntry(one.specimen, one.kind, timezone.now(), concrete_lab.crushing(40, one.age_days))
        for one in plans[:200]
    ]
    results.record(user=User.objects.get(username="technician"), entries=entries)


def _timed(send: Callable[[], Any]) -> tuple[float, int, int] | None:
    """Return the CPU ms, the queries and the bytes, or None if it redirects or is refused."""
    queries: list[str] = []

    def count(execute: Callable[..., Any], sql: str, *others: Any) -> Any:
        queries.append(sql)
        return execute(sql, *others)

    start = process_time()
    with connection.execute_wrapper(count):
        response = send()
        size = len(response.getvalue())
    milliseconds = 1000 * (process_time() - start)
    assert response.status_code < 500
    return (milliseconds, len(queries), size) if response.status_code < 300 else None
