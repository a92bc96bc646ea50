"""CPU time of the manager's pages in a lab of 10,000 specimens: python -m benchmarks.board

The lab is made in a scratch folder from copies of the demo's rows, on SQLite.
"""

import os
import statistics
import tempfile
import time
from typing import Any

import django

SPECIMENS, EDITS_EACH, RUNS = 10_000, 10, 9
PAGES = {
    "Board": "/admin/",
    "Specimens": "/admin/specimens/specimen/",
    "Specimens, filtered and sorted by forecast": "/admin/specimens/specimen/?ml_from=0,5&o=-7",
    "Specimens, overdue first": "/admin/specimens/specimen/?show=due&o=4",
    "Search": "/admin/search/?q=opy-12",
    "Audit of the lab": "/admin/audit/",
    "Audit of the lab, one person, page 100": "/admin/audit/?person=1&page=100",
    "Audit of a specimen": "/admin/specimen/1/audit/",
}


def copy_of(row: Any, **changes: Any) -> Any:
    values = {
        field.attname: getattr(row, field.attname) for field in row._meta.fields if not field.primary_key
    }
    return type(row)(**values | changes)


def fill() -> Any:
    from django.core.management import call_command

    from labsys import demo
    from predictions.models.forecasts import Forecast
    from specimens.models.creep import CreepTest
    from specimens.models.jobs import Queue
    from specimens.models.people import User
    from specimens.models.specimens import Specimen
    from specimens.work import runner

    call_command("migrate", verbosity=0)
    user = User.objects.create_superuser("admin")
    demo.load(user)
    runner.work(Queue.QUICK)
    originals = list(Specimen.objects.exclude(forecast=None).select_related("creep_test", "forecast"))
    sources = [originals[number % len(originals)] for number in range(SPECIMENS)]
    copies = Specimen.objects.bulk_create(copy_of(one, code=f"copy-{n}") for n, one in enumerate(sources))
    pairs = list(zip(sources, copies, strict=True))
    CreepTest.objects.bulk_create(copy_of(old.creep_test, specimen_id=new.pk) for old, new in pairs)
    Forecast.objects.bulk_create(copy_of(old.forecast, specimen_id=new.pk) for old, new in pairs)
    for _ in range(EDITS_EACH):
        Specimen.history.bulk_history_create(copies, update=True, default_user=user)
    return user


def main() -> None:
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    client = Client(headers={"host": "localhost"})
    client.force_login(fill(), backend="django.contrib.auth.backends.ModelBackend")
    for name, url in PAGES.items():
        with CaptureQueriesContext(connection) as queries:
            assert client.get(url).status_code == 200
        count, seconds = len(queries), []
        for _ in range(RUNS):
            start = time.process_time()
            client.get(url)
            seconds.append(time.process_time() - start)
        print(f"{name}: {1000 * statistics.median(seconds):.0f} ms, {count} queries")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(LABSYS_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="labsys.settings")
        django.setup()
        main()
