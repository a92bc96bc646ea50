"""The forecast on a specimen's page."""

from django.http import HttpResponse, JsonResponse

from predictions.creep_chart import creep_chart
from predictions.jobs.creep import FORECAST
from predictions.models.forecasts import Forecast
from specimens.access import Role, visible_or_404
from specimens.models.specimens import Specimen
from specimens.web.pages import Context, Request, page, panel

SPANS = {"0": "The test so far", "1": "1 year", "10": "10 years", "25": "25 years", "50": "50 years"}


@panel(Specimen, 10, "predictions/forecast.html", live=True)
def forecast(request: Request, specimen: Specimen) -> Context:
    if not (hasattr(specimen, "creep_test") and specimen.creep_test.loaded_at):
        return None
    found = getattr(specimen, "forecast", None)
    job = FORECAST.latest(specimen.pk) if found is None or found.stale else None
    return {"specimen": specimen, "forecast": found, "spans": SPANS, "failure": job and job.error}


@page("specimen/<int:pk>/chart.json", role=Role.CLIENT)
def specimen_chart(request: Request, pk: int) -> HttpResponse:
    years = request.GET.get("years", "")
    return JsonResponse(
        creep_chart(
            visible_or_404(request.user, Forecast, pk),
            log_time=request.GET.get("time") != "linear",
            years=int(years) if years in SPANS else 50,
        )
    )
