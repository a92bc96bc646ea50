"""The forecast on a specimen's page, and the backtest from an earlier day that managers get there."""

from typing import Any

from django import forms
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render

from predictions import tasks
from predictions.charts.creep import as_of_chart, creep_chart
from predictions.models.forecasts import Forecast
from predictions.science.creep.methods import METHODS, PAPER_MODELS
from predictions.services import studies
from predictions.topics import CREEP_TOPIC
from predictions.track_record import track_record
from specimens import sharing
from specimens.access import visible, visible_or_404
from specimens.form_fields import NumberField
from specimens.models.creep import CreepTest
from specimens.models.specimens import Specimen
from specimens.web.forms import errors_on
from specimens.web.pages import Context, Request

SPANS = {"0": "The test so far", "1": "1 year", "10": "10 years", "25": "25 years", "50": "50 years"}


def forecast(request: Request, specimen: Specimen) -> Context:
    if not (hasattr(specimen, "creep_test") and specimen.creep_test.is_started):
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
    """Return the ticked curves of the paper's models, and the note to show below the chart."""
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


class DayForm(forms.Form):
    day = NumberField(label="As of day")


def as_of(request: Request, specimen: Specimen) -> Context:
    days = specimen.forecast.curve["days"] if hasattr(specimen, "forecast") else []
    if not request.user.is_manager or len(days) < 2:
        return None
    reaches_the_papers = days[0] <= studies.PAPER_DAY < days[-1] - 1
    day = studies.PAPER_DAY if reaches_the_papers else f"{days[(len(days) - 1) // 2]:.3g}"
    return {"specimen": specimen, "form": DayForm(initial={"day": day})}


def specimen_as_of(request: Request, pk: int) -> HttpResponse:
    """Render the study or its progress. The page polls this until the job is done."""
    forecast, form = visible_or_404(request.user, Forecast, pk), DayForm(request.GET)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        with errors_on(form, atomic=False):
            context["job"] = job = studies.as_of(user=request.user, forecast=forecast, **form.cleaned_data)
            if job.result:
                today = {one.years: one for one in forecast.horizons}
                context |= _study_context(job.result)
                context["horizons"] = [(one, today.get(one["years"])) for one in job.result["horizons"]]
    return render(request, "predictions/as_of_answer.html", context)


def _study_context(study: dict[str, Any]) -> dict[str, Any]:
    key, unit = ("pct", "%") if "rmse_pct" in study else ("mm", "mm")
    rows = [
        {"name": name, "label": METHODS[name], "last": study["points"][name][-1], "rmse": rmse}
        for name, rmse in sorted(study[f"rmse_{key}"].items(), key=lambda pair: pair[1])
    ]
    spec = as_of_chart(study, key, unit)
    return {"study": study, "unit": unit, "later": study["later"][key], "spec": spec, "rows": rows}
