"""What a technician does on a specimen's page."""

import pytest
from django.urls import reverse


@pytest.fixture
def post(web, technician):
    def send(view, arguments, test, **data):
        page = web(technician).post(reverse(f"admin:{view}", args=arguments), data)
        test.refresh_from_db()
        return page

    return send


@pytest.fixture
def happen(post):
    def record(test, kind, day=None, **data):
        when = test.moment_at(24 * day).isoformat() if day else ""
        return post("record_event", [test.specimen_id, kind], test, happened_at=when, why="Because", **data)

    return record


@pytest.fixture
def read(post):
    def enter(test, day, value, **data):
        when = test.moment_at(24 * day).isoformat()
        return post("log_reading", [test.specimen_id], test, value_mm=value, observed_at=when, **data)

    return enter


@pytest.fixture
def undo(post):
    return lambda test: post("undo_event", [test.events.latest("pk").pk], test, reason="Wrong rig")
