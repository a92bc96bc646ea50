from tests.journeys import reporting


def test_a_report_goes_from_technician_to_manager_to_client(demo_lab, browse):
    api = demo_lab.api()
    api.fresh_forecast(api.specimen_id("EPS(2)-25-C-500N"), model_version=1)
    specimen_set = api.get(f"specimens/{api.specimen_id('EPS(2)-25-C-500N')}/").json()["set"]
    technician, manager, client = (browse(demo_lab, name) for name in ("technician", "manager", "client"))

    url = reporting.draft_and_submit(technician, f"/admin/set/{specimen_set}/")
    assert client.goto(url).status == 404
    reporting.approve(manager, url)

    text = reporting.download(client, url)
    for words in ("Koo, Choi and Kim", "Compressive creep", "An opinion, not a test result", "End of report"):
        assert words in text
