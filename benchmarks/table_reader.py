"""Reads and parses a million readings: `uv run python -m benchmarks.table_reader`.

pandas, told the format beforehand and validating nothing, is the yardstick. Each runs in its own process.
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
# For each style of file: its delimiter, decimal mark and datetime format.
STYLES = {
    "ISO 8601": (",", ".", "%Y-%m-%dT%H:%M:%S%z"),
    "German": (";", ",", "%d.%m.%Y %H:%M:%S"),
    "American": (",", ".", "%m/%d/%y %I:%M:%S %p"),
}


def with_labsys(path: Path, style: str) -> int:
    return len(parse_readings(read_table(path)))


def with_pandas(path: Path, style: str) -> int:
    delimiter, decimal, datetime_format = STYLES[style]
    frame = pd.read_csv(path, sep=delimiter, decimal=decimal, dtype={"specimen": str})
    return len(pd.to_datetime(frame["observed_at"], format=datetime_format, utc=True))


READERS = {"labsys": with_labsys, "pandas": with_pandas}


def measure(name: str, style: str, path: str) -> None:
    start = time.process_time()
    rows = READERS[name](Path(path), style)
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{style}, {name}: {rows:,} rows, {time.process_time() - start:.1f} s of CPU, {peak_mb:.0f} MB")


def write_readings(path: Path, style: str) -> None:
    delimiter, decimal, datetime_format = STYLES[style]
    start = datetime.fromisoformat("2024-01-01T00:00+01:00")
    with path.open("w") as file:
        print("specimen", "observed_at", "deformation_mm", sep=delimiter, file=file)
        for row in range(ROWS):
            observed_at = (start + timedelta(seconds=31 * row)).strftime(datetime_format)
            deformation_mm = f"{1 + row / ROWS:.4f}".replace(".", decimal)
            print(f"EPS-12-C-{row % 200}", observed_at, deformation_mm, sep=delimiter, file=file)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "readings.csv"
        for style in STYLES:
            write_readings(path, style)
            for name in READERS:
                subprocess.run([sys.executable, __file__, name, style, path], check=True)


if __name__ == "__main__":
    measure(*sys.argv[1:]) if sys.argv[1:] else main()
