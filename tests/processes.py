"""Labs of real processes, on servers that the tests start for themselves."""

import os
import secrets
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import psycopg
import pytest
import requests
from django.contrib.auth.hashers import PBKDF2PasswordHasher

FOAM = Path(__file__).parents[1] / "labsys" / "demo" / "koo-2020"
LABSYS = [sys.executable, "-m", "labsys"]
CAST = """
from specimens.models.people import User
from specimens.models.projects import Project
for role in ("administrator", "manager", "technician", "client"):
    name = role.removesuffix("istrator")
    user, _ = User.objects.get_or_create(username=name, defaults=dict(role=role))
    user.password = {hashed!r}
    user.save()
    user.projects.set(Project.objects.all())
"""


def skip_outside_ci(reason):
    """CI has all that the tests need, so there the test fails."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(*names):
    """The path of the first that is installed."""
    debian = [str(folder) for folder in sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)]
    for name in names:
        if found := shutil.which(name, path=os.pathsep.join([*debian, os.environ["PATH"], "/usr/sbin"])):
            return found
    return skip_outside_ci(f"{names[0]} is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def self_signed(folder):
    """The files of a TLS certificate for 127.0.0.1, and of its key."""
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    kind = ["-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"]
    names = ["-subj", "/CN=lab", "-addext", "subjectAltName=IP:127.0.0.1"]
    command = [program("openssl"), "req", *kind, *names, "-out", certificate, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, key


def wait_until(condition, seconds=120, pause=0.1):
    """The condition's first true value. The limit is generous: it catches hangs, and times nothing."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(requests.ConnectionError):
            if value := condition():
                return value
        time.sleep(pause)
    raise TimeoutError(f"{condition} did not come true")


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Processes:
    """Named children, which are killed on leaving."""

    def __init__(self, folder):
        self.folder, self.running, self.commands = Path(folder), {}, {}

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for name in list(self.running):
            self.kill(name)

    def start(self, name, *command, **options):
        """Without a command, start again what last ran under this name."""
        command, options = self.commands[name] = (command, options) if command else self.commands[name]
        with (self.folder / f"{name}.log").open("ab") as log:
            self.running[name] = subprocess.Popen(
                command, stdout=log, stderr=log, cwd=self.folder, start_new_session=True, **options
            )

    def kill(self, name):
        process = self.running.pop(name)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def revive(self):
        """Start again whatever has died, as a service manager would."""
        for name, process in list(self.running.items()):
            if process.poll() is not None:
                self.kill(name)
                self.start(name)

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()


