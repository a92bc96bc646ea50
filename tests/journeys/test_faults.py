"""Eight loggers write while processes and servers fail. FAULT_ROUNDS=5 gives the long run."""

import os
import random
import subprocess
import tempfile
import time
import warnings
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from threading import Event, Thread

import psutil
import pytest
import redis
import requests

from tests import processes
from tests.processes import LABSYS, Api, wait_until

ROUNDS = int(os.environ.get("FAULT_ROUNDS", "1"))
FIRST_READING = datetime(2025, 6, 1, tzinfo=UTC)
MAX_READINGS = 20_000
OWED = """
from predictions.staleness import creep
print(creep.outdated_by_data() + creep.outdated_by_model() + creep.outdated_model())
"""


class Logger(Thread):
    """Sends each reading until it is acknowledged, as the docs tell a logger to."""

    def __init__(self, api, specimen):
        super().__init__(daemon=True)
        self.api, self.specimen = Api(api.url, api.token), specimen
        self.acknowledged, self.refusals, self.enough = 0, [], Event()

    def run(self):
        while not self.enough.is_set() and self.acknowledged < MAX_READINGS:
            when = FIRST_READING + timedelta(minutes=10 * self.acknowledged)
            reading = {"specimen": self.specimen, "observed_at": when.isoformat(), "deformation_mm": 20}
            wait_until(lambda reading=reading: self.is_acknowledged(reading), seconds=300, pause=0.3)
            self.acknowledged += 1
            time.sleep(0.3)

    def is_acknowledged(self, reading):
        with suppress(requests.RequestException):
            answer = self.api.post("readings/", json=reading)
            if 400 <= answer.status_code < 500:
                self.refusals.append(answer.text)
            return answer.status_code < 500


class Trial:
    def __init__(self, lab, servers, disk):
        self.lab, self.servers, self.disk, self.api = lab, servers, disk, lab.api()
        codes = [specimen["code"] for specimen in self.api.get("specimens/").json()["results"]]
        self.loggers = [Logger(self.api, code) for code in codes[:8]]

    def run(self, faults):
        chance = random.Random(1)
        for logger in self.loggers:
            logger.start()
        try:
            for fault in chance.sample(faults * ROUNDS, len(faults) * ROUNDS):
                time.sleep(chance.uniform(0, 1))
                fault(self)
                self.wait_for_writes()
        finally:
            for logger in self.loggers:
                logger.enough.set()
        for logger in self.loggers:
            logger.join()
        self.check()

    def wait_for_writes(self):
        def written():
            for group in filter(None, [self.servers, self.lab]):
                group.revive()
            return all(
                logger.acknowledged > count for logger, count in zip(self.loggers, before, strict=True)
            )

        before = [logger.acknowledged for logger in self.loggers]
        wait_until(written, pause=0.3)

    def check(self):
        wait_until(lambda: self.lab.python(OWED) == "[]", seconds=240, pause=2)
        for logger in self.loggers:
            since = {"specimen": logger.specimen, "observed_after": FIRST_READING.isoformat()}
            forecast = self.api.fresh_forecast(self.api.specimen_id(logger.specimen))
            assert not logger.refusals
            assert self.api.get("readings/", params=since).json()["count"] == logger.acknowledged
            assert forecast["reading_count"] == 10 + logger.acknowledged
            assert forecast["learned"]
        print(sum(logger.acknowledged for logger in self.loggers), "readings acknowledged, each stored once")

    def kill_worker(self, queue):
        if self.servers:
            for name in [name for name in self.lab.running if name.startswith(queue)]:
                self.lab.running[name].kill()
        else:
            for child in psutil.Process(self.lab.running["web"].pid).children():
                with suppress(psutil.Error):
                    if queue in child.cmdline():
                        child.kill()


def kill_the_web_process(trial):
    trial.lab.kill("web")
    trial.lab.start("web")


def kill_a_worker_in_mid_training(trial):
    training = "SELECT 1 FROM specimens_job WHERE kind = 'train_creep' AND state = 'running'"
    wait_until(lambda: trial.lab.sql(training), pause=0.05)
    trial.kill_worker("long")


def corrupt_the_saved_models(trial):
    wait_until(lambda: trial.lab.sql("SELECT 1 FROM predictions_modelversion WHERE fault = ''"))
    trial.lab.sql("UPDATE predictions_modelcontent SET estimator = 'damaged'")
    trial.kill_worker("quick")  # They hold the sound model in memory.


def fill_the_disk(trial):
    with suppress(OSError), (trial.disk / "filler").open("wb", buffering=0) as filler:
        while filler.write(bytes(2**20)):
            pass
    time.sleep(3)
    (trial.disk / "filler").unlink()


def kill_beat(trial):
    trial.lab.running["beat"].kill()


def run_two_beats(trial):
    if "second-beat" in trial.lab.running:
        trial.lab.kill("second-beat")
    trial.lab.start("second-beat", *LABSYS, "beat", env=trial.lab.env)


def stop_and_empty_redis(trial):
    with suppress(redis.ConnectionError):
        redis.from_url(trial.lab.env["REDIS_URL"]).flushall()
    trial.servers.kill("redis")
    trial.wait_for_writes()
    wait_until(lambda: requests.get(f"{trial.lab.url}/healthz").json()["queues"]["quick"] == "stalled")
    trial.servers.start("redis")


def restart_postgres(trial):
    trial.servers.stop_postgres()
    time.sleep(1)
    trial.servers.start("postgres")


ANYWHERE = [kill_the_web_process, kill_a_worker_in_mid_training, corrupt_the_saved_models]
ON_A_SERVER = [kill_beat, run_two_beats, stop_and_empty_redis, restart_postgres]


@contextmanager
def small_disk():
    """A folder, and the fault of filling it if this user may mount a file system of its own there."""
    with tempfile.TemporaryDirectory() as folder:
        mount = ["mount", "-t", "tmpfs", "-o", "size=400m", "tmpfs", folder]
        mounted = os.geteuid() == 0 and subprocess.run(mount, capture_output=True).returncode == 0
        if not mounted:
            warnings.warn("A full disk is not tried: that needs the right to mount one.", stacklevel=1)
        try:
            yield Path(folder), [fill_the_disk] if mounted else []
        finally:
            if mounted:
                subprocess.run(["umount", "--lazy", folder], check=True)


def stock(lab):
    lab.env |= {
        "LABSYS_LEASE_SECONDS": "6",
        "LABSYS_RETRAIN_QUIET_SECONDS": "1",
        "LABSYS_RETRAIN_LATEST_SECONDS": "3",
    }
    lab.run("prepare")
    lab.import_foam()
    lab.train_small_models()
    lab.skip_backtests()


@pytest.mark.processes
def test_a_server_loses_nothing(tmp_path):
    with (
        small_disk() as (disk, full_disk),
        processes.Servers(disk) as servers,
        processes.Lab(tmp_path) as lab,
    ):
        lab.env |= servers.environment
        stock(lab)
        lab.serve(servers)
        Trial(lab, servers, disk).run(ANYWHERE + ON_A_SERVER + full_disk)


@pytest.mark.processes
def test_one_computer_loses_nothing(tmp_path):
    with small_disk() as (disk, full_disk), processes.Lab(tmp_path) as lab:
        lab.env["LABSYS_DATA_DIR"] = str(disk)
        stock(lab)
        lab.up()
        Trial(lab, None, disk).run(ANYWHERE + full_disk)
