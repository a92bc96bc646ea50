"""The study of one property, with its charts. For managers only: it shows the results of every project."""

from typing import Any

from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRefresh

from predictions import tasks
from predictions.charts import study as study_charts
from predictions.models.properties import PropertyStudy
from predictions.science.mixes.limits import MIN_STUDY_MIXES
from predictions.services import versions
from predictions.staleness.properties import TrainingData
from predictions.topics import topic_of
from specimens.access import visible, visible_or_404
from specimens.jobqueue.kinds import cancel
from specimens.models.jobs import Job
from specimens.models.properties import Property
from specimens.web.pages import Request, show


def property_study(request: Request, pk: int) -> HttpResponse:
    measured = visible_or_404(request.user, Property, pk)
    job = tasks.study_property.latest(pk)
    if request.method == "POST":
        if "cancel" not in request.POST:
            versions.start(user=request.user, topic=topic_of(measured), work="study")
        elif job:
            cancel(job)
        return redirect(request.path)
    is_shown = job and (job.is_open or job.state == Job.State.FAILED)
    work: dict[str, Any] = {
        "jobs": [(tasks.study_property.label, job)] if is_shown else [],
        "busy": job and job.is_open,
    }
    if request.htmx:
        if not work["busy"]:
            return HttpResponseClientRefresh()
        return render(request, "predictions/mixes/study_work.html", work)
    study = visible(request.user, PropertyStudy).filter(pk=pk).first()
    data = TrainingData()
    return show(
        request,
        "predictions/mixes/study.html",
        f"Study of {measured}",
        **work,
        measured=measured,
        study=study,
        is_outdated=study and study.data_version != data.of(measured).version,
        can_start=data.mix_count(measured) >= MIN_STUDY_MIXES,
        fewest=MIN_STUDY_MIXES,
        readings=study_charts.READINGS,
    )


def study_chart(request: Request, pk: int, name: str) -> HttpResponse:
    study = visible_or_404(request.user, PropertyStudy, pk).content
    if name in study_charts.OF_STUDY:
        return JsonResponse(study_charts.OF_STUDY[name](study))
    if name == "convergence":
        return JsonResponse(study_charts.convergence(_chosen(request, study["tuning"], "reading")))
    if name in study_charts.OF_MODEL:
        return JsonResponse(study_charts.OF_MODEL[name](study, _chosen(request, study["models"], "model")))
    raise Http404


def _chosen(request: Request, among: list[dict[str, Any]], key: str) -> dict[str, Any]:
    for one in among:
        if one[key] == request.GET.get(key):
            return one
    raise Http404
