"""What a day of results costs the workers of a concrete lab, and how soon an estimate follows an early one.

python -m benchmarks.concrete_day [RESULTS_IN_LAB [RESULTS_IN_DAY]]

The workers' loop runs in one process, after every single result, and no training waits for quiet. One result
in 50 brings a void of an old one, which retrains the model. The night's search and a day's sweeps count too.
Then the lab is started, to time the wait for an estimate by the clock, through the API and a real worker.
"""

import statistics
import sys
import tempfile
import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.processes import Api, Lab, wait_until

RESULTS_PER_VOID = 50
CUBES = {"kind": "compression", "ages_days": [7, 28], "length_mm": 150, "width_mm": 150, "thickness_mm": 150}


def work() -> Counter[str]:
    """Run all that is owed, and return the CPU seconds by kind of job."""
    from specimens.jobqueue import runner, scheduling
    from specimens.jobqueue.kinds import kinds_of
    from specimens.models.jobs import Queue

    seconds, kinds = Counter[str](), [*kinds_of(Queue.QUICK), *kinds_of(Queue.LONG)]
    while True:
        began = time.process_time()
        kind = scheduling.most_urgent(kinds)
        seconds["Finding what is owed"] += (found := time.process_time()) - began
        if kind is None:
            return seconds
        runner.run(kind)
        seconds[kind.label] += time.process_time() - found


def run_day(in_lab: int, in_day: int) -> None:
    """Runs inside the lab, where Django is set up."""
    from django.conf import settings
    from django.utils import timezone

    from benchmarks import concrete_lab
    from predictions import tasks
    from predictions.models.early_strength import EarlyEstimate
    from specimens.jobqueue import runner, scheduling
    from specimens.models.jobs import Job, Queue
    from specimens.models.people import User
    from specimens.models.planning import PlannedTest
    from specimens.models.projects import Lab as LabRecord
    from specimens.models.results import Result
    from specimens.services import results

    LabRecord.get()
    LabRecord.objects.update(is_demo=True)
    user, began = User.objects.create_user("benchmark", role="manager"), time.process_time()
    concrete_lab.fill(in_lab, user)
    print(f"{Result.objects.count():,} results made in {time.process_time() - began:.0f} CPU s")
    print(f"The first training and predictions: {work().total():.0f} CPU s")

    seconds, waits, old = Counter[str](), [], list(Result.objects.order_by("pk")[:in_day])
    for number, plan in enumerate(PlannedTest.objects.waiting().select_related("specimen__set")[:in_day]):
        inputs = concrete_lab.crushing(38 + number % 7, plan.age_days)
        entry = results.ResultEntry(plan.specimen, plan.kind, timezone.now(), inputs)
        results.record(user=user, entries=[entry])
        began = time.process_time()
        while kind := scheduling.most_urgent([tasks.forecast, tasks.estimate_early]):
            runner.run(kind)
        seconds[tasks.estimate_early.label] += (wait := time.process_time() - began)
        if EarlyEstimate.objects.filter(pk=plan.specimen.set.sample_id).exists():
            waits.append(wait)
        if number % RESULTS_PER_VOID == 0:
            results.void(user=user, result=old[number], reason="The wrong cube.")
        seconds += work()
    tasks.nightly_properties.enqueue()
    seconds["The night"] = work().total()
    began = time.process_time()
    for queue in Queue:
        scheduling.sweep(queue)
    seconds["Sweeps"] = (time.process_time() - began) * 86_400 / settings.SWEEP_SECONDS

    assert not Job.objects.exclude(error="").exists()
    for label, spent in seconds.most_common():
        print(f"{spent:8.1f} s  {label}")
    print(f"A day of {in_day} results: {seconds.total() / 60:.1f} CPU minutes")
    print(f"Early result to estimate: median {statistics.median(waits):.2f} CPU s, longest {max(waits):.2f}")


def estimate_seconds(api: Api) -> float:
    """Book a sample of the lab's first concrete, and wait from its 7-day result until its estimate."""
    like, now = api.get("samples/").json()["results"][0], datetime.now(UTC)
    booking = {name: like[name] for name in ("project", "mix", "material") if like[name]}
    booking |= {"cast_at": (now - timedelta(days=7)).isoformat(), "tests": [CUBES]}
    sample = api.post("samples/", json=booking).json()
    result = {"specimen": sample["specimens"][0], "kind": "compression", "tested_at": now.isoformat()}
    result["inputs"] = {"peak_force_kn": 600, "failure": "satisfactory"}
    began = time.perf_counter()
    api.post("results/", json=result).raise_for_status()
    wait_until(lambda: api.get(f"early-estimates/{sample['id']}/").ok, pause=0.02)
    return time.perf_counter() - began


def main(in_lab: int = 20_000, in_day: int = 200) -> None:
    with tempfile.TemporaryDirectory() as folder, Lab(folder) as lab:
        lab.env |= {"PYTHONPATH": str(Path(__file__).parents[1]), "LABSYS_RETRAIN_QUIET_SECONDS": "0"}
        lab.run("prepare")
        print(lab.python(f"from benchmarks.concrete_day import run_day; run_day({in_lab}, {in_day})"))
        lab.up()
        first, *later = (estimate_seconds(lab.api("benchmark")) for _ in range(10))
        print(f"By the clock: {first:.2f} s for the first after a start,", end=" ")
        print(f"then median {statistics.median(later):.2f} s, longest {max(later):.2f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
