from datetime import timedelta

import pytest
import time_machine
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from specimens.jobqueue import health, kinds, outbox, runner, scheduling
from specimens.jobqueue.kinds import JobKind, Owed
from specimens.jobqueue.leases import MAX_ATTEMPTS, Lease, LeaseLost, reclaim_expired
from specimens.jobqueue.scheduling import daily
from specimens.models.jobs import Job, Queue
from specimens.models.projects import Lab
from tests.making import run_jobs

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
    """Makes kinds of job that are the only ones, for a worker that has only just started."""
    for name in list(kinds.KINDS):
        monkeypatch.delitem(kinds.KINDS, name)
    monkeypatch.setattr(runner, "_last_done", {})
    done.clear()

    def make(run=succeed, find=None, follows=(), priority=5, batch=1):
        made = JobKind(run, "Trial", Queue.QUICK, find, follows, priority, batch)
        monkeypatch.setitem(kinds.KINDS, made.name, made)
        return made

    return make


def poll():
    """As a worker does, upkeep included."""
    while found := runner.next_kind(Queue.QUICK):
        runner.take_turn(found)


def sweep_and_work():
    scheduling.sweep(Queue.QUICK)
    run_jobs(Queue.QUICK)


@pytest.fixture
def clock():
    with time_machine.travel(timezone.now(), tick=False) as traveller:
        yield traveller


def test_a_worker_that_lost_its_lease_stores_nothing(kind, clock):
    trial = kind()
    trial.enqueue(1)
    slow = Lease.take(trial)
    assert Lease.take(trial) is None

    clock.shift(timedelta(minutes=1))
    reclaim_expired(Queue.QUICK)
    sweep_and_work()

    assert done == [1]
    with pytest.raises(LeaseLost), slow.finishing():
        pytest.fail("It may not store.")


def test_a_failing_job_is_given_up_and_spares_its_batch(kind, clock):
    kind(batch=10, find=lambda: [Owed(subject, "1") for subject in (12, 13, 14) if subject not in done])

    for _ in range(MAX_ATTEMPTS + 2):
        sweep_and_work()
        clock.shift(timedelta(minutes=1))

    job = Job.objects.get()
    assert sorted(done) == [12, 14]
    assert (job.state, job.attempts, job.error) == ("failed", MAX_ATTEMPTS, "RuntimeError: unlucky")


def test_bad_input_is_not_tried_again(kind):
    job = kind(refuse).enqueue()
    sweep_and_work()
    job.refresh_from_db()
    assert (job.state, job.attempts, job.error) == ("failed", 1, "The file is empty.")


def test_a_cancelled_job_stops_at_its_next_progress(kind):
    trial = kind()
    job = trial.enqueue()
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
    sweep_and_work()
    while not done:
        clock.shift(timedelta(seconds=20))
        sweep_and_work()

    assert (timezone.now() - began).total_seconds() == starts_after


def test_daily_work_is_done_once_a_day_and_caught_up(kind, clock):
    Lab.get()
    kind(find=daily("succeed"))
    for days, runs in [(0, 0), (1, 1), (0, 1), (3, 2)]:
        clock.shift(timedelta(days=days, minutes=1))
        sweep_and_work()
        assert len(done) == runs


def test_a_queue_without_a_worker_is_stalled(client, clock):
    for queue in Queue:
        health.send_heartbeat(queue)
    assert client.get("/healthz").json()["status"] == "ok"

    clock.shift(timedelta(minutes=2))
    health.send_heartbeat(Queue.LONG)
    assert client.get("/healthz").json() == {
        "status": "degraded",
        "queues": {"quick": "stalled", "long": "ok"},
    }


def test_a_write_is_followed_without_a_sweep_unless_it_is_rolled_back(kind):
    owed = []
    kind(find=lambda: [one for one in owed if one.subject not in done], follows=(Lab,))
    poll()
    owed.append(Owed(1, "1"))
    with transaction.atomic():
        outbox.changed(Lab)
        transaction.set_rollback(True)
    outbox.changed(Job)
    poll()
    assert done == []

    outbox.changed(Lab)
    poll()
    assert done == [1]
    assert not Job.outbox.exists()


def test_a_change_during_a_job_is_not_lost(kind):
    versions = {"data": 1, "stored": 0}

    def calculate(lease):
        versions["stored"] = versions["data"]
        if versions["data"] == 1:
            versions["data"] = 2
            outbox.changed(Lab)
            assert scheduling.most_urgent([lease.kind]) is None  # Another worker finds the job still open.

    def find():
        return [Owed(1, str(versions["data"]))] if versions["data"] != versions["stored"] else []

    kind(calculate, find, follows=(Lab,))
    poll()
    assert versions == {"data": 2, "stored": 2}


def test_an_idle_worker_makes_one_query_and_sweeps_rarely(kind, settings, django_assert_num_queries):
    searches = []
    kind(find=lambda: searches.append(1) or [])
    poll()
    with django_assert_num_queries(1):
        poll()
    assert len(searches) == 1

    settings.SWEEP_SECONDS = 0
    poll()
    assert len(searches) == 2


def test_work_goes_on_when_the_clock_is_set_back(kind, clock, settings):
    trial = kind(find=lambda: [] if 3 in done else owed)
    owed = []
    poll()
    trial.enqueue(1)
    Lease.take(trial)  # By a worker that then dies.
    trial.enqueue(2)

    clock.shift(timedelta(minutes=-10))
    assert health.of_queues()[0].stalled
    owed.append(Owed(3, "1"))
    for chore in runner._last_done:
        runner._last_done[chore] -= settings.SWEEP_SECONDS  # Only the monotonic clock has gone on.
    poll()

    assert sorted(done) == [1, 2, 3]
    assert not health.of_queues()[0].stalled


def test_a_task_that_a_more_urgent_job_has_overtaken_leaves_its_own_waiting(kind, monkeypatch):
    sent = []
    monkeypatch.setattr(runner.broker, "send", lambda task_name, queue: sent.append(task_name))
    routine, urgent = kind(succeed, priority=9), kind(refuse, priority=0)
    routine.enqueue(1)
    urgent.enqueue()

    runner.run_task(routine)
    assert done == sent == []
    runner.run_task(urgent)
    assert sent == [routine.task_name]


@pytest.fixture
def steady(kind):
    """As forecasts are under a logger: new data arrive during each batch."""

    def calculate(lease):
        done.append("batch")
        assert len(done) < 10, "Nothing else gets a turn."

    made = kind(calculate, lambda: [Owed(1, str(len(done)))], priority=0, batch=10)
    outbox.owe([made])
    return made


def test_a_steady_logger_leaves_other_jobs_their_turn(kind, steady):
    kind(priority=6).enqueue(7)
    runner.take_turn(runner.next_kind(Queue.QUICK))
    assert done == ["batch", 7]


def test_a_job_that_gives_way_to_a_steady_logger_gets_its_worker_back(kind, steady):
    runner.run_urgent(kind(priority=6))
    assert done == ["batch"]


def test_a_worker_that_is_alive_but_follows_no_write_is_behind(kind, clock):
    kind(find=list, follows=(Lab,))
    outbox.changed(Lab)
    clock.shift(timedelta(minutes=3))
    health.send_heartbeat(Queue.QUICK)
    assert health.of_queues()[0].behind

    poll()
    assert not health.of_queues()[0].behind
