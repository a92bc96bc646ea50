import os
import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand


class Command(BaseCommand):
    help = "Serve the site with gunicorn, for a lab whose workers and beat run on their own."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--bind", default="127.0.0.1:8000", metavar="ADDRESS:PORT")
        parser.add_argument("--processes", type=int, default=2)

    def handle(self, *args: Any, bind: str, processes: int, **options: Any) -> None:
        # Preloaded, the site is imported once, and the processes share that memory.
        flags = [f"--bind={bind}", f"--workers={processes}", "--threads=4", "--no-control-socket"]
        os.execv(sys.executable, [sys.executable, "-m", "gunicorn", "--preload", *flags, "labsys.wsgi"])
