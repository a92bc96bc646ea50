"""Reads and types a million readings: `uv run python benchmarks/table_reader.py`.

pandas, told the format beforehand and checking nothing, is the yardstick. Each runs in its own process.
"""

import resource
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

import pandas as pd

from specimens.tables.creep import parse_readings
from specimens.tables.reader import read_table

ROWS = 1_000_000


def with_labsys(path: Path) -> int:
    return len(parse_readings(read_table(path)))


def with_pandas(path: Path) -> int:
    frame = pd.read_csv(path, dtype={"specimen": str})
    return len(pd.to_datetime(frame["observed_at"], format="ISO8601", utc=True))


READERS = {"labsys": with_labsys, "pandas": with_pandas}


def measure(name: str, path: Path) -> None:
    start = time.process_time()
    rows = READERS[name](path)
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{name}: {rows:,} rows, {time.process_time() - start:.1f} s of CPU, {peak_mb:.0f} MB")


def main() -> None:
    start = datetime.fromisoformat("2024-01-01T00:00+01:00")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "readings.csv"
        with path.open("w") as file:
            file.write("specimen,observed_at,deformation_mm\n")
            for row in range(ROWS):
                moment = start + timedelta(seconds=31 * row)
                file.write(f"EPS-12-C-{row % 200},{moment.isoformat()},{1 + row / ROWS:.4f}\n")
        for name in READERS:
            subprocess.run([sys.executable, __file__, name, path], check=True)


if __name__ == "__main__":
    measure(sys.argv[1], Path(sys.argv[2])) if sys.argv[1:] else main()
