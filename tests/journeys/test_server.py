"""The processes of docker-compose.yml, on PostgreSQL and Redis."""

import json
import re
import subprocess
import sys
from datetime import datetime
from pathlib import Path
from threading import Thread
from zoneinfo import ZoneInfo

import pytest
import requests
from celery import Celery

from specimens.jobqueue.kinds import KINDS
from tests import processes
from tests.journeys.forecasts import log_and_watch
from tests.processes import wait_until

MANUAL = Path(__file__).parents[2] / "docs" / "server.md"
NGINX_FILES = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
FIRST_MODEL = "from tests.making import work; work()"


@pytest.fixture(scope="module")
def server_lab(tmp_path_factory):
    """Its first model is trained before it starts, and its night begins as it does."""
    with processes.Servers() as servers, processes.Lab(tmp_path_factory.mktemp("server")) as lab:
        lab.env |= servers.environment
        lab.env |= {"LABSYS_RETRAIN_QUIET_SECONDS": "3600", "LABSYS_RETRAIN_LATEST_SECONDS": "3600"}
        lab.run("prepare")
        lab.import_foam()
        lab.train_small_models()
        lab.skip_backtests()
        lab.python(FIRST_MODEL)
        lab.add_cast()
        lab.env["LABSYS_NIGHTLY_AT"] = f"{datetime.now(ZoneInfo('Europe/Berlin')):%H:%M:%S}"
        lab.serve(servers, quick_workers=1)
        for kind in ("search_creep", "compare_creep"):  # They have tests of their own.
            wait_until(
                lambda kind=kind: lab.sql(
                    f"SELECT 1 FROM specimens_job WHERE kind = '{kind}' AND subject IS NOT NULL"
                )
            )
            lab.cancel(kind)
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


def test_a_logger_may_send_its_request_in_chunks(server_lab):
    api, headers = server_lab.api(), {"Content-Type": "application/json"}
    reading = {"specimen": "PE-24-F-500N", "observed_at": "2025-06-01T10:00Z", "deformation_mm": 26.5}
    answer = api.post("readings/", data=iter(json.dumps(reading).encode().partition(b",")), headers=headers)
    assert answer.request.headers["Transfer-Encoding"] == "chunked"
    assert answer.status_code == 201, answer.text


class Visitor(requests.Session):
    """A browser with an address of its own, on loopback."""

    def __init__(self, site, address):
        super().__init__()
        self.login, self.trust_env, self.verify = f"{site.url}/admin/login/", False, site.certificate
        self.headers["Origin"] = site.url
        self.get_adapter(site.url).init_poolmanager(1, 1, source_address=(address, 0))

    def sign_in(self, password, **headers):
        token = self.get(self.login).cookies["csrftoken"]
        form = {"username": "client", "password": password, "csrfmiddlewaretoken": token}
        return self.post(self.login, form, headers=headers, allow_redirects=False)


@pytest.fixture
def site(server_lab, tmp_path):
    """The same lab once more, behind the manual's nginx."""
    nginx, port = processes.program("nginx"), processes.free_port()
    with processes.Lab(tmp_path) as lab:
        lab.url, (lab.certificate, key) = f"https://127.0.0.1:{port}", processes.self_signed(tmp_path)
        server = re.search("```nginx\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1]
        here = {
            "443": f"127.0.0.1:{port}",
            "8000": lab.port,
            "/etc/ssl/lab.pem": lab.certificate,
            "/etc/ssl/lab.key": key,
        }
        server = re.sub("|".join(here), lambda found: str(here[found[0]]), server)
        files = "".join(f"{kind}_temp_path {tmp_path};" for kind in NGINX_FILES)
        alone = "daemon off; master_process off; pid nginx.pid; events {}"
        (tmp_path / "nginx.conf").write_text(f"{alone} http {{ access_log off; {files} {server} }}")
        web = ["serve", "--bind", f"127.0.0.1:{lab.port}", "--processes=1"]
        lab.start("web", *processes.LABSYS, *web, env=server_lab.env | {"LABSYS_URL": lab.url})
        lab.start("nginx", nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr")
        wait_until(lambda: processes.is_listening(port) and processes.is_listening(lab.port))
        yield lab


def test_behind_a_proxy_with_tls_a_guesser_locks_out_only_themselves(site, server_lab):
    guesser, owner = Visitor(site, "127.0.0.2"), Visitor(site, "127.0.0.3")
    # Neither a made-up address nor the owner's helps.
    claimed = ["10.0.0.1", "10.0.0.2", *["127.0.0.3"] * 3]
    answers = [guesser.sign_in("wrong", **{"X-Forwarded-For": address}) for address in claimed]
    assert [answer.status_code for answer in answers] == [200, 200, 200, 200, 429]
    assert guesser.sign_in(server_lab.password).status_code == 429

    signed_in = owner.sign_in(server_lab.password)
    assert signed_in.status_code == 302
    assert all(cookie.secure for cookie in owner.cookies)
    assert "max-age" in signed_in.headers["Strict-Transport-Security"]
    assert owner.get(site.url).url == f"{site.url}/admin/"
