import re
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from specimens.models.instruments import Calibration, Instrument
from specimens.models.properties import BreakingMethod, Property, Specification
from specimens.models.results import Measurement, Result
from specimens.reporting.results import results_in_report
from specimens.reporting.sections import NotReady
from specimens.services import results
from tests.making import work
from tests.specimens.breaking.cases import amend, cast, crush, record, save, submit, text_of, upload


def strength_limits(specimen_set, **limits):
    return save(
        Specification(set=specimen_set, property=Property.objects.get(key="compressive_strength"), **limits)
    )


def test_three_cylinders_with_their_range_flagged(web, technician, project):
    specimens = cast(project)
    rows = {
        (one, 1): {"peak_force_kn": kn} for one, kn in zip(specimens, ["11,4", "11.9", "9.1"], strict=True)
    }
    page = text_of(submit(web(technician), specimens[0].set, "compression", rows))
    assert "Compressive strength (MPa) at 28 d 3 5.5 0.76 4.6 6.0 26" in page
    assert "The range is 26 % of the mean, above 15 %." in page
    assert [str(one) for one in Measurement.objects.order_by("pk")] == ["5.8", "6.0", "4.6"]


def test_a_28_day_specimen_broken_on_day_29_is_flagged(web, technician, project):
    specimen = cast(project, days_ago=29)[0]
    page = submit(web(technician), specimen.set, "compression", {(specimen, 1): {"peak_force_kn": "11.4"}})
    assert "Broken 24.0 h late, outside the window of 28 d ± 20 h." in text_of(page)


def test_a_slip_of_the_unit_is_questioned_and_nothing_typed_is_lost(web, technician, project):
    first, second, _ = cast(project)
    rows = {(first, 1): {"peak_force_kn": "11.4"}, (second, 1): {"peak_force_kn": "11900"}}
    page = submit(web(technician), first.set, "compression", rows)
    assert "above the highest plausible value of 250" in text_of(page)
    assert 'value="11.4"' in page.text
    assert f'type="checkbox" name="{second.pk}-1-confirmed"' in page.text
    assert not Result.objects.exists()
    rows[second, 1]["confirmed"] = "on"
    submit(web(technician), first.set, "compression", rows)
    assert list(Measurement.objects.order_by("pk").values_list("flagged", flat=True)) == [False, True]


def test_a_load_curve_without_a_unit_is_asked_about(web, technician, project):
    client, specimen = web(technician), cast(project)[0]
    curve = upload("Weg (mm);Kraft\n0,0;0\n0,5;-6000\n1,0;-11400\n1,2;-3000\n")
    page = submit(client, specimen.set, "compression", {(specimen, 1): {"file": curve}})
    assert "is being read" in text_of(page)
    url = Result.objects.get().get_absolute_url()
    work()
    assert "In which unit is it?" in text_of(client.get(url))
    with pytest.raises(NotReady):
        results_in_report(specimen.set)
    client.post(url, {"choice": "N"})
    work()
    assert "Compressive strength (MPa) 5.8 Peak force (kN) 11.4" in text_of(client.get(url))
    assert results_in_report(specimen.set)[0].charts[0]["data"]["values"][2]["force_kn"] == 11.4


def test_an_unreadable_file_is_kept_and_the_force_can_be_typed_instead(web, technician, project):
    client = web(technician)
    result = record(technician, cast(project)[0], file=upload("Load (kN)\n2\n2\n2\n"))
    work()
    assert "shows no rise in force" in text_of(client.get(result.get_absolute_url()))
    assert "(MPa) 5.8" in text_of(amend(client, "correct", result, peak_force_kn="11.4", reason="Bad export"))
    assert client.get(reverse("admin:result_file", args=[result.pk])).getvalue().startswith(b"Load")


