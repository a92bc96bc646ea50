"""Times the specimen list, its search and a batch of readings, in turn with an earlier commit.

python -m benchmarks.against_release [COMMIT]
"""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from time import perf_counter

import requests

from benchmarks import crawl
from tests.processes import LABSYS, Lab, is_listening, wait_until

ROOT, RELEASE, SPECIMENS, BATCH = Path(__file__).parents[1], "790c3fb", 1000, 10_000
SEARCHES = {
    "Specimen list": "",
    "Its search, 100 matches": "?q=G001",
    "Its search, all match": "?q=Foam",
    "Its search, one match": "?q=G00123",
}
SET_PASSWORD = "one = User.objects.get(username='admin'); one.set_password({!r}); one.save()"
FRESH = (
    "SELECT COUNT(*) FROM predictions_forecast f JOIN specimens_specimen s "
    "ON s.id = f.specimen_id AND s.data_version = f.data_version"
)


def main(commit: str = RELEASE) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        code, before, now = folders = [Path(scratch, name) for name in ("code", "before", "now")]
        for folder in folders:
            folder.mkdir()
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=code, check=True)
        with Lab(before) as old, Lab(now) as new:
            old.env |= {"PYTHONPATH": str(code), "LABSYS_DEMO": "1"}
            new.env["LABSYS_DEMO"], new.password = "1", old.password
            old.run("prepare", "--demo")
            old.python(f"from benchmarks.generator import fill; fill({SPECIMENS})")
            old.python(SET_PASSWORD.format(old.password))
            _forecast(old)
            shutil.copytree(before / "lab", now / "lab")
            _forecast(new)
            _compare(old, new)


def _forecast(lab: Lab) -> None:
    """Then only the site runs, so that no worker competes with it."""
    lab.env |= {f"LABSYS_RETRAIN_{limit}_SECONDS": "3600" for limit in ("QUIET", "LATEST")}
    lab.up("--demo")
    wait_until(lambda: lab.sql(FRESH)[0][0] >= SPECIMENS, seconds=600, pause=1)
    lab.kill("web")
    lab.start("web", *LABSYS, "serve", f"--bind=127.0.0.1:{lab.port}", "--processes=1", env=lab.env)
    wait_until(lambda: is_listening(lab.port) and lab.api().get("projects/").ok)


def _compare(*labs: Lab) -> None:
    print("Before (ms)  Now (ms)  Ratio")
    sessions = [(crawl.signed_in(lab, "admin"), f"{lab.url}/admin/specimens/specimen/") for lab in labs]
    for what, query in SEARCHES.items():
        _in_turn(what, [[partial(session.get, url + query) for session, url in sessions]] * 100)
    for channels in (1, 10):
        bodies = (_batch(channels, number) for number in range(15))
        rounds = [[partial(lab.api().post, "readings/", **body) for lab in labs] for body in bodies]
        _in_turn(f"{BATCH:,} readings, of {channels}", rounds)


def _batch(channels: int, number: int) -> dict:
    start = datetime.now(UTC) - timedelta(days=1) + timedelta(hours=number)
    readings = [
        {
            "specimen": f"G{20 * channels + n % channels:05}",
            "observed_at": (start + timedelta(seconds=n / 4)).isoformat(),
            "deformation_mm": round(8 + n / BATCH, 3),
        }
        for n in range(BATCH)
    ]
    return {"data": json.dumps(readings), "headers": {"Content-Type": "application/json"}}


def _in_turn(what: str, rounds: list[list[Callable[[], requests.Response]]]) -> None:
    """Each round asks both labs, so that a slow moment of the machine meets both."""
    times = [[*map(_milliseconds, sends)] for sends in rounds]
    before, now = map(statistics.median, zip(*times, strict=True))
    print(f"{before:11.1f} {now:9.1f} {now / before:6.2f}  {what}", flush=True)


def _milliseconds(send: Callable[[], requests.Response]) -> float:
    start = perf_counter()
    send().raise_for_status()
    return 1000 * (perf_counter() - start)


if __name__ == "__main__":
    main(*sys.argv[1:])
