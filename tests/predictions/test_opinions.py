import pytest

from labsys.reports.sections import sections_of
from predictions.models.versions import CREEP, ModelVersion
from predictions.reporting import forecast_opinion
from specimens.models.jobs import Job
from specimens.reporting.sections import NotReady
from tests.making import MADE_UP_CURVE, log, make_test, work


def test_the_forecast_is_a_marked_opinion_with_its_model(project):
    test = make_test(project, curve=MADE_UP_CURVE)
    work()

    result, *_, opinion = sections_of(test.specimen.set)
    assert (result.opinion, result.verdict.outcome) == ("", "CC(2/1/10)10")
    assert (opinion.verdict, opinion.model_id) == (None, ModelVersion.current_id(CREEP))
    assert "not a result of the standard" in opinion.opinion
    assert opinion.tables[0].rows[1][-1] == "unchecked, not learned, approximate band"


def test_a_stale_forecast_never_enters_a_report_and_a_failed_one_holds_up_none(project):
    test = make_test(project, curve=MADE_UP_CURVE)
    work()
    log(test, {125: 0.38})

    with pytest.raises(NotReady, match="being brought up to date"):
        forecast_opinion(test.specimen.set)
    Job.objects.create(kind="forecast", subject=test.specimen_id, state="failed", error="Out of memory")
    assert forecast_opinion(test.specimen.set) is None
