"""Imports a million readings into a new lab: `uv run python -m benchmarks.import_readings [--postgres]`.

It times the whole of `labsys import_readings`, from start to exit, while a technician logs a reading five
times a second.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import datetime, timedelta
from pathlib import Path

from tests.processes import LABSYS, Lab, Servers

ROWS, SPECIMENS = 1_000_000, 200
LOADED_AT = datetime.fromisoformat("2024-01-01T00:00+01:00")
TECHNICIAN = """
import select, sys, time
from django.utils import timezone
from specimens.services import readings
user, waits = User.objects.get(), []
print(flush=True)
while not select.select([sys.stdin], [], [], 0.2)[0]:
    start = time.monotonic()
    readings.log(user=user, entries=[readings.ReadingEntry("BENCH", timezone.now(), 1.0)])
    waits.append(time.monotonic() - start)
print(f"{len(waits)} typed readings took {sorted(waits)[len(waits) // 2]:.2f} s, at worst {max(waits):.2f} s")
"""


def write_files(folder: Path) -> None:
    codes = [*(f"EPS-12-C-{number}" for number in range(SPECIMENS)), "BENCH"]
    (folder / "specimens.csv").write_text(
        "specimen,product,thickness_mm\n" + "".join(f"{code},EPS,30\n" for code in codes)
    )
    with (folder / "readings.csv").open("w") as file:
        file.write("specimen,observed_at,deformation_mm\n")
        for row in range(ROWS):
            moment = LOADED_AT + timedelta(seconds=31 * row)
            file.write(f"{codes[row % SPECIMENS]},{moment.isoformat()},{1 + row / ROWS:.4f}\n")


def timed_import(lab: Lab) -> None:
    start = time.monotonic()
    process = subprocess.Popen(
        [*LABSYS, "import_readings", "readings.csv"], env=lab.env, cwd=lab.folder, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.monotonic() - start
    assert status == 0
    print(
        f"{seconds:.1f} s, {ROWS / seconds:,.0f} a second; {usage.ru_utime + usage.ru_stime:.1f} s of CPU, "
        f"{usage.ru_maxrss / 1024:.0f} MB",
        flush=True,
    )


def main() -> None:
    with ExitStack() as stack:
        lab = stack.enter_context(Lab(Path(stack.enter_context(tempfile.TemporaryDirectory()))))
        if "--postgres" in sys.argv:
            lab.env["DATABASE_URL"] = stack.enter_context(Servers()).environment["DATABASE_URL"]
        write_files(lab.folder)
        lab.run("prepare")
        lab.run(
            "import_specimens", "specimens.csv", "--project", "Foam", "--loaded-at", LOADED_AT.isoformat()
        )
        typing = [*LABSYS, "shell", "-v0", "-c", TECHNICIAN]
        with subprocess.Popen(
            typing, env=lab.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as bench:
            assert bench.stdout
            bench.stdout.readline()
            timed_import(lab)
            print(bench.communicate("stop")[0], end="", flush=True)
        assert lab.sql("SELECT sum(stored_count) FROM specimens_import WHERE kind = 'readings'") == [(ROWS,)]


if __name__ == "__main__":
    main()