class Servers(Processes):
    """A PostgreSQL and a Redis, on loopback."""

    def __init__(self, disk=None):
        self.initdb, self.postgres, self.redis = map(program, ("initdb", "postgres", "redis-server"))
        super().__init__(tempfile.mkdtemp(prefix="labsys-servers-"))
        self.disk = disk or self.folder
        self.postgres_port, self.redis_port = free_port(), free_port()
        self.environment = {
            "DATABASE_URL": f"postgres://labsys@127.0.0.1:{self.postgres_port}/postgres",
            "REDIS_URL": f"redis://127.0.0.1:{self.redis_port}/0",
        }

    def __enter__(self):
        owner = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        if owner:
            for folder in (self.folder, self.disk):
                shutil.chown(folder, owner)
        data = self.disk / "data"
        create = [self.initdb, data, "-U", "labsys", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(create, check=True, capture_output=True, user=owner, cwd=self.folder)
        place = ["-h", "127.0.0.1", "-p", str(self.postgres_port), "-k", self.folder]
        self.start("postgres", self.postgres, "-D", data, *place, user=owner)
        self.start("redis", self.redis, "--bind", "127.0.0.1", "--port", str(self.redis_port), "--save", "")
        wait_until(lambda: "ready to accept" in self.log("postgres") and is_listening(self.redis_port))
        return self

    def stop_postgres(self):
        process = self.running.pop("postgres")
        process.send_signal(signal.SIGQUIT)  # At once, as in a power cut, but freeing its shared memory.
        process.wait()

    def __exit__(self, *error):
        if "postgres" in self.running:
            self.stop_postgres()
        super().__exit__()
        shutil.rmtree(self.folder)


class Lab(Processes):
    def __init__(self, folder):
        super().__init__(folder)
        self.port, self.password = free_port(), secrets.token_urlsafe()
        self.url, self.tokens = f"http://127.0.0.1:{self.port}", {}
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("LABSYS_", "DJANGO_", "DATABASE_URL", "REDIS_URL"))
        }
        self.env = inherited | {
            "LABSYS_DATA_DIR": str(self.folder / "lab"),
            "LABSYS_TIME_ZONE": "Europe/Berlin",
            # Half a day away, so that no test meets the nightly work by chance.
            "LABSYS_NIGHTLY_AT": time.strftime("%H:%M", time.gmtime(time.time() + 12 * 3600)),
        }

    def run(self, *arguments, check=True):
        command = [*LABSYS, *map(str, arguments)]
        done = subprocess.run(command, env=self.env, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0 or not check, done.stderr
        return done

    def python(self, code):
        """What this code prints, run inside the lab with all models imported."""
        return self.run("shell", "-v0", "-c", code).stdout.strip()

    def import_foam(self):
        self.run(
            "import_specimens", FOAM / "specimens.csv", "--project=Foam", "--loaded-at=2024-01-01T10:00Z"
        )
        self.run("import_readings", FOAM / "readings.csv")

    def train_small_models(self):
        """For a test that is not about what the creep model says."""
        self.sql(
            "INSERT INTO predictions_modeldecision (topic, kind, settings, trials, made_at) "
            """VALUES ('creep', 'promote', '{"n_trees": 4}', '[]', CURRENT_TIMESTAMP)"""
        )

    def up(self, *flags):
        self.start("web", *LABSYS, "up", "--port", str(self.port), *flags, env=self.env)
        self.wait_until_ready()

    def serve(self, servers, *flags, quick_workers=2):
        """The processes of docker-compose.yml."""
        self.env |= servers.environment
        self.run("prepare", *flags)
        self.start("web", *LABSYS, "serve", "--bind", f"127.0.0.1:{self.port}", env=self.env)
        for number in range(quick_workers):
            self.start(f"quick-{number}", *LABSYS, "worker", "quick", env=self.env)
        self.start("long", *LABSYS, "worker", "long", env=self.env)
        self.start("beat", *LABSYS, "beat", env=self.env)
        self.wait_until_ready()

    def wait_until_ready(self):
        def ready():
            assert self.running["web"].poll() is None, self.log("web")
            return requests.get(f"{self.url}/healthz", timeout=120).json()["status"] == "ok"

        wait_until(ready)

    def add_cast(self):
        """admin, manager, technician and client, as members of every project so far."""
        self.python(CAST.format(hashed=PBKDF2PasswordHasher().encode(self.password, secrets.token_hex(), 1)))

    def cancel(self, kind):
        self.sql(f"UPDATE specimens_job SET state = 'cancelled', lease = NULL WHERE kind = '{kind}'")

    def skip_backtests(self):
        """For a test that reads no score. Each takes six trainings, and a cancelled job is not owed again."""
        columns = "kind, state, version, message, error, payload, awaits_quiet, attempts, progress"
        cancelled = "'backtest_creep', 'cancelled', '', '', '', '{}', false, 0, 0"
        rows = ", ".join(f"({cancelled}, CURRENT_TIMESTAMP, CURRENT_TIMESTAMP, {pk})" for pk in range(1, 50))
        self.sql(f"INSERT INTO specimens_job ({columns}, created_at, run_after, subject) VALUES {rows}")
        self.cancel("backtest_creep")

    def sql(self, statement):
        """Straight to the database: quicker than `python`, and blind to what the lab's code believes."""
        if url := self.env.get("DATABASE_URL"):
            connection = psycopg.connect(url, autocommit=True)
        else:
            (file,) = Path(self.env["LABSYS_DATA_DIR"]).rglob("lab.sqlite3")
            connection = sqlite3.connect(file, timeout=60, isolation_level=None)
        with closing(connection):
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def api(self, username="admin"):
        if username not in self.tokens:
            self.tokens[username] = self.run("token", username).stdout.strip()
        return Api(f"{self.url}/api/v1/", self.tokens[username])


class Api(requests.Session):
    def __init__(self, url, token):
        super().__init__()
        self.url, self.token = url, token
        self.headers["Authorization"] = f"Token {token}"

    def request(self, method, url, **options):
        return super().request(method, self.url + url, **{"timeout": 120, **options})

    def specimen_id(self, code):
        return self.get("specimens/", params={"code": code}).json()["results"][0]["id"]

    def fresh_forecast(self, specimen_id, model_version=None):
        def fresh():
            forecast = self.get(f"specimens/{specimen_id}/forecast/").json()
            return (
                not forecast["stale"]
                and (forecast["model_version"] or 0) >= (model_version or 0)
                and forecast
            )

        return wait_until(fresh)
