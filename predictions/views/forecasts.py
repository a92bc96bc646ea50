"""The forecast on a specimen's page."""

from typing import Any

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404

from predictions import tasks
from predictions.charts.creep import creep_chart
from predictions.models.forecasts import Forecast
from predictions.science.creep.methods import METHODS, PAPER_MODELS
from predictions.services import studies
from predictions.topics import CREEP_TOPIC
from predictions.track_record import track_record
from specimens import sharing
from specimens.access import visible
from specimens.models.creep import CreepTest
from specimens.models.specimens import Specimen
from specimens.web.pages import Context, Request

SPANS = {"0": "The test so far", "1": "1 year", "10": "10 years", "25": "25 years", "50": "50 years"}


def forecast(request: Request, specimen: Specimen) -> Context:
    if not (hasattr(specimen, "creep_test") and specimen.creep_test.loaded_at):
        return None
    found = getattr(specimen, "forecast", None)
    job = tasks.forecast.latest(specimen.pk) if found is None or found.stale else None
    return {
        "specimen": specimen,
        "forecast": found,
        "spans": SPANS,
        "paper_models": {name: METHODS[name] for name in PAPER_MODELS},
        "failure": job and job.error,
        "training_failed": CREEP_TOPIC.failed_training() is not None,
        "collapsed": specimen.creep_test.state == CreepTest.State.COLLAPSED,
        "track_record": found and track_record(found),
    }


def specimen_chart(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(visible(request.user, Forecast).select_related("specimen__creep_test"), pk=pk)
    years = request.GET.get("years", "")
    paper, status = _paper_curves(request, found)
    spec = creep_chart(
        found,
        log_time=request.GET.get("time") != "linear",
        years=int(years) if years in SPANS else 50,
        paper=paper,
    )
    if sharing.is_provisional(request):
        spec["title"] = "Provisional"
    return JsonResponse({**spec, "usermeta": status})


def _paper_curves(request: Request, found: Forecast) -> tuple[dict[str, Any], dict[str, Any]]:
    """The curves that were ticked, and what the chart says beneath itself."""
    asked = [name for name in PAPER_MODELS if name in request.GET.getlist("paper")]
    if not (asked and found.points):
        return {}, {}
    job = studies.paper_curves(user=request.user, forecast=found)
    if job.is_open:
        return {}, {"pending": True, "note": f"{job.message or 'Waiting for a worker'}…"}
    if job.result is None:
        return {}, {"note": f"The paper's models could not be drawn. {job.error}"}
    settings = "the best settings of the last search" if job.result["searched"] else "the paper's settings"
    note = (
        f"The paper's models, with {settings}, were trained on these very readings: "
        "that they follow them says nothing of how well they forecast."
    )
    return {name: job.result["points"][name] for name in ("elapsed_days", *asked)}, {"note": note}
