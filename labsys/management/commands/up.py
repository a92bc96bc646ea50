import os
import signal
import socket
import subprocess
import sys
import time
from argparse import ArgumentParser
from threading import Thread
from typing import Any

import waitress
from django.conf import settings
from django.core.management.base import CommandError
from django.utils.module_loading import import_string
from filelock import FileLock, Timeout
from waitress.utilities import RequestEntityTooLarge

from specimens.management.base import LabCommand
from specimens.models.jobs import Queue
from specimens.tables import limits
from specimens.web.upload_limit import MAX_REQUEST_BYTES

LABSYS = [sys.executable, "-m", "labsys"]
CHUNK_HEADER_BYTES = 20 * 2**20  # waitress counts them in the size of a request.
NEW_GROUP = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)


class Command(LabCommand):
    help = "Run the whole lab on this computer: the site, its workers and their schedule."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--demo", action="store_true", help="run the demo lab, apart from the real one")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", default="127.0.0.1", help="another address also needs LABSYS_URL")

    def handle(self, *args: Any, demo: bool, host: str, port: int, **options: Any) -> None:
        try:
            with FileLock(settings.DATA_DIR / "up.lock", blocking=False):
                self._run(demo, host, port)
        except Timeout:
            raise CommandError(f"The lab in {settings.DATA_DIR} is running already.") from None

    def _run(self, demo: bool, host: str, port: int) -> None:
        try:
            listener = socket.create_server((host, port))
        except (OSError, OverflowError) as error:
            raise CommandError(f"Port {port} cannot be used: {error}. Choose another with --port.") from error
        os.environ["REDIS_URL"] = settings.REDIS_URL = ""  # Its workers read the job table, not a broker.
        # In a process of its own, so that what loading the demo imports does not stay in the web process.
        if status := subprocess.call([*LABSYS, "prepare", *(["--demo"] if demo else [])]):
            sys.exit(status)
        for queue in Queue.values:
            Thread(target=_supervise_worker, args=[queue], daemon=True).start()
        application = import_string("labsys.wsgi.application")
        address = settings.SITE_URL or f"http://{host}:{listener.getsockname()[1]}"
        self.stdout.write(
            f"labsys is at {address}/ and keeps its files in {settings.DATA_DIR}. Ctrl+C stops it."
        )
        self.stdout.flush()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        RequestEntityTooLarge.reason = limits.too_large_message()  # waitress answers these itself, unread.
        waitress.serve(
            application,
            sockets=[listener],
            outbuf_high_watermark=2**19,
            max_request_body_size=MAX_REQUEST_BYTES + CHUNK_HEADER_BYTES,
            clear_untrusted_proxy_headers=False,
        )


def _supervise_worker(queue: str) -> None:
    command = [*LABSYS, "worker", queue, "--embedded", str(os.getpid())]
    while True:
        # Its own session, or group on Windows, keeps Ctrl+C from it. It stops when this process does.
        subprocess.call(command, stdin=subprocess.DEVNULL, start_new_session=True, creationflags=NEW_GROUP)
        time.sleep(1)
