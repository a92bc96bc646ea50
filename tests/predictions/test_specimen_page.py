import pytest
from django.urls import reverse

from predictions.models.forecasts import Forecast
from predictions.services import studies
from specimens.models.climate import Room
from specimens.models.creep import CreepTest
from specimens.models.events import CreepEvent
from specimens.models.jobs import Job, Queue
from specimens.services import climate, events, readings, records
from tests.making import MADE_UP_CURVE, log, make_test, run_jobs, work
from tests.predictions.creep_lab import DAYS, power_law, three_products


def chart(browser, test, **query):
    return browser.get(reverse("admin:specimen_chart", args=[test.specimen_id]), query).json()


def legend(spec):
    scale = spec["layer"][0]["encoding"]["shape"]["scale"]
    return dict(zip(scale["domain"], scale["range"], strict=True))


def drawn(spec, field):
    return [row for layer in spec["layer"] for row in layer["data"]["values"] if field in row]


def warnings_of(api, user, test):
    answer = api(user).get(f"/api/v1/specimens/{test.specimen_id}/forecast/").json()
    return {warning["kind"]: warning for warning in answer["warnings"]}


def test_readings_that_fell_are_kept_and_flagged(web, api, technician, project):
    tests = [make_test(project, code, power_law(3) | {350: 4.47}, 400) for code in "AB"]
    steady = make_test(project, "C", power_law(3), 400)
    work()

    for test in tests:
        fell = warnings_of(api, technician, test)["fell"]
        assert (fell["day"], "by up to 0.30 mm" in fell["message"]) == (350, True)
        assert Forecast.objects.get(pk=test.specimen_id).reading_count == len(DAYS) + 2
    assert "Check the gauge" in web(technician).get(test.get_absolute_url()).text
    assert legend(chart(web(technician), test))["Readings that fell"] == "triangle-down"
    assert "fell" not in warnings_of(api, technician, steady)


def test_the_projects_limit_is_drawn_and_its_crossing_is_dated(web, api, manager, project):
    test = make_test(project, curve=power_law(), days_ago=400, thickness_mm=20)
    work()
    assert "crosses_limit" not in warnings_of(api, manager, test)

    project.deformation_limit_pct = 8.5
    records.save(user=manager, record=project)
    work()

    day = Forecast.objects.get(has_warnings=True).crosses_limit_day
    assert 300 < day == warnings_of(api, manager, test)["crosses_limit"]["day"] < 3650
    assert legend(chart(web(manager), test))["Deformation limit, 1.7 mm"] == "stroke"


def test_speeding_creep_is_warned_of_and_a_void_ends_the_warning(api, manager, project):
    test = make_test(project, curve=power_law() | {380: 2.4}, days_ago=400)
    work()
    assert "speeding_up" in warnings_of(api, manager, test)

    api(manager).post(
        f"/api/v1/readings/{test.readings.latest('observed_at').pk}/void/", {"reason": "Rig 2's"}
    )
    work()
    assert "speeding_up" not in warnings_of(api, manager, test)


def test_the_page_says_what_may_be_reported_and_how_wrong_each_has_been(
    web, api, customer, project, other_project
):
    three_products(other_project, "SECRET")
    test = make_test(project, curve=MADE_UP_CURVE)
    work()

    page, spec = web(customer).get(test.get_absolute_url()).text, chart(web(customer), test)
    answer = api(customer).get(f"/api/v1/specimens/{test.specimen_id}/forecast/")
    record = answer.json()["track_record"]
    assert "The ISO figure of its set, up to 10&nbsp;years" in page
    assert "Model 1 was trained on" in page
    assert (record["family"], record["stretches"][0]["products"]) == ("EPS", 4)
    assert f"{record['stretches'][0]['ml_error_pct']:.1f} %" in page
    assert "Beyond day 300 the ML forecast is <strong>unchecked" in page
    assert "Checked to day 300" in [row["note"] for row in drawn(spec, "note")]
    assert legend(spec).items() >= {"Readings": "circle", "ML forecast, unchecked": "stroke"}.items()
    assert "SECRET" not in f"{page}{spec}{answer.text}"


def test_the_chart_shows_excursions_events_and_recovery(web, manager, project):
    test = make_test(project, curve=MADE_UP_CURVE)
    room = records.save(user=manager, record=Room(name="Creep room"))
    climate.place(user=manager, room=room, tests=CreepTest.objects.all())
    temperatures = {239: 23, 240: 27.5, 249: 23}
    climate.log(
        user=manager,
        entries=[climate.ClimateEntry(room.name, test.moment_at(h), c) for h, c in temperatures.items()],
    )
    unloading = CreepEvent(test=test, kind="unloading", happened_at=test.moment_at(24 * 123), why="Done")
    events.record(user=manager, event=unloading)
    log(test, {124: 0.25})
    work()

    spec = chart(web(manager), test)
    assert [(row["day"], row["end"]) for row in drawn(spec, "end")] == [(10, 249 / 24)]
    assert {"day": 123, "note": "Unloaded"} in drawn(spec, "note")
    assert legend(spec)["Recovery or other load"] == "diamond"
    assert {"Readings that fell", "90 % band"}.isdisjoint(legend(spec))
    assert "Approximate band, unchecked" in legend(spec)


