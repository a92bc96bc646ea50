"""The processes of docker-compose.yml, on PostgreSQL and Redis."""

import json
import subprocess
import sys
from datetime import datetime
from threading import Thread
from zoneinfo import ZoneInfo

import pytest
from celery import Celery

from specimens.jobqueue.kinds import KINDS
from tests import processes
from tests.journeys.forecasts import log_and_watch
from tests.processes import wait_until

FIRST_MODEL = "from tests.making import work; work()"


@pytest.fixture(scope="module")
def server_lab(tmp_path_factory, copies):
    """Its first model is trained before it starts, and its night begins as it does."""
    with processes.Servers() as servers, processes.Lab(tmp_path_factory.mktemp("server")) as lab:
        lab.env |= servers.environment
        lab.env |= {"LABSYS_RETRAIN_QUIET_SECONDS": "3600", "LABSYS_RETRAIN_LATEST_SECONDS": "3600"}
        lab.migrate(copies)
        lab.run("prepare")
        lab.import_foam()
        lab.train_small_models()
        lab.python(FIRST_MODEL)
        lab.add_cast()
        lab.env["LABSYS_NIGHTLY_AT"] = f"{datetime.now(ZoneInfo('Europe/Berlin')):%H:%M:%S}"
        lab.serve(servers, quick_workers=1)
        yield lab


def test_a_real_beat_starts_the_nightly_training(server_lab):
    api = server_lab.api()
    assert api.fresh_forecast(api.specimen_id("PE-24-F-250N"), model_version=2)["model_version"] == 2


def test_inspection_and_events_name_each_kind_of_job(server_lab):
    api, started = server_lab.api(), set()
    expected = {"predictions.tasks.forecast", "predictions.tasks.train_creep"}

    def listen(app):
        def note(event):
            started.add(event["name"])
            receiver.should_stop = expected <= started

        with app.connection() as connection:
            receiver = app.events.Receiver(connection, handlers={"task-received": note})
            receiver.capture()

    def is_seen_training():
        api.post("models/start/", json={"topic": "creep", "work": "retrain"}).raise_for_status()
        workers = app.control.inspect(timeout=0.2).active() or {}
        return any(task["name"].endswith("_creep") for tasks in workers.values() for task in tasks)

    with Celery(broker=server_lab.env["REDIS_URL"], set_as_current=False, fixups=[]) as app:
        (listener := Thread(target=listen, args=[app], daemon=True)).start()
        inspect = [sys.executable, "-m", "celery", "-A", "labsys", "inspect", "registered", "--json", "-t3"]
        for names in json.loads(subprocess.check_output(inspect, env=server_lab.env)).values():
            assert {kind.task_name for kind in KINDS.values()} < set(names)

        reading = {"specimen": "PE-24-F-250N", "observed_at": "2025-06-01T10:00Z", "deformation_mm": 23.8}
        api.post("readings/", json=reading).raise_for_status()
        wait_until(is_seen_training)
        listener.join(120)
    assert expected <= started
    assert "specimens.tasks.dispatch" not in started


def test_a_manager_sees_the_forecasts_change(server_lab, browse):
    log_and_watch(server_lab, browse)
