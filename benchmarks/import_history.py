"""From a table of past results to a what-if: `uv run python -m benchmarks.import_history FILE [--postgres]`.

It starts an empty lab, and times the steps that a manager takes by API, while a technician logs a reading
five times a second. It then compares the model's held-out error with that of `labsys predict`. The table's
last column is the compressive strength, and its amounts are in kg/m³.
"""

import re
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from threading import Event
from typing import Any

from tests.processes import Api, Lab, Servers, wait_until

ANSWERS = {"project": "History", "property": "compressive_strength", "basis": "kg_m3"}
BENCH = "specimen,product,thickness_mm,loaded_at,project\nBENCH,EPS,30,2024-01-01T10:00Z,Bench\n"
PATIENCE_SECONDS = 1200


def type_readings(api: Api, stop: Event) -> list[float]:
    waits = []
    while not stop.wait(0.2):
        reading = {"specimen": "BENCH", "observed_at": datetime.now(UTC).isoformat(), "deformation_mm": 1}
        start = time.monotonic()
        api.post("readings/", json=[reading]).raise_for_status()
        waits.append(time.monotonic() - start)
    return sorted(waits)


def polled(api: Api, address: str, is_done: Any) -> Any:
    return wait_until(lambda: is_done(found := api.get(address).json()) and found, PATIENCE_SECONDS, 0.3)


def import_table(api: Api, file: Path) -> None:
    upload = api.post("imports/", data={"kind": "history"}, files={"file": (file.name, file.read_bytes())})
    assert upload.ok, upload.text
    address = f"imports/{upload.json()['id']}/"
    while (seen := polled(api, address, lambda one: one["state"] != "reading"))["state"] == "asking":
        question = seen["preview"]["question"]
        answer = {"option": question["option"], "choice": ANSWERS[question["option"]]}
        api.post(f"{address}answer/", json={"version": seen["version"], "answers": [answer]})
    api.post(f"{address}confirm/", json={"version": seen["version"]}).raise_for_status()
    done = polled(api, address, lambda one: one["state"] != "storing")
    assert done["state"] == "done", done
    print(f"{done['stored_count']} results, after {len(done['answers'])} answers")


def what_if(api: Api) -> Any:
    mix = api.get("mixes/").json()["results"][0]
    asked = api.post("what-ifs/", json={"mix": mix["id"], "age_days": 28}).json()
    return polled(api, f"what-ifs/{asked['id']}/", lambda one: one["properties"])["properties"][0]


def timed_steps(lab: Lab, api: Api, file: Path) -> None:
    start = time.monotonic()
    import_table(api, file)
    print(f"{time.monotonic() - start:.1f} s to the last stored result", flush=True)
    trained = "SELECT 1 FROM predictions_modelversion WHERE topic = 'property:compressive_strength'"
    wait_until(lambda: lab.sql(trained), PATIENCE_SECONDS, 0.3)
    line = what_if(api)
    print(
        f"{time.monotonic() - start:.1f} s to a what-if of {line['prediction']:.1f} {line['unit']}",
        flush=True,
    )


def compare_errors(lab: Lab, file: Path) -> None:
    in_lab = lab.python(
        "print(ModelVersion.objects.get(topic__startswith='property').scores['scores']['mae'])"
    )
    target = file.read_text().partition("\n")[0].split(",")[-1]
    said = re.findall(r"held-out mixes: ([\d.]+)", lab.run("predict", file, file, "--target", target).stderr)
    print(f"Held-out mean absolute error: {float(in_lab):.3g} in the lab, {said[0]} by `labsys predict`")


def main() -> None:
    file = Path(sys.argv[1]).resolve()
    with ExitStack() as stack:
        servers = stack.enter_context(Servers()) if "--postgres" in sys.argv else None
        lab = stack.enter_context(Lab(Path(stack.enter_context(tempfile.TemporaryDirectory()))))
        if servers:
            lab.env["DATABASE_URL"] = servers.environment["DATABASE_URL"]
        lab.up()
        (lab.folder / "bench.csv").write_text(BENCH)
        lab.run("import_specimens", "bench.csv")
        api, stop = lab.api(), Event()
        typing = stack.enter_context(ThreadPoolExecutor()).submit(type_readings, lab.api(), stop)
        try:
            timed_steps(lab, api, file)
        finally:
            stop.set()
        waits = typing.result()
        print(f"{len(waits)} typed readings took {waits[len(waits) // 2]:.2f} s, at worst {waits[-1]:.2f} s")
        compare_errors(lab, file)


if __name__ == "__main__":
    main()