@pytest.mark.parametrize("time", ["log", "linear"])
def test_events_close_together_share_one_label(web, manager, project, time):
    test = make_test(project, curve=MADE_UP_CURVE)
    for kind, day in {"unloading": 123, "end": 124}.items():
        event = CreepEvent(test=test, kind=kind, happened_at=test.moment_at(24 * day), why="Done")
        events.record(user=manager, event=event)
    work()

    spec = chart(web(manager), test, time=time)
    assert [row["label"] for row in drawn(spec, "label")] == ["Checked to day 122, Unloaded, Test ended"]
    assert len(drawn(spec, "note")) == 3


def test_no_figure_of_a_collapsed_specimen_may_be_reported(web, manager, project):
    test = make_test(project, curve=MADE_UP_CURVE)
    collapse = CreepEvent(test=test, kind="collapse", happened_at=test.moment_at(24 * 123), why="Buckled")
    events.record(user=manager, event=collapse)
    run_jobs(Queue.QUICK)

    assert "<strong>None:</strong> the specimen collapsed" in web(manager).get(test.get_absolute_url()).text


def test_a_manager_can_draw_each_of_the_papers_models(web, manager, technician, project, small_network):
    test = make_test(project, curve=MADE_UP_CURVE)
    work()
    for _ in range(2):
        assert chart(web(manager), test, paper="knn")["usermeta"]["pending"]
    work()

    spec = chart(web(manager), test, paper=["knn", "network"])
    assert [name for name in legend(spec) if "Koo" in name] == ["KNN (Koo et al.)", "Network (Koo et al.)"]
    assert {"day": 122, "mm": 0.37, "series": "KNN (Koo et al.)"} in drawn(spec, "series")
    assert Job.objects.filter(kind="creep_paper_curves").count() == 1
    url = reverse("admin:specimen_chart", args=[test.specimen_id])
    assert web(technician).get(url, {"paper": "knn"}).status_code == 403


def test_as_of_day_90_knows_nothing_of_the_products_later_readings(
    web, api, manager, project, small_network, monkeypatch
):
    monkeypatch.setattr(studies, "FRESH_FOR", 0 * studies.FRESH_FOR)
    test, *_ = three_products(project)
    replicate = make_test(project, "R", power_law(1.1), 400, material="S foam 1")
    work()

    def said():
        url = f"/api/v1/specimens/{test.specimen_id}/as-of/"
        assert api(manager).get(url).status_code == 202
        work()
        return api(manager).get(url).json()["result"]

    before = said()
    log(replicate, {350: 9.0})
    log(test, {250: 7.0})
    after = said()

    assert (before["known"]["elapsed_days"][-1], before["later"]["elapsed_days"]) == (90, [122, 200, 300])
    assert before["rmse_mm"]["iso"] < 0.005 < before["rmse_mm"]["last"]
    assert len(after["rmse_mm"]) == 6
    for method in after["rmse_mm"]:
        assert after["points"][method][-1] == pytest.approx(before["points"][method][-1])
    assert (
        "What happened"
        in web(manager).get(reverse("admin:specimen_as_of", args=[test.specimen_id]), {"day": 90}).text
    )


def test_as_of_is_answered_afresh_after_a_correction_but_not_after_each_logged_reading(
    web, api, manager, project, small_network
):
    test = make_test(project, curve=MADE_UP_CURVE)
    url, browser = reverse("admin:specimen_as_of", args=[test.specimen_id]), web(manager)

    def answer():
        work()
        assert "Waiting for a worker" in browser.get(url, {"day": 90}).text
        work()
        return browser.get(url, {"day": 90}).context["study"]

    before = answer()
    log(test, {125: 0.38})
    assert browser.get(url, {"day": 90}).context["study"] == before

    reading = test.readings.get(observed_at=test.moment_at(24 * 80))
    entry = readings.ReadingEntry("A", reading.observed_at, 0.37)
    readings.correct(user=manager, reading=reading, entry=entry, reason="Misread")
    corrected = answer()
    assert (before["known"]["mm"][-1], corrected["known"]["mm"][-1]) == (0.36, 0.37)

    api(manager).patch(f"/api/v1/creep-tests/{test.pk}/", {"x0_mm": 0.25, "version": test.version})
    assert answer()["points"]["iso"] != corrected["points"]["iso"]


def test_a_study_leaves_the_queue_of_the_forecasts_free(web, manager, project):
    test = make_test(project, curve=MADE_UP_CURVE)
    work()
    url = reverse("admin:specimen_as_of", args=[test.specimen_id])
    assert "Waiting for a worker" in web(manager).get(url, {"day": "24,5"}).text

    log(test, {125: 0.38})
    run_jobs(Queue.QUICK)
    assert not Forecast.objects.get().stale
    assert Job.objects.get(kind="creep_as_of").state == "waiting"


@pytest.mark.parametrize("day", ["0", "-5", "122", "1e999", "NaN", "soon"])
def test_a_day_outside_the_test_is_refused(web, api, manager, project, day):
    test = make_test(project, curve=MADE_UP_CURVE)
    run_jobs(Queue.QUICK)

    assert (
        "errorlist"
        in web(manager).get(reverse("admin:specimen_as_of", args=[test.specimen_id]), {"day": day}).text
    )
    assert api(manager).get(f"/api/v1/specimens/{test.specimen_id}/as-of/", {"day": day}).status_code == 400


def test_studies_are_for_managers_only(web, api, technician, project):
    test = make_test(project, curve=MADE_UP_CURVE)
    run_jobs(Queue.QUICK)

    assert "Koo et al" not in web(technician).get(test.get_absolute_url()).text
    for path in ("as-of", "paper-models"):
        assert api(technician).get(f"/api/v1/specimens/{test.specimen_id}/{path}/").status_code == 403
