"""The cost of the pages on creep products and rigs: `uv run python -m benchmarks.creep_products`.

The lab has 400 simulated specimens, most with 250 readings. Times are medians of CPU time.
"""

import statistics
import tempfile
import time
from pathlib import Path

from tests.processes import Lab

SPECIMENS, RUNS = 400, 5


def measure() -> None:
    """Runs inside the lab."""
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from benchmarks import generator
    from specimens.models.materials import Material
    from specimens.models.people import User
    from specimens.models.projects import Project
    from specimens.models.specimens import SpecimenSet
    from specimens.services import tokens
    from tests.making import run_jobs

    generator.fill(SPECIMENS)
    Project.objects.update(design_life_years=10)
    logged, usual, other, large, *rest = Material.objects.order_by("pk")
    SpecimenSet.objects.filter(material__in=rest[:9]).update(material=large)
    run_jobs("quick")
    admin = User.objects.get(username="admin")
    browser = Client(headers={"Authorization": f"Token {tokens.issue(user=admin)}", "Host": "127.0.0.1"})
    browser.force_login(admin, backend="django.contrib.auth.backends.ModelBackend")
    urls = {
        "product, 3 sets": f"/admin/product/{usual.pk}/",
        "its allowable stress, API": f"/api/v1/materials/{usual.pk}/allowable-stress/",
        "two such products": f"/admin/product/{usual.pk}/compare/?other={other.pk}",
        "the same, API": f"/api/v1/materials/{usual.pk}/comparison/?other={other.pk}",
        "product, 30 sets": f"/admin/product/{large.pk}/",
        "product with a logger's 100,000 readings": f"/admin/product/{logged.pk}/",
        "list of products": "/admin/products/",
        "rigs": "/admin/rigs/",
    }
    for name, url in urls.items():
        seconds = []
        for _ in range(RUNS):
            with CaptureQueriesContext(connection) as queries:
                start = time.process_time()
                assert browser.get(url).status_code == 200, url
                seconds.append(time.process_time() - start)
        print(f"{name}: {1000 * statistics.median(seconds):.0f} ms, {len(queries)} queries")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as place, Lab(Path(place)) as lab:
        lab.env["PYTHONPATH"] = str(Path(__file__).parents[1])
        lab.run("prepare")
        print(lab.python("from benchmarks.creep_products import measure; measure()"))
