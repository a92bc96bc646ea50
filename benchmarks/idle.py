"""What the demo costs a minute after its jobs have ended, and how soon a forecast then follows a reading.

python -m benchmarks.idle
"""

import statistics
import tempfile
import time
from datetime import UTC, datetime

import psutil

from tests.processes import Lab, wait_until

WATCHED_SECONDS = 60
OPEN_JOBS = "SELECT 1 FROM specimens_job WHERE state IN ('owed', 'waiting', 'running')"


def cpu_seconds(processes: list[psutil.Process]) -> float:
    """Their own time, and that of children which have ended."""
    return sum(sum(process.cpu_times()[:4]) for process in processes)


def forecast_seconds(lab: Lab) -> list[float]:
    api, code, seconds = lab.api(), "EPS(1)-12-C-250N", []
    forecast = f"specimens/{api.specimen_id(code)}/forecast/"
    for _ in range(10):
        reading = {"specimen": code, "observed_at": datetime.now(UTC).isoformat(), "deformation_mm": 6.9}
        start = time.perf_counter()
        api.post("readings/", json=reading).raise_for_status()
        wait_until(lambda: not api.get(forecast).json()["stale"], pause=0.02)
        seconds.append(time.perf_counter() - start)
        time.sleep(1.03)
    return seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Lab(folder) as lab:
        lab.up("--demo")
        wait_until(lambda: not any(time.sleep(1) or lab.sql(OPEN_JOBS) for _ in range(3)), seconds=1800)
        time.sleep(60)
        web = psutil.Process(lab.running["web"].pid)
        processes = [web, *web.children(recursive=True)]
        before = cpu_seconds(processes)
        time.sleep(WATCHED_SECONDS)
        print(f"{100 * (cpu_seconds(processes) - before) / WATCHED_SECONDS:.1f} % of a core")
        pss_mb = [round(process.memory_full_info().pss / 1e6) for process in processes]
        print(f"{sum(pss_mb)} MB (PSS): {pss_mb} in the web process and its workers")
        seconds = forecast_seconds(lab)
        print(f"Reading to fresh forecast: {seconds[0]:.2f} s for the first,", end=" ")
        print(f"median {statistics.median(seconds):.2f} s, longest {max(seconds):.2f} s")


if __name__ == "__main__":
    main()
