"""Times every page, request, command and job of a running lab.

python -m benchmarks.whole_lab sqlite:1000 postgres:1000 postgres:10000
"""

import re
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from time import perf_counter

import numpy as np
import psutil

from benchmarks import crawl
from tests.processes import Api, Lab, Servers, wait_until

ROOT = Path(__file__).parents[1]
FOAM_FILES = ROOT / "labsys" / "demo" / "koo-2020"
SAMPLES = ROOT / "specimens" / "importing" / "samples"
SAMPLE_KINDS = ("mixes", "specimens", "readings", "results")
INPUTS = """
import numpy as np
from labsys.demo.impact import trace
from specimens.models.climate import Room
open("trace.csv", "wb").write(trace(0.45))
amounts = np.random.default_rng(1).uniform(size=(200, 5))
table = np.column_stack([amounts, np.sin(3 * amounts).sum(axis=1)])
np.savetxt("mixes.csv", table, "%.4f", ",", header="a,b,c,d,e,strength", comments="")
Room.objects.create(name="Benchmark")
"""
HOUR = 3600
BACKLOG = 1000
JOB_LINE = re.compile(r"specimens\.jobqueue\.runner: (.+): (\d+) in ([\d.]+) s")


class Bench:
    def __init__(self, lab: Lab, servers: Servers | None) -> None:
        self.lab, self.servers, self.clock = lab, servers, count()
        self.began = datetime.now(UTC) - timedelta(days=1)

    def say(self, what: str, value: float, unit: str) -> None:
        print(f"{value:10,.{0 if value >= 20 else 2}f} {unit:<4} {what}", flush=True)

    def start(self, specimens: int) -> None:
        lab = self.lab
        lab.env |= self.servers.environment if self.servers else {}
        lab.env |= {"PYTHONPATH": str(ROOT), "LABSYS_LOG_LEVEL": "INFO", "LABSYS_DEMO": "1"}
        lab.env |= {f"LABSYS_RETRAIN_{limit}_SECONDS": str(HOUR) for limit in ("QUIET", "LATEST")}
        lab.run("prepare", "--demo")
        lab.python(f"from benchmarks.generator import fill; fill({specimens})")
        lab.add_cast()
        lab.serve(self.servers) if self.servers else lab.up("--demo")
        self.api = lab.api()
        self.settle()
        lab.sql("ANALYZE")

    def settle(self) -> None:
        busy = (
            "SELECT 1 FROM specimens_job WHERE state IN ('owed', 'waiting', 'running') AND NOT awaits_quiet"
        )
        running = "SELECT 1 FROM specimens_job WHERE state = 'running'"

        def idle() -> bool:
            return not any(time.sleep(1) or self.lab.sql(f"{busy} UNION {running}") for _ in range(3))

        wait_until(idle, seconds=HOUR)

    def reading(self, code: str) -> dict:
        when = self.began + timedelta(seconds=next(self.clock) / 10)
        return {"specimen": code, "observed_at": when.isoformat(), "deformation_mm": 8}

    def main_pages(self) -> None:
        session, usual = crawl.signed_in(self.lab, "manager"), self.api.specimen_id("G00100")
        for what, path in {
            "Home page": "",
            "Specimen list": "specimens/specimen/",
            "Specimen list, filtered and sorted by forecast": "specimens/specimen/?ml_from=0,5&o=-8",
            "Set list": "specimens/specimenset/",
            "Reading round": "round/",
            "Search": "search/?q=G001",
            "Specimen page": f"specimen/{usual}/",
            "Its chart": f"specimen/{usual}/chart.json",
            "Specimen page, 100,000 readings": f"specimen/{self.api.specimen_id('DENSE')}/",
        }.items():
            url = f"{self.lab.url}/admin/{path}"
            self.say(what, crawl.median_ms(lambda url=url: session.get(url), runs=40), "ms")

    def everything_else(self) -> None:
        for found in (crawl.pages(self.lab), crawl.api_requests(self.api)):
            for path, milliseconds in sorted(found.items(), key=lambda pair: -pair[1]):
                self.say(f"GET {path}", milliseconds, "ms")

    def posting(self) -> None:
        for what, code in {"10": "SHORT", "100,000": "DENSE"}.items():
            took = crawl.median_ms(lambda code=code: self.api.post("readings/", json=self.reading(code)), 40)
            self.say(f"Post a reading, to {what}", took, "ms")
            self.settle()

    def loggers(self) -> None:
        """Four loggers, each with ten channels, send batches of 1,000."""

        def send(logger: int) -> int:
            api = Api(self.api.url, self.api.token)
            for _ in range(15):
                batch = [self.reading(f"G{200 + 10 * logger + row % 10:05}") for row in range(1000)]
                api.post("readings/", json=batch).raise_for_status()
            return 15_000

        start = perf_counter()
        with ThreadPoolExecutor(4) as pool:
            self.say("Readings in batches", sum(pool.map(send, range(4))) / (perf_counter() - start), "/s")
        self.settle()

    def freshness(self) -> None:
        chance = np.random.default_rng(1)

        def one(number: int) -> float:
            code = f"G{300 + number:05}"
            specimen = self.api.specimen_id(code)
            time.sleep(chance.uniform(0, 0.5))
            start = perf_counter()
            self.api.post("readings/", json=self.reading(code)).raise_for_status()
            wait_until(
                lambda: not self.api.get(f"specimens/{specimen}/forecast/").json()["stale"], pause=0.05
            )
            return perf_counter() - start

        self.say("Reading to fresh forecast, p95", np.percentile([*map(one, range(20))], 95), "s")
        seconds = []
        for number in range(40):
            self.api.post("models/start/", json={"topic": "creep", "work": "retrain"}).raise_for_status()
            seconds.append(one(number))
        self.say("The same while training and refreshing, p95", np.percentile(seconds, 95), "s")
        self.settle()

    def backlog(self) -> None:
        """From the first job's start, so that the wait for beat's next sweep is no part of it."""
        some = f"Specimen.objects.filter(code__startswith='G').order_by('-pk')[:{BACKLOG}]"
        outdate = f"from specimens.services import records; records.mark_changed(models.Q(pk__in={some}))"
        outdate = f"from django.db import models, transaction\nwith transaction.atomic(): {outdate}"
        jobs, seconds = "SELECT 1 FROM specimens_job WHERE kind = 'forecast' AND state <> 'owed' LIMIT 1", {}
        for workers in (2, 1):
            self.settle()
            self.lab.python(outdate)
            wait_until(lambda: self.lab.sql(jobs), pause=0.05)
            start = perf_counter()
            wait_until(lambda: not self.lab.sql(jobs), seconds=HOUR, pause=0.2)
            seconds[workers] = perf_counter() - start
            self.say(f"A backlog of {BACKLOG:,} forecasts, workers: {workers}", seconds[workers], "s")
            self.lab.kill(f"quick-{workers - 1}")
        self.lab.start("quick-0")
        self.say("Two workers against one", seconds[1] / seconds[2], "×")

    def memory(self) -> None:
        web = psutil.Process(self.lab.running["web"].pid)
        serving = web.children() if self.servers else [web]
        self.say("Largest web process", max(one.memory_info().rss for one in serving) / 1e6, "MB")

    def commands(self) -> None:
        lab, foam = self.lab, (FOAM_FILES / "specimens.csv", FOAM_FILES / "readings.csv")
        lab.python(INPUTS)
        bar = ["--diameter-mm=50", "--modulus-gpa=210", "--density-kg-m3=7800", "--gauges-mm=1200,800"]
        for arguments in [
            ("token", "admin"),
            ("health", "quick"),
            ("prepare",),
            ("preview", foam[1]),
            ("forecast", *foam),
            ("predict", "mixes.csv", "mixes.csv", "--target", "strength"),
            ("hopkinson", "trace.csv", *bar, "--strain-per-unit=5e-4"),
            *((f"import_{kind}", SAMPLES / f"{kind}.csv", "--project", "Samples") for kind in SAMPLE_KINDS),
            ("import_climate", SAMPLES / "climate.csv", "--room", "Benchmark"),
            ("backup", "lab.zip"),
        ]:
            start = perf_counter()
            lab.run(*arguments)
            self.say(f"labsys {arguments[0]}", perf_counter() - start, "s")

    def jobs(self) -> None:
        """Those that nothing above has started, then the times of all from the workers' logs."""
        api = self.api
        mix = api.get("mixes/").json()["results"][0]
        target = {"property": "compressive_strength", "at_least": 5}
        for answer in [
            api.post("models/start/", json={"topic": "creep", "work": "compare"}),
            api.get(f"specimens/{api.specimen_id('G00100')}/as-of/", params={"day": 20}),
            api.get(f"specimens/{api.specimen_id('G00100')}/paper-models/"),
            api.post("what-ifs/", json={"mix": mix["id"]}),
            api.post("proposals/", json={"project": mix["project"], "targets": [target]}),
        ]:
            assert answer.ok, answer.text
        self.settle()
        runs = defaultdict(list)
        for log in self.lab.folder.glob("*.log"):
            for label, jobs, seconds in JOB_LINE.findall(log.read_text()):
                runs[label].append((int(jobs), float(seconds)))
        for label, pairs in sorted(runs.items()):
            jobs, seconds = np.sum(pairs, axis=0)
            self.say(f"Job: {label}, mean of {jobs:,.0f}", 1000 * seconds / jobs, "ms")


def run(database: str, specimens: int) -> None:
    print(f"\n{database}, {specimens:,} specimens", flush=True)
    with ExitStack() as stack:
        servers = stack.enter_context(Servers()) if database == "postgres" else None
        bench = Bench(stack.enter_context(Lab(stack.enter_context(tempfile.TemporaryDirectory()))), servers)
        bench.start(specimens)
        for step in (bench.main_pages, bench.posting, bench.loggers, bench.freshness, bench.everything_else):
            step()
        bench.memory()
        if servers:
            bench.backlog()
        bench.commands()
        bench.jobs()


if __name__ == "__main__":
    for setup in sys.argv[1:] or ["sqlite:1000", "postgres:1000", "postgres:10000"]:
        database, _, specimens = setup.partition(":")
        run(database, int(specimens))
