"""Time `labsys backup` and `restore`: `python -m benchmarks.backup [READINGS] [--postgres]`."""

import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from time import perf_counter

from tests.processes import LABSYS, Lab, Servers

FILL = """
import random
from datetime import timedelta
from specimens import bulk
from specimens.services import readings
from tests.making import make_test
user = User.objects.create_user("manager", role="manager")
project = Project.objects.create(code="B", name="Benchmark")
for number in range({count} // 50_000):
    test = make_test(project, f"S{{number}}")
    ids, start = (test.pk, test.segments.get().pk), test.loaded_at
    times = (bulk.timestamp(start + timedelta(minutes=minute)) for minute in range(50_000))
    rows = ((*ids, at, round(random.random(), 3), False, False, False) for at in times)
    with transaction.atomic():
        bulk.insert(Reading, readings.COLUMNS, rows, entered_by=user)
"""


def timed(lab: Lab, *arguments: str) -> None:
    started = perf_counter()
    *_, usage = os.wait4(subprocess.Popen([*LABSYS, *arguments], env=lab.env, cwd=lab.folder).pid, 0)
    cpu = usage.ru_utime + usage.ru_stime
    print(
        f"{arguments[0]}: {perf_counter() - started:.0f} s, {cpu:.0f} s of CPU, {usage.ru_maxrss // 1024} MB"
    )


def main(count: int, on_postgres: bool) -> None:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        lab = Lab(folder)
        lab.env |= {"PYTHONPATH": str(sys.path[0])}
        if on_postgres:
            lab.env |= stack.enter_context(Servers()).environment
        lab.run("prepare")
        lab.python("from django.db import transaction" + FILL.format(count=count))
        timed(lab, "backup", "lab.zip")
        lab.run("flush", "--no-input")
        timed(lab, "restore", "lab.zip")


if __name__ == "__main__":
    main(next((int(word) for word in sys.argv[1:] if word.isdecimal()), 5_000_000), "--postgres" in sys.argv)
