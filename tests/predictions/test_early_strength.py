"""The 28-day strength from the first cubes, on the pages, on the board and through the API."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from labsys.demo import deliveries
from predictions import tasks
from predictions.models.early_strength import EarlyEstimate
from predictions.models.versions import ModelVersion
from specimens.jobqueue.runner import run_urgent
from specimens.models.jobs import Queue
from specimens.models.materials import Material
from specimens.models.mixes import MixComponent
from specimens.models.people import User
from specimens.models.projects import Lab
from specimens.models.samples import Sample
from specimens.models.specimens import Specimen
from specimens.services import casting, records, results, samples
from tests.making import run_jobs, work
from tests.predictions import mix_lab
from tests.specimens.mixing import make_mix

CUBE = {"length_mm": 150, "width_mm": 150, "thickness_mm": 150}
WARNING = "will probably miss its limit"


def save(record):
    return records.save(user=User.objects.get(username="manager"), record=record)


def deliver(project, *, plans=None, **fields):
    if "mix" not in fields:
        fields["material"] = Material.objects.filter(project=project).first() or save(
            Material(name="Pump mix", project=project)
        )
    cast_at = timezone.now().replace(hour=9) - timedelta(days=40)
    sample = Sample(project=project, cast_at=cast_at, **{"strength_class": "C30/37"} | fields)
    plans = plans or [casting.Plan("compression", (7, 28, 28), CUBE)]
    return samples.book(user=User.objects.get(username="manager"), sample=sample, plans=plans)


def entry(sample, days, mpa, planned_days=None):
    cubes = Specimen.objects.filter(set__sample=sample, planned_tests__age_days=planned_days or days)
    inputs = {"peak_force_kn": 22.5 * mpa, "failure": "satisfactory"}
    cube = cubes.filter(results=None).order_by("pk").first()
    return results.ResultEntry(cube, "compression", sample.cast_at + timedelta(days=days), inputs)


def crush(sample, days, mpa, **options):
    user = User.objects.get(username="manager")
    return results.record(user=user, entries=[entry(sample, days, mpa, **options)]).results[0]


def finish(project, gains, **fields):
    """Deliveries that gave 24 MPa at 7 days, and so much more at 28."""
    for gain in gains:
        sample = deliver(project, plans=[casting.Plan("compression", (7, 28), CUBE)], **fields)
        crush(sample, 7, 24)
        last = crush(sample, 28, 24 + gain)
    return last


def estimate_of(sample):
    run_jobs(Queue.QUICK)
    return EarlyEstimate.objects.filter(sample=sample).first()


def board(browser):
    return browser.get(reverse("admin:index"), follow=True).text


def test_a_new_lab_gets_the_standards_figure_on_every_page_and_by_api(project, manager, web, api):
    sample, browser = deliver(project), web(manager)
    assert "from the early results" not in browser.get(sample.get_absolute_url()).text
    cube = crush(sample, 7, 24).specimen
    assert "Being worked out" in browser.get(sample.get_absolute_url()).text

    run_jobs(Queue.QUICK)

    for record in (sample, cube, *sample.sets.all()):
        page = browser.get(record.get_absolute_url()).text
        assert "30.8 MPa" in page
        assert WARNING in page
        assert "No sample has both" in page
    found = api(manager).get(f"/api/v1/early-estimates/{sample.pk}/").json()
    assert found["en1992_mpa"] == found["ml_mpa"] == pytest.approx(30.8, abs=0.05)
    assert found["lower_mpa"] < 30.8 < found["upper_mpa"]
    assert (found["at_least_mpa"], found["will_probably_miss"], found["stale"]) == (37, True, False)
    assert not ModelVersion.objects.exists()
    assert "No verdict" in browser.get(sample.get_absolute_url()).text


@pytest.mark.parametrize(("cement_class", "mpa"), [("R", 29.3), ("S", 35.1)])
def test_the_cements_class_can_be_given_later(project, manager, api, cement_class, mpa):
    sample, client = deliver(project), api(manager)
    crush(sample, 7, 24)
    run_jobs(Queue.QUICK)
    change = {"cement_class": cement_class, "version": sample.version}

    assert client.patch(f"/api/v1/samples/{sample.pk}/", change, format="json").status_code == 200

    assert client.get(f"/api/v1/early-estimates/{sample.pk}/").json()["stale"]
    assert estimate_of(sample).en1992_mpa == pytest.approx(mpa, abs=0.05)


def test_a_cube_that_is_crushed_late_counts_at_its_true_age(project):
    crush(sample := deliver(project), 14, 24, planned_days=7)
    assert estimate_of(sample).en1992_mpa == pytest.approx(26.6, abs=0.05)


def test_a_28_day_cube_that_is_crushed_on_day_7_does_not_end_the_warning(project):
    crush(sample := deliver(project), 7, 24)
    crush(sample, 7, 26, planned_days=28)
    assert estimate_of(sample).early_mpa == pytest.approx(25)
    assert estimate_of(sample).will_probably_miss


@pytest.mark.parametrize("ending", ["void", "real result", "lower class"])
def test_the_board_warns_until_the_warning_has_lost_its_ground(project, manager, web, api, ending):
    weak, sound, browser = deliver(project), deliver(project), web(manager)
    early = crush(weak, 7, 24)
    crush(sound, 7, 34)
    work()
    assert board(browser).count("30.8 MPa expected at 28 d") == 2  # Once for each waiting cube.
    listed = browser.get(reverse("admin:specimens_specimen_changelist"), {"show": "early"}).text
    assert f"{weak.code}-2" in listed
    assert f"{sound.code}-2" not in listed

    if ending == "void":
        results.void(user=manager, result=early, reason="The wrong cube.")
    elif ending == "real result":
        crush(weak, 28, 38)
    else:
        weak.strength_class = "C20/25"
        save(weak)

    # Also before a worker has run.
    for _ in range(2):
        assert "expected at 28 d" not in board(browser)
        assert WARNING not in browser.get(weak.get_absolute_url()).text
        status = api(manager).get(f"/api/v1/early-estimates/{weak.pk}/").status_code
        assert status == (200 if ending == "lower class" else 404)
        work()


def test_it_learns_from_finished_deliveries_and_forgets_a_void_or_an_opt_out(project, other_project, manager):
    crush(sample := deliver(project), 7, 24)
    assert estimate_of(sample).will_probably_miss

    last = finish(other_project, [16, 17, 15, 16, 17, 16])
    learned = estimate_of(sample)
    assert learned.en1992_mpa == pytest.approx(30.8, abs=0.05)
    assert 38 < learned.ml_mpa < 41
    assert learned.learned_from == 6
    assert not learned.will_probably_miss

    results.void(user=manager, result=last, reason="The wrong cube.")
    assert estimate_of(sample).learned_from == 5

    other_project.learn_from = False
    save(other_project)
    work()
    assert estimate_of(sample).ml_mpa == learned.en1992_mpa


def test_a_result_that_arrives_during_a_renewal_is_not_lost(project, monkeypatch):
    crush(sample := deliver(project, plans=[casting.Plan("compression", (7, 7, 28), CUBE)]), 7, 24)
    run_jobs(Queue.QUICK)
    finish(project, [10])

    def interrupt(kind):
        if kind is tasks.renew_early and not sample.sets.filter(specimens__results__isnull=False)[1:]:
            crush(sample, 7, 26)
            run_urgent(kind)

    monkeypatch.setattr("predictions.jobs.early_strength.run_urgent", interrupt)
    assert estimate_of(sample).early_mpa == pytest.approx(25)


def test_simulated_deliveries_teach_a_real_lab_nothing(project):
    finish(project, [16], simulated=True)
    crush(sample := deliver(project), 7, 24)
    assert estimate_of(sample).learned_from == 0


def test_a_weak_batch_of_a_well_known_mix_is_warned_of(project):
    mix_lab.fill(project, levels=())
    for pct in (5, 10, 15, 20, 25, 30):
        sample = deliver(project, mix=(mix := make_mix(project, f"R{pct}", pct)), strength_class="C20/25")
        crush(sample, 7, 36 - pct / 2)
        crush(sample, 28, 48 - pct / 2)
    work()
    usual, weak = (deliver(project, mix=mix, strength_class="C20/25") for _ in range(2))
    crush(usual, 7, 21)
    crush(weak, 7, 13)

    assert estimate_of(usual).uses_recipe
    assert estimate_of(usual).ml_mpa == pytest.approx(33, abs=1.5)
    assert estimate_of(weak).will_probably_miss
    assert not estimate_of(usual).will_probably_miss


def test_early_cubes_are_not_held_against_the_limit_for_cylinders(project):
    cylinders = casting.Plan("compression", (28,), {"diameter_mm": 150, "thickness_mm": 300})
    crush(sample := deliver(project, plans=[casting.Plan("compression", (7,), CUBE), cylinders]), 7, 20)
    assert estimate_of(sample).chance is None


def test_a_resin_gets_no_estimate(project):
    mix = make_mix(project, "R5", 5)
    Material.objects.filter(pk__in=MixComponent.objects.values("material")).update(family="Epoxy resin")
    crush(sample := deliver(project, mix=mix), 7, 24)
    assert estimate_of(sample) is None


def test_a_delivered_resin_gets_none_either(project):
    save(Material(name="Epoxy repair mortar", project=project))
    crush(sample := deliver(project), 7, 24)
    assert estimate_of(sample) is None


def test_a_class_at_56_days_is_warned_of_at_its_own_age(project, manager, web):
    plans = [casting.Plan("compression", (7, 28, 56), CUBE)]
    weak, sound = (deliver(project, plans=plans, strength_class="C30/37 at 56 d") for _ in range(2))
    crush(weak, 7, 22)
    crush(sound, 7, 27)

    assert estimate_of(sound).ml_mpa < 37 < estimate_of(sound).expected_mpa
    assert not estimate_of(sound).will_probably_miss
    assert estimate_of(weak).expected_mpa == pytest.approx(31.6, abs=0.05)
    assert "of at least 37 MPa at 56 d." in web(manager).get(weak.get_absolute_url()).text
    assert "31.6 MPa expected at 56 d" in board(web(manager))


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_client_sees_it_only_with_provisional_results(project, customer, web, api, is_shared):
    project.provisional_results = is_shared
    save(project)
    crush(sample := deliver(project), 7, 24)
    run_jobs(Queue.QUICK)

    assert (WARNING in web(customer).get(sample.sets.last().get_absolute_url()).text) is is_shared
    found = api(customer).get(f"/api/v1/early-estimates/{sample.pk}/").json()
    assert ("ml_mpa" in found) is is_shared
    assert "learned_from" not in found


def test_the_demo_warns_of_one_delivery(administrator, web):
    Lab.get()
    Lab.objects.update(is_demo=True)
    deliveries.load(administrator)
    run_jobs(Queue.QUICK)

    [doubtful] = [one for one in EarlyEstimate.objects.all() if one.will_probably_miss]
    assert (doubtful.sample.place, doubtful.simulated) == ("Slab, level 1", True)
    assert "expected at 28 d" in board(web(administrator))
