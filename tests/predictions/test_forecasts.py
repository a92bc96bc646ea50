from datetime import timedelta

import pytest
from django.urls import reverse

from predictions.models.forecasts import Forecast
from predictions.models.versions import CREEP, ModelContent, ModelVersion
from specimens.models.readings import Reading
from specimens.services import readings, records
from tests.making import MADE_UP_CURVE, log, make_test, work


def forecast_of(api, user, test):
    return api(user).get(f"/api/v1/specimens/{test.specimen_id}/forecast/").json()


def test_the_made_up_curve_gives_its_known_result(api, customer, project):
    test = make_test(project, curve=MADE_UP_CURVE | {1: 0.26})
    assert forecast_of(api, customer, test) | {"stale": True, "points": []} == forecast_of(
        api, customer, test
    )
    work()

    answer = forecast_of(api, customer, test)
    one, ten, twenty_five, _ = answer["horizons"]
    assert (answer["stale"], answer["reading_count"]) == (False, 15)
    assert answer["fit"]["b"] == pytest.approx(0.180444, abs=1e-6)
    assert (round(ten["iso"], 4), ten["iso_reasons"]) == (0.4936, [])
    assert "304 days" in twenty_five["iso_reasons"][0]
    assert 0.37 < one["ml"] < ten["ml"] < ten["ml_upper"] < 29.8
    assert set(answer["points"][0]) == {"specimen", "elapsed_days", "iso", "ml", "ml_lower", "ml_upper"}


def test_a_new_corrected_or_voided_reading_reruns_the_forecast(api, manager, project):
    test = make_test(project, curve=MADE_UP_CURVE)
    work()

    def rerun():
        assert forecast_of(api, manager, test)["stale"]
        work()
        return Forecast.objects.values_list("iso_mm", "ml_mm").get()

    first = Forecast.objects.values_list("iso_mm", "ml_mm").get()
    log(test, {129: 0.40})
    logged = rerun()
    entry = readings.ReadingEntry("A", test.last_read_at, 0.38)
    corrected = readings.correct(
        user=manager, reading=Reading.objects.latest("pk"), entry=entry, reason="Misread"
    )
    assert first[0] < rerun()[0] < logged[0]
    assert first[1] < logged[1]
    readings.void(user=manager, reading=corrected, reason="Wrong rig")
    assert rerun() == first


def test_no_measurable_creep_is_said_and_holds_up_no_other_forecast(web, manager, project):
    flat = make_test(project, "flat", {60 / 86400: 1.0, 7: 1.0, 9: 1.01, 11: 1.0})
    other = make_test(project, "other", MADE_UP_CURVE)
    work()

    assert "no measurable creep" in web(manager).get(flat.get_absolute_url()).text
    assert Forecast.objects.get(pk=other.specimen_id).iso_valid


def test_a_lone_curve_is_continued_and_labelled_as_not_learned(web, manager, project):
    test = make_test(project, curve={1: 1.0, 2: 1.1})
    work()

    page = web(manager).get(test.get_absolute_url()).text
    assert "not learned" in page
    assert "no fit without X0" in page
    assert "not learned" in web(manager).get("/admin/specimens/specimen/").text


def test_a_test_without_readings_has_an_empty_page_and_chart(web, manager, project):
    test = make_test(project)
    work()

    assert "with the first reading" in web(manager).get(test.get_absolute_url()).text
    assert web(manager).get(reverse("admin:specimen_chart", args=[test.specimen_id])).status_code == 200


def test_projects_that_opt_out_are_not_learned_from(manager, project, other_project):
    other_project.learn_from = False
    records.save(user=manager, record=other_project)
    make_test(project, "A", MADE_UP_CURVE)
    make_test(other_project, "B", MADE_UP_CURVE)
    work()

    assert [curve["code"] for curve in ModelContent.objects.get().training_data] == ["A"]
    assert Forecast.objects.exclude(ml_mm=None).count() == 2


def test_retraining_waits_for_quiet_and_then_refreshes_the_others(settings, project):
    test, other = make_test(project, "A", MADE_UP_CURVE), make_test(project, "B", MADE_UP_CURVE)
    work()
    log(test, {125: 0.38})
    work()
    assert ModelVersion.current(CREEP).number == 1

    settings.RETRAIN_QUIET = timedelta(0)
    log(test, {126: 0.38})
    work()
    assert Forecast.objects.get(pk=other.specimen_id).model.number == 2


def test_a_damaged_model_is_set_aside_and_retrained(project):
    from predictions.jobs import versions

    test = make_test(project, curve=MADE_UP_CURVE)
    work()
    ModelContent.objects.update(estimator=b"damaged")
    versions._loader.cache_clear()

    log(test, {125: 0.38})
    work()

    assert "damaged" in ModelVersion.objects.get(number=1).fault
    assert (Forecast.objects.get().model.number, Forecast.objects.get().stale) == (2, False)
