"""Celery's own tools show what the workers of a server do."""

import json
import subprocess
import sys
from threading import Thread

from celery import Celery

from specimens.jobqueue.kinds import KINDS
from tests.processes import wait_until


def test_inspection_and_events_name_each_kind_of_job(servers, new_lab, copies):
    new_lab.env |= servers.environment
    new_lab.migrate(copies)
    new_lab.train_small_models()
    new_lab.serve(servers, quick_workers=1)
    started = []

    def listen(app):
        def note(event):
            started.append(event["name"])
            receiver.should_stop = "predictions.tasks.backtest_creep" in started

        with app.connection() as connection:
            receiver = app.events.Receiver(connection, handlers={"task-received": note})
            receiver.capture()

    with Celery(broker=new_lab.env["REDIS_URL"], set_as_current=False, fixups=[]) as app:
        (listener := Thread(target=listen, args=[app], daemon=True)).start()
        command = [
            sys.executable,
            "-m",
            "celery",
            "-A",
            "labsys",
            "inspect",
            "registered",
            "--json",
            "-t",
            "3",
        ]
        for names in json.loads(subprocess.check_output(command, env=new_lab.env)).values():
            assert {kind.task_name for kind in KINDS.values()} < set(names)

        new_lab.import_foam()

        def running():
            workers = app.control.inspect(timeout=0.3).active() or {}
            return [task["name"] for tasks in workers.values() for task in tasks]

        wait_until(
            lambda: {"predictions.tasks.train_creep", "predictions.tasks.backtest_creep"} & {*running()}
        )
        listener.join(120)
    assert {"predictions.tasks.forecast", "predictions.tasks.train_creep"} <= set(started)
    assert "specimens.tasks.dispatch" not in started
