"""The `labsys` command."""

import os

from django.core.management import execute_from_command_line


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "labsys.settings")
    # A worker forked after a threaded fit hangs; more work is done by more processes.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    execute_from_command_line()