def test_a_correction_shows_who_why_old_and_new_and_a_stale_form_gets_a_conflict(
    web, technician, manager, project
):
    result = crush(technician, cast(project)[0], 11.4, tested_at=timezone.now().replace(microsecond=0))
    page = text_of(amend(web(manager), "correct", result, peak_force_kn="11,9", reason="Misread"))
    assert re.search(r"manager .* Corrected Peak force \(kN\): 11.4 → 11.9 Misread", page)
    late = web(technician).post(reverse("admin:void_result", args=[result.pk]), {"reason": "In doubt"})
    assert "manager corrected this result" in text_of(late)
    assert 'value="In doubt"' in late.text


def test_the_instrument_is_named_flagged_when_expired_and_lists_its_results(web, technician, project):
    press, today = save(Instrument(code="PRESS", kind="press")), timezone.localdate()
    days = {"calibrated_on": today - timedelta(days=400), "valid_until": today - timedelta(days=35)}
    save(Calibration(instrument=press, outcome="passed", **days))
    client, specimen = web(technician), cast(project)[0]
    rows = {(specimen, 1): {"peak_force_kn": "11.4"}}
    assert "This field is required" in text_of(
        submit(client, specimen.set, "compression", rows, instrument="")
    )
    assert "The calibration of PRESS ran out" in text_of(submit(client, specimen.set, "compression", rows))
    assert "5.8 MPa" in text_of(client.get(press.get_absolute_url()))
    assert results_in_report(specimen.set)[0].instrument_ids == [press.pk]


def test_a_verdict_waits_for_every_specimen_of_its_age(technician, project):
    early, *late = cast(project, ages=(7, 28, 28))
    strength_limits(early.set, age_days=28, min_mean=5.9)
    crush(technician, early, 6, tested_at=early.set.cast_at + timedelta(days=7))
    for specimen, kn, outcome in [(late[0], 11.9, "No verdict"), (late[1], 11.4, "Passes")]:
        crush(technician, specimen, kn)
        assert results_in_report(early.set)[0].verdict.outcome == outcome
    assert "at 28 d: mean at least 5.9 MPa." in results_in_report(early.set)[0].verdict.rule


def test_a_mix_shows_its_sets_together_and_strength_against_age(web, technician, project):
    for days, simulated in [(7, False), (28, False), (28, True)]:
        specimen = cast(project, ages=[days], days_ago=days, simulated=simulated)[0]
        crush(technician, specimen, days / 2)
    page = web(technician).get(specimen.set.mix.get_absolute_url())
    assert f"at 28 d {specimen.set} ! Simulated 1 7.1" in text_of(page)
    assert "Compressive strength against age" in page.text
    assert '["Measured", "Simulated"]' in page.text


def test_a_manager_edits_a_methods_limits(web, manager, technician):
    method = BreakingMethod.objects.get(name="ASTM C39")
    url = reverse("admin:specimens_breakingmethod_change", args=[method.pk])
    assert "1: 0.87; 1.25: 0.93" in web(manager).get(url).text
    typed = {"name": "ASTM C39", "step": "0,5", "min_results": 2, "shape_factors": "1: 0,9; 2: 1"}
    typed |= {
        "rate_tolerance_mpa_s": 0.05,
        "coverage_factor": 2,
        "decision_rule": method.limits["decision_rule"],
    }
    typed |= {"reason": "New edition", "opened_version": method.version}
    assert web(technician).post(url, typed).status_code == 403
    assert "Give pairs of numbers" in web(manager).post(url, typed | {"shape_factors": "1"}).text
    web(manager).post(url, typed)
    assert "Shape factors: 1: 0.9; 2: 1" in web(technician).get(url).text
    added = web(manager).post(
        reverse("admin:specimens_breakingmethod_add"), {"kind": "pull_off", "name": "Own"}, follow=True
    )
    assert "Pulls on a test field" in added.text


def test_a_void_result_asks_nothing_more_about_its_file(technician, project):
    result = record(technician, cast(project)[0], file=upload("Weg (mm);Kraft\n0;0\n1;6000\n2;3000\n"))
    work()
    assert Result.objects.get().question

    results.void(user=technician, result=result, reason="Wrong file")

    assert Result.objects.get().question is None
