from datetime import timedelta

import pytest
import time_machine
from django.core.exceptions import ValidationError
from django.utils import timezone

from specimens.models.jobs import Job, Queue
from specimens.models.projects import Lab
from specimens.work import health, kinds, runner
from specimens.work.kinds import JobKind, Owed
from specimens.work.leases import MAX_ATTEMPTS, Lease, LeaseLost, reclaim_expired
from specimens.work.sweeps import daily

pytestmark = pytest.mark.django_db
done = []


def succeed(lease):
    if 13 in lease.subjects:
        raise RuntimeError("unlucky")
    done.extend(lease.subjects)


def refuse(lease):
    raise ValidationError("The file is empty.")


@pytest.fixture
def kind(monkeypatch):
    """Makes a kind of job that is the only one."""
    for name in list(kinds.KINDS):
        monkeypatch.delitem(kinds.KINDS, name)
    done.clear()
    yield lambda run="succeed", **options: JobKind(
        "trial", "Trial", Queue.QUICK, f"{__name__}.{run}", **options
    )
    kinds.KINDS.pop("trial", None)


@pytest.fixture
def clock():
    with time_machine.travel(timezone.now(), tick=False) as traveller:
        yield traveller


def test_a_worker_that_lost_its_lease_stores_nothing(kind, clock):
    trial = kind()
    trial.request(1)
    slow = Lease.take(trial)
    assert Lease.take(trial) is None

    clock.shift(timedelta(minutes=1))
    reclaim_expired()
    runner.work(Queue.QUICK)

    assert done == [1]
    with pytest.raises(LeaseLost), slow.finishing():
        pytest.fail("It may not store.")


def test_a_failing_job_is_given_up_and_spares_its_batch(kind, clock):
    kind(batch=10, find=lambda: [Owed(subject, "1") for subject in (12, 13, 14) if subject not in done])

    for _ in range(MAX_ATTEMPTS + 2):
        runner.work(Queue.QUICK)
        clock.shift(timedelta(minutes=1))

    job = Job.objects.get()
    assert sorted(done) == [12, 14]
    assert (job.state, job.attempts, job.error) == ("failed", MAX_ATTEMPTS, "RuntimeError: unlucky")


def test_bad_input_is_not_tried_again(kind):
    job = kind("refuse").request()
    runner.work(Queue.QUICK)
    job.refresh_from_db()
    assert (job.state, job.attempts, job.error) == ("failed", 1, "The file is empty.")


def test_a_cancelled_job_stops_at_its_next_progress(kind):
    trial = kind()
    job = trial.request()
    lease = Lease.take(trial)
    kinds.cancel(job)
    with pytest.raises(LeaseLost):
        lease.progress(0.5)


@pytest.mark.parametrize(("busy_seconds", "starts_after"), [(100, 160), (2000, 900)])
def test_a_debounced_job_waits_for_quiet_but_not_for_ever(kind, clock, busy_seconds, starts_after):
    began = timezone.now()

    def find():
        changed_at = min(timezone.now(), began + timedelta(seconds=busy_seconds))
        return [] if done else [Owed(1, str(changed_at), changed_at)]

    kind(find=find)
    runner.work(Queue.QUICK)
    while not done:
        clock.shift(timedelta(seconds=20))
        runner.work(Queue.QUICK)

    assert (timezone.now() - began).total_seconds() == starts_after


def test_daily_work_is_done_once_a_day_and_caught_up(kind, clock):
    Lab.get()
    kind(find=daily("trial"))
    for days, runs in [(0, 0), (1, 1), (0, 1), (3, 2)]:
        clock.shift(timedelta(days=days, minutes=1))
        runner.work(Queue.QUICK)
        assert len(done) == runs


def test_a_queue_without_a_worker_is_stalled(client, clock):
    for queue in Queue:
        runner.work(queue)
    assert client.get("/healthz").json()["status"] == "ok"

    clock.shift(timedelta(minutes=2))
    health.show_life(Queue.LONG)
    assert client.get("/healthz").json() == {
        "status": "degraded",
        "queues": {"quick": "stalled", "long": "ok"},
    }
