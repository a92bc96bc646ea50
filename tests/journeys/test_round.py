"""The daily round, by keyboard, in a real browser."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

RIGS = """
from specimens.models.climate import Room
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.services import records
from tests.making import make_test

manager = User.objects.get(username="manager")
project = records.save(user=manager, record=Project(code="{code}", name="Round", learn_from=False))
project.members.add(User.objects.get(username="technician"))
room = records.save(user=manager, record=Room(name="{code}"))
for rig in range({count}, 0, -1):
    test = make_test(project, f"{code}-{{rig}}", {{4: 3.12, 7: 3.19}}, days_ago=9)
    test.rig, test.room = str(rig), room
    records.save(user=manager, record=test)
"""


def round_of(lab, browse, code, count):
    lab.python(RIGS.format(code=code, count=count))
    page = browse(lab, "technician", "/admin/round/")
    page.get_by_role("link", name=code, exact=True).click()
    expect(page.get_by_label(f"Gauge value of {code}-1", exact=True)).to_be_focused()
    return page


def typed_readings(lab, code):
    found = lab.api().get("readings/", params={"project": code}).json()["results"]
    return {reading["specimen"]: reading for reading in found if reading["from_gauge"]}


def enter(page, *values):
    for value in values:
        page.keyboard.type(value)
        page.keyboard.press("Enter")


def test_24_readings_take_24_values_24_enters_and_one_save(demo_lab, browse):
    page = round_of(demo_lab, browse, "ROUND", 24)

    enter(page, *(f"3,{200 + rig}" for rig in range(1, 25)))
    assert typed_readings(demo_lab, "ROUND") == {}
    page.get_by_role("button", name="Save the round").click()

    expect(page.locator("body")).to_contain_text("Logged 24 readings")
    expect(page.locator("body")).to_contain_text("Nothing is due")
    stored = {code: reading["value_mm"] for code, reading in typed_readings(demo_lab, "ROUND").items()}
    assert stored == {f"ROUND-{rig}": (3200 + rig) / 1000 for rig in range(1, 25)}


def test_a_warning_comes_at_once_and_an_expired_sign_in_loses_nothing(demo_lab, browse):
    page = round_of(demo_lab, browse, "EXPIRED", 3)
    enter(page, "3.81")
    expect(page.locator("#round")).to_contain_text("unusual rise from the last 3.19")
    page.context.clear_cookies(name="sessionid")
    enter(page, "32.1", "3.21")
    typed_by = datetime.now(UTC)
    expect(page.get_by_role("status")).to_contain_text("signed out")

    page.reload()
    page.get_by_label("Username").fill("technician")
    page.get_by_label("Password").fill(demo_lab.password)
    page.wait_for_timeout(1000)  # So that the time of saving differs from that of typing.
    page.get_by_role("button", name="Log in").click()
    page.get_by_label("The value is right").check()
    page.get_by_role("button", name="Save the round").click()

    expect(page.locator("body")).to_contain_text("Logged 2 readings")
    expect(page.get_by_label("Gauge value of EXPIRED-2")).to_have_value("32.1")
    stored = typed_readings(demo_lab, "EXPIRED")
    assert {code: reading["value_mm"] for code, reading in stored.items()} == {
        "EXPIRED-1": 3.81,
        "EXPIRED-3": 3.21,
    }
    read_at = datetime.fromisoformat(stored["EXPIRED-3"]["observed_at"])
    assert typed_by - timedelta(seconds=10) < read_at <= typed_by


def test_a_row_left_from_a_round_on_paper_gives_its_date_to_no_later_value(demo_lab, browse):
    page = round_of(demo_lab, browse, "PAPER", 3)
    url, on_paper = (
        page.url,
        datetime.now(ZoneInfo("Europe/Berlin")).replace(microsecond=0) - timedelta(days=1),
    )
    enter(page, "3.2", "3.81")
    page.get_by_text("Typing up a round from paper?").click()
    page.get_by_label("All read at").fill(f"{on_paper:%Y-%m-%dT%H:%M}")
    page.get_by_role("button", name="Save the round").click()
    expect(page.locator("body")).to_contain_text("Logged 1 reading")

    page.goto(url)
    expect(page.get_by_label("Gauge value of PAPER-2")).to_have_value("3.81")
    expect(page.get_by_label("All read at")).to_have_value("")
    page.get_by_label("The value is right").check()
    page.get_by_label("Gauge value of PAPER-3").fill("3.21")
    page.get_by_role("button", name="Save the round").click()
    expect(page.locator("body")).to_contain_text("Logged 2 readings")

    stored = typed_readings(demo_lab, "PAPER")
    times = [datetime.fromisoformat(stored[f"PAPER-{rig}"]["observed_at"]) for rig in (1, 2, 3)]
    assert times[:2] == [on_paper.replace(second=0)] * 2
    assert times[2] > on_paper + timedelta(hours=22)
