"""What each method would have said of a specimen on an earlier day. For managers only."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from predictions.charts.creep import as_of_chart
from predictions.models.forecasts import Forecast
from predictions.science.creep.methods import METHODS
from predictions.services import studies
from specimens.access import visible_or_404
from specimens.form_fields import NumberField
from specimens.models.specimens import Specimen
from specimens.web.forms import errors_on
from specimens.web.pages import Context, Request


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
    """Polled until the answer is there."""
    forecast, form = visible_or_404(request.user, Forecast, pk), DayForm(request.GET)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        with errors_on(form, atomic=False):
            context["job"] = job = studies.as_of(user=request.user, forecast=forecast, **form.cleaned_data)
            if job.result:
                context |= {"study": job.result, "spec": as_of_chart(job.result), "rows": _rows(job.result)}
    return render(request, "predictions/as_of_answer.html", context)


def _rows(study: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {"name": name, "label": METHODS[name], "last_mm": study["points"][name][-1], "rmse_mm": rmse_mm}
        for name, rmse_mm in sorted(study["rmse_mm"].items(), key=lambda pair: pair[1])
    ]
